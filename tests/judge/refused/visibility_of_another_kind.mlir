// in quotes
"func.func"() <{sym_name = "g", function_type = (i32) -> i32}> ({
^bb0(%x: i32):
 %r = arith.addi %x, %x : i32
 func.return %r : i32
}) {sym_visibility = @private} : () -> ()
func.func @f() -> i32 {
 %c = arith.constant 2 : i32
 %r = call @g(%c) : (i32) -> i32
 return %r : i32
}
