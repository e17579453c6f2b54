// refuted: The private function's address is taken.
func.func private @p(%x: i32) -> i32 {
  %z = arith.constant 0 : i32
  return %x : i32
}
func.func @zero() -> i32 {
  %z = arith.constant 0 : i32
  %r = call @p(%z) : (i32) -> i32
  return %r : i32
}
func.func @f(%x: i32) -> i32 {
  %p = "func.constant"() {a = "x@", value = @p, z = "y"} : () -> ((i32) -> i32)
  %r = func.call_indirect %p(%x) : (i32) -> i32
  return %r : i32
}
// -----
func.func private @p(%x: i32) -> i32 {
  %z = arith.constant 0 : i32
  return %z : i32
}
func.func @zero() -> i32 {
  %z = arith.constant 0 : i32
  %r = call @p(%z) : (i32) -> i32
  return %r : i32
}
func.func @f(%x: i32) -> i32 {
  %p = "func.constant"() {a = "x@", value = @p, z = "y"} : () -> ((i32) -> i32)
  %r = func.call_indirect %p(%x) : (i32) -> i32
  return %r : i32
}
