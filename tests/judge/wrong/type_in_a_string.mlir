// cannot tell: The string is a memory space, and not the view's type.
func.func @f(%A: memref<6xi32, "into memref<3x2xi32>">) -> i32 {
  %v = memref.expand_shape %A [[0, 1]] output_shape [2, 3] : memref<6xi32, "into memref<3x2xi32>"> into memref<2x3xi32, "into memref<3x2xi32>">
  %x = affine.load %v[1, 0] : memref<2x3xi32, "into memref<3x2xi32>">
  return %x : i32
}
// -----
func.func @f(%A: memref<6xi32, "into memref<3x2xi32>">) -> i32 {
  %x = affine.load %A[2] : memref<6xi32, "into memref<3x2xi32>">
  return %x : i32
}
