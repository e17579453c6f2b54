// refuted: a property wins over an attribute of its name.
func.func @f(%a: i32, %b: i32) -> i1 {
  %r = "arith.cmpi"(%a, %b) <{predicate = 0 : i64}> {predicate = 2 : i64} : (i32, i32) -> i1
  return %r : i1
}
// -----
func.func @f(%a: i32, %b: i32) -> i1 {
  %r = arith.cmpi slt, %a, %b : i32
  return %r : i1
}
