// cannot tell: the rows of a strided memref need not touch.
func.func @f(%m: memref<2x2xi32, strided<[?, ?], offset: ?>>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = memref.load %m[%c1, %c0] : memref<2x2xi32, strided<[?, ?], offset: ?>>
  return %v : i32
}
// -----
func.func @f(%m: memref<2x2xi32, strided<[?, ?], offset: ?>>) -> i32 {
  %c2 = arith.constant 2 : index
  %w = memref.collapse_shape %m [[0, 1]] : memref<2x2xi32, strided<[?, ?], offset: ?>> into memref<4xi32, strided<[?], offset: ?>>
  %v = memref.load %w[%c2] : memref<4xi32, strided<[?], offset: ?>>
  return %v : i32
}
