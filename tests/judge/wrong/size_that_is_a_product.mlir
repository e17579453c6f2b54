// cannot tell: Two small sizes collapse into a large one.
func.func @f(%m: memref<?x?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %c = memref.collapse_shape %m [[0, 1]] : memref<?x?xi8> into memref<?xi8>
  %n = memref.dim %c, %c0 : memref<?xi8>
  %y = affine.min affine_map<()[s0] -> (s0, 3)>()[%n]
  %z = affine.apply affine_map<()[s0] -> (s0 * 2147483648)>()[%y]
  return %z : index
}// -----
func.func @f(%m: memref<?x?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %c = memref.collapse_shape %m [[0, 1]] : memref<?x?xi8> into memref<?xi8>
  %n = memref.dim %c, %c0 : memref<?xi8>
  %y = affine.apply affine_map<()[s0] -> (s0 * 2147483648)>()[%n]
  %z = affine.min affine_map<()[s0] -> (s0, 6442450944)>()[%y]
  return %z : index
}
