// tested: The function itself may have put a huge number in the cell.
func.func @f(%A: memref<1xi64>, %B: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4611686018427387904 : i64
  memref.store %big, %A[%c0] : memref<1xi64>
  %v = memref.load %B[%c0] : memref<1xindex>
  return %v : index
}
// -----
func.func @f(%A: memref<1xi64>, %B: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4611686018427387904 : i64
  memref.store %big, %A[%c0] : memref<1xi64>
  %v = memref.load %B[%c0] : memref<1xindex>
  %m = affine.apply affine_map<(d0) -> (d0 * 4)>(%v)
  %r = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%m)
  return %r : index
}
