// cannot tell: The function chose the size of this view.
func.func @f(%m: memref<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %r = memref.subview %m[0] [4294967296] [1] : memref<?xi8> to memref<4294967296xi8, strided<[1]>>
  %c = memref.cast %r : memref<4294967296xi8, strided<[1]>> to memref<?xi8, strided<[1]>>
  %n = memref.dim %c, %c0 : memref<?xi8, strided<[1]>>
  %y = affine.min affine_map<()[s0] -> (s0, 3)>()[%n]
  %z = affine.apply affine_map<()[s0] -> (s0 * 2147483648)>()[%y]
  return %z : index
}// -----
func.func @f(%m: memref<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %r = memref.subview %m[0] [4294967296] [1] : memref<?xi8> to memref<4294967296xi8, strided<[1]>>
  %c = memref.cast %r : memref<4294967296xi8, strided<[1]>> to memref<?xi8, strided<[1]>>
  %n = memref.dim %c, %c0 : memref<?xi8, strided<[1]>>
  %y = affine.apply affine_map<()[s0] -> (s0 * 2147483648)>()[%n]
  %z = affine.min affine_map<()[s0] -> (s0, 6442450944)>()[%y]
  return %z : index
}
