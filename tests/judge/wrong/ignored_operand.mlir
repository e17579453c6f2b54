// refuted: poison in an operand that a map ignores does no harm.
func.func @f(%x: index) -> index {
  %c = arith.constant 64 : index
  %p = arith.shli %x, %c : index
  %k = arith.constant 7919123 : index
  %hit = arith.cmpi eq, %x, %k : index
  %q = arith.select %hit, %p, %x : index
  %r = affine.apply affine_map<()[s0, s1] -> (s0)>()[%x, %q]
  return %r : index
}
// -----
func.func @f(%x: index) -> index {
  %z = arith.constant 0 : index
  %k = arith.constant 7919123 : index
  %hit = arith.cmpi eq, %x, %k : index
  %q = arith.select %hit, %z, %x : index
  return %q : index
}
