// is no property
"builtin.module"() <{dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>}> ({
func.func @f(%x: i32) -> i32 {
  %i = arith.index_cast %x : i32 to index
  %j = arith.index_castui %x : i32 to index
  %e = arith.cmpi eq, %i, %j : index
  %z = arith.constant 0 : i32
  %r = arith.select %e, %x, %z : i32
  return %r : i32
}
}) : () -> ()
