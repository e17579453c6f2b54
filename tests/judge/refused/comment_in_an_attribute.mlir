// move this comment
func.func @f() -> i32 {
  %c = arith.constant {a = #foo<//>} 2 : i32  %d = arith.constant {a = #foo<
  >} 1 : i32
  return %c : i32
}
