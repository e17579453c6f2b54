// cannot tell: the cast claims a layout, by way of an alias.
func.func @f(%m: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = memref.load %m[%c1, %c0] : memref<?x?xi32>
  return %v : i32
}
// -----
#l = strided<[2, 1]>
func.func @f(%m: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %w = memref.cast %m : memref<?x?xi32> to memref<?x?xi32, #l>
  %v = memref.load %w[%c1, %c0] : memref<?x?xi32, #l>
  return %v : i32
}
