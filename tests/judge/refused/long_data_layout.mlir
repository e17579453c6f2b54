// #dlti.name
module attributes {dlti.dl_spec = #dlti<dl_spec<index = 32 : i32>>} {
func.func @f(%x: i64) -> i64 {
  %i = arith.index_cast %x : i64 to index
  %c = arith.constant 1 : index
  %j = arith.shrui %i, %c : index
  %r = arith.index_cast %j : index to i64
  return %r : i64
}
}
