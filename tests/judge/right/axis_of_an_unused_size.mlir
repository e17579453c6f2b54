// proved: The assumption covers the axis.
// Assume: no-overflow
func.func @f(%A: memref<?xf32>, %x: index) -> index {
  return %x : index
}
// -----
func.func @f(%A: memref<?xf32>, %x: index) -> index {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %y = arith.addi %x, %c1 : index
  %e = arith.cmpi sgt, %y, %x : index
  %a = arith.select %e, %c0, %c1 : index
  %q = memref.dim %A, %a : memref<?xf32>
  return %x : index
}
