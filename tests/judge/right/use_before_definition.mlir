// cannot tell: An unknown op may hold a graph.
func.func @f(%a: i32) -> i32 {
 "foo.graph"() ({
  %x = arith.addi %y, %a : i32
  %y = "foo.bar"(%x) : (i32) -> i32
 }) : () -> ()
 return %a : i32
}
// -----
func.func @f(%a: i32) -> i32 {
 "foo.graph"() ({
  %x = arith.addi %y, %a : i32
  %y = "foo.bar"(%x) : (i32) -> i32
 }) : () -> ()
 %z = arith.addi %a, %a : i32
 return %a : i32
}
