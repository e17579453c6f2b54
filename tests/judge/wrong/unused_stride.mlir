// tested: An op that nothing uses excuses no overflow.
func.func @f(%n: i64, %p: i64, %q: i64) -> index {
  %x = arith.index_cast %n : i64 to index
  %a = arith.index_cast %p : i64 to index
  %b = arith.index_cast %q : i64 to index
  %d:3 = affine.delinearize_index %x into (%a, %b) : index, index, index
  %r = affine.apply affine_map<(d0)[s0, s1] -> ((d0 floordiv s1) floordiv s0)>(%x)[%a, %b]
  return %r : index
}
// -----
func.func @f(%n: i64, %p: i64, %q: i64) -> index {
  %x = arith.index_cast %n : i64 to index
  %a = arith.index_cast %p : i64 to index
  %b = arith.index_cast %q : i64 to index
  %d:3 = affine.delinearize_index %x into (%a, %b) : index, index, index
  return %d#0 : index
}
