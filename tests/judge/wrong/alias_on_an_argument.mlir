// cannot tell: The promised range is narrower.
#r = #llvm.constant_range<i32, 0, 1000>
"func.func"() <{sym_name = "f", function_type = (i32) -> i1, arg_attrs = [{llvm.range = #r}]}> ({
^bb0(%a: i32):
  %k = arith.constant 10 : i32
  %c = arith.cmpi ult, %a, %k : i32
  func.return %c : i1
}) : () -> ()
// -----
#r = #llvm.constant_range<i32, 0, 10>
"func.func"() <{sym_name = "f", function_type = (i32) -> i1, arg_attrs = [{llvm.range = #r}]}> ({
^bb0(%a: i32):
  %k = arith.constant 10 : i32
  %c = arith.cmpi ult, %a, %k : i32
  func.return %c : i1
}) : () -> ()
