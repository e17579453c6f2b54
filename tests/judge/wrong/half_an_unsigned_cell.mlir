// tested: Wide cells of any type may overlap by a part of a cell.
func.func @f(%A: memref<1xui128>, %B: memref<1xui128>, %x: ui128) -> ui128 {
  %z = arith.constant 0 : index
  memref.store %x, %A[%z] : memref<1xui128>
  memref.store %x, %B[%z] : memref<1xui128>
  %r = memref.load %A[%z] : memref<1xui128>
  return %r : ui128
}
// -----
func.func @f(%A: memref<1xui128>, %B: memref<1xui128>, %x: ui128) -> ui128 {
  %z = arith.constant 0 : index
  memref.store %x, %A[%z] : memref<1xui128>
  memref.store %x, %B[%z] : memref<1xui128>
  %r = memref.load %A[%z] : memref<1xui128>
  return %x : ui128
}
