// proved: The assumption covers the divisor of an unused op.
// Assume: no-overflow
func.func @f(%x: index, %n: index) -> index {
 %r = affine.apply affine_map<()[s0,s1] -> (s0 floordiv s1)>()[%x,%n]
 return %r : index
}
// -----
func.func @f(%x: index, %n: index) -> index {
 %r = affine.apply affine_map<()[s0,s1] -> (s0 floordiv s1)>()[%x,%n]
 %c4 = arith.constant 4 : index
 %m = arith.muli %n, %c4 : index
 %d = arith.divui %x, %m : index
 return %r : index
}
