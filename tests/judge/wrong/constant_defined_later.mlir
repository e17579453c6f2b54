// cannot tell: a constant is used above the block that defines it.
func.func @f(%n: i32) -> i32 {
  cf.br ^def
^use:
  %hit = arith.cmpi eq, %n, %k : i32
  %r = arith.extui %hit : i1 to i32
  return %r : i32
^def:
  %k = arith.constant 7919123 : i32
  cf.br ^use
}
// -----
func.func @f(%n: i32) -> i32 {
  cf.br ^def
^use:
  %hit = arith.cmpi eq, %n, %k : i32
  %r = arith.extui %hit : i1 to i32
  return %r : i32
^def:
  %k = arith.constant 7919555 : i32
  cf.br ^use
}
