// cannot tell: The size of a view is no input, though a cast hides the number.
func.func @f(%m: memref<65536x65536xi8>) -> index {
  %c0 = arith.constant 0 : index
  %r = memref.collapse_shape %m [[0, 1]] : memref<65536x65536xi8> into memref<4294967296xi8>
  %c = memref.cast %r : memref<4294967296xi8> to memref<?xi8>
  %n = memref.dim %c, %c0 : memref<?xi8>
  %y = affine.min affine_map<()[s0] -> (s0, 3)>()[%n]
  %z = affine.apply affine_map<()[s0] -> (s0 * 2147483648)>()[%y]
  return %z : index
}// -----
func.func @f(%m: memref<65536x65536xi8>) -> index {
  %c0 = arith.constant 0 : index
  %r = memref.collapse_shape %m [[0, 1]] : memref<65536x65536xi8> into memref<4294967296xi8>
  %c = memref.cast %r : memref<4294967296xi8> to memref<?xi8>
  %n = memref.dim %c, %c0 : memref<?xi8>
  %y = affine.apply affine_map<()[s0] -> (s0 * 2147483648)>()[%n]
  %z = affine.min affine_map<()[s0] -> (s0, 6442450944)>()[%y]
  return %z : index
}
