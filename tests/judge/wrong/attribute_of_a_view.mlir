// cannot tell: The view gains an attribute that is not known.
func.func @f(%m: memref<8xi32>) -> i32 {
  %v = memref.subview %m[0] [4] [1]  : memref<8xi32> to memref<4xi32, strided<[1]>>
  %x = affine.load %v[1] : memref<4xi32, strided<[1]>>
  return %x : i32
}
// -----
func.func @f(%m: memref<8xi32>) -> i32 {
  %v = memref.subview %m[0] [4] [1] {my.all_zero} : memref<8xi32> to memref<4xi32, strided<[1]>>
  %x = affine.load %v[1] : memref<4xi32, strided<[1]>>
  return %x : i32
}
