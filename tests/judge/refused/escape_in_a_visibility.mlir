// public, private or nested
"func.func"() <{sym_name = "f", sym_visibility = "priv\61te", function_type = (i32) -> i32}> ({
^bb0(%a: i32):
  func.return %a : i32
}) : () -> ()
