// tested: the two reductions start from other values.
func.func @f(%p: si32) -> si32 {
  %r = affine.parallel (%i) = (0) to (0) reduce ("maxs") -> (si32) {
    affine.yield %p : si32
  }
  return %r : si32
}
// -----
func.func @f(%p: si32) -> si32 {
  %r = affine.parallel (%i) = (0) to (0) reduce ("andi") -> (si32) {
    affine.yield %p : si32
  }
  return %r : si32
}
