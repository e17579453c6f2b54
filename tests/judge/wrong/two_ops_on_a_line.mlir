// cannot tell: The print is an op of its own.
func.func @f(%a: f32, %n: i32) -> i32 {
  %x = math.floor %a : f32 vector.print %n : i32
  return %n : i32
}
// -----
func.func @f(%a: f32, %n: i32) -> i32 {
  return %n : i32
}
