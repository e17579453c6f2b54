// tested: Two arguments with wide cells may overlap by a part of a cell.
func.func @f(%A: memref<1xi256>, %B: memref<1xi256>, %x: i256) -> i256 {
  %c0 = arith.constant 0 : index
  memref.store %x, %A[%c0] : memref<1xi256>
  memref.store %x, %B[%c0] : memref<1xi256>
  %r = memref.load %A[%c0] : memref<1xi256>
  return %r : i256
}
// -----
func.func @f(%A: memref<1xi256>, %B: memref<1xi256>, %x: i256) -> i256 {
  %c0 = arith.constant 0 : index
  memref.store %x, %A[%c0] : memref<1xi256>
  memref.store %x, %B[%c0] : memref<1xi256>
  %r = memref.load %A[%c0] : memref<1xi256>
  return %x : i256
}
