// tested: the two NaNs have other bits.
func.func @f() -> f32 {
  %r = arith.constant 0x7FC00000 : f32
  return %r : f32
}
// -----
func.func @f() -> f32 {
  %r = arith.constant 0xFFC00123 : f32
  return %r : f32
}
