// cannot tell: "\67" is another spelling of g.
func.func private @g(%x: i32) -> i32 {
  return %x : i32
}
func.func @f(%x: i32) -> (i32, i32) {
  %z = arith.constant 0 : i32
  %a = call @g(%z) : (i32) -> i32
  %p = func.constant @"\67" : (i32) -> i32
  %b = func.call_indirect %p(%x) : (i32) -> i32
  return %a, %b : i32, i32
}
// -----
func.func private @g(%x: i32) -> i32 {
  %z = arith.constant 0 : i32
  return %z : i32
}
func.func @f(%x: i32) -> (i32, i32) {
  %z = arith.constant 0 : i32
  %a = call @g(%z) : (i32) -> i32
  %p = func.constant @"\67" : (i32) -> i32
  %b = func.call_indirect %p(%x) : (i32) -> i32
  return %a, %b : i32, i32
}
