// proved: Any memref may take the place of poison.
func.func private @g(memref<4xi32>)
func.func @f(%n: index, %a: memref<4xi32>, %b: memref<4xi32>) -> memref<4xi32> {
 %c4 = arith.constant 4 : index
 %s = arith.addi %n, %c4 overflow<nsw> : index
 %c = arith.cmpi slt, %s, %c4 : index
 %m = arith.select %c, %a, %b : memref<4xi32>
 return %m : memref<4xi32>
}
// -----
func.func private @g(memref<4xi32>)
func.func @f(%n: index, %a: memref<4xi32>, %b: memref<4xi32>) -> memref<4xi32> {
 %c4 = arith.constant 4 : index
 %s = arith.addi %n, %c4 : index
 %c = arith.cmpi slt, %s, %c4 : index
 %m = arith.select %c, %a, %b : memref<4xi32>
 return %m : memref<4xi32>
}
