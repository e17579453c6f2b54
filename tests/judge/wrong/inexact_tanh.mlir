// tested: a machine's tanh is not rounded as the interpreter's is.
func.func @f(%x: i8) -> f32 {
  %k = arith.constant 64.0 : f32
  %y = arith.sitofp %x : i8 to f32
  %z = arith.divf %y, %k : f32
  %r = math.tanh %z : f32
  return %r : f32
}
// -----
func.func @f(%x: i8) -> f32 {
  %k = arith.constant 64.0 : f32
  %y = arith.sitofp %x : i8 to f32
  %z = arith.divf %y, %k : f32
  %w = arith.extf %z : f32 to f64
  %t = math.tanh %w : f64
  %r = arith.truncf %t : f64 to f32
  return %r : f32
}
