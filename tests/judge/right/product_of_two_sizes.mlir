// tested: No memref has 2^63 cells.
func.func @f(%a: memref<?x?xi8>) -> index {
 %c0 = arith.constant 0 : index
 %c1 = arith.constant 1 : index
 %d = memref.dim %a, %c0 : memref<?x?xi8>
 %e = memref.dim %a, %c1 : memref<?x?xi8>
 %p = arith.muli %d, %e : index
 return %p : index
}
// -----
func.func @f(%a: memref<?x?xi8>) -> index {
 %c0 = arith.constant 0 : index
 %c1 = arith.constant 1 : index
 %d = memref.dim %a, %c0 : memref<?x?xi8>
 %e = memref.dim %a, %c1 : memref<?x?xi8>
 %p = arith.muli %d, %e overflow<nsw> : index
 return %p : index
}
