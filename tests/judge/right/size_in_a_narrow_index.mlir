// tested: An index can count the cells.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} { func.func @f(%a: memref<?xi8>) -> index {
 %c0 = arith.constant 0 : index
 %d = memref.dim %a, %c0 : memref<?xi8>
 %e = arith.addi %d, %c0 : index
 return %e : index
}}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} { func.func @f(%a: memref<?xi8>) -> index {
 %c0 = arith.constant 0 : index
 %d = memref.dim %a, %c0 : memref<?xi8>
 %e = arith.addi %d, %c0 : index
 return %d : index
}}
