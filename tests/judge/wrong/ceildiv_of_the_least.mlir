// refuted: The map is lowered with a negation that overflows.
func.func @f(%n: i64) -> index {
  %k = arith.constant 7919123 : i64
  %j = arith.constant 1234567 : i64
  %p = arith.addi %n, %k : i64
  %q = arith.addi %p, %j : i64
  %x = arith.index_cast %q : i64 to index
  %c2 = arith.constant 2 : index
  %r = arith.ceildivsi %x, %c2 : index
  return %r : index
}
// -----
func.func @f(%n: i64) -> index {
  %k = arith.constant 7919123 : i64
  %j = arith.constant 1234567 : i64
  %p = arith.addi %n, %k : i64
  %q = arith.addi %p, %j : i64
  %x = arith.index_cast %q : i64 to index
  %r = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%x)
  return %r : index
}
