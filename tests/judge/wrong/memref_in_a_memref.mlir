// tested: The cell of the inner memref differs.
func.func @f(%a: i8) -> memref<memref<i8>> {
  %k = arith.constant 1 : i8
  %v = arith.addi %a, %k : i8
  %in = memref.alloc() : memref<i8>
  memref.store %v, %in[] : memref<i8>
  %out = memref.alloc() : memref<memref<i8>>
  memref.store %in, %out[] : memref<memref<i8>>
  return %out : memref<memref<i8>>
}
// -----
func.func @f(%a: i8) -> memref<memref<i8>> {
  %k = arith.constant 2 : i8
  %v = arith.addi %a, %k : i8
  %in = memref.alloc() : memref<i8>
  memref.store %v, %in[] : memref<i8>
  %out = memref.alloc() : memref<memref<i8>>
  memref.store %in, %out[] : memref<memref<i8>>
  return %out : memref<memref<i8>>
}
