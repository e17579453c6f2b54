// cannot tell: A constant at the top level differs.
%c = arith.constant 1 : i32
"test.use"(%c) : (i32) -> ()
func.func @f(%x: i32) -> i32 {
  return %x : i32
}
// -----
%c = arith.constant 2 : i32
"test.use"(%c) : (i32) -> ()
func.func @f(%x: i32) -> i32 {
  return %x : i32
}
