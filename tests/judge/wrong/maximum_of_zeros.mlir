// tested: maxnumf may give either zero.
func.func @f(%x: i8) -> f32 {
  %y = arith.sitofp %x : i8 to f32
  %n = arith.negf %y : f32
  %r = arith.maximumf %y, %n : f32
  return %r : f32
}
// -----
func.func @f(%x: i8) -> f32 {
  %y = arith.sitofp %x : i8 to f32
  %n = arith.negf %y : f32
  %r = arith.maxnumf %y, %n : f32
  return %r : f32
}
