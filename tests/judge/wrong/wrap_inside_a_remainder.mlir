// tested: MLIR drops the multiple of 3, and keeps the product that wraps.
func.func @f(%x: index) -> index {
  %r = affine.apply affine_map<(d0, d1) -> (d0 mod 3)>(%x, %x)
  return %r : index
}// -----
func.func @f(%x: index) -> index {
  %r = affine.apply affine_map<(d0, d1) -> ((d0 * 3298534883329 - d1 * 3298534883328) mod 3)>(%x, %x)
  return %r : index
}
