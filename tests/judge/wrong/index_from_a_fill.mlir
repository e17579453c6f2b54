// cannot tell: What an unknown op writes may be the function's own constant.
func.func @f(%m: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4611686018427387904 : index
  linalg.fill ins(%big : index) outs(%m : memref<1xindex>)
  %x = memref.load %m[%c0] : memref<1xindex>
  %y = affine.min affine_map<()[s0] -> (s0, 3)>()[%x]
  %z = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%y]
  return %z : index
}
// -----
func.func @f(%m: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4611686018427387904 : index
  linalg.fill ins(%big : index) outs(%m : memref<1xindex>)
  %x = memref.load %m[%c0] : memref<1xindex>
  %y = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%x]
  %z = affine.min affine_map<()[s0] -> (s0, 12)>()[%y]
  return %z : index
}
