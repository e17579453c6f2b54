// proved: Its divisor overflows only on large inputs.
func.func @f(%x: index, %n: index) -> index {
 %r = affine.apply affine_map<()[s0,s1] -> (s0 floordiv s1)>()[%x,%n]
 return %r : index
}
// -----
func.func @f(%x: index, %n: index) -> index {
 %r = affine.apply affine_map<()[s0,s1] -> (s0 floordiv s1)>()[%x,%n]
 %d = affine.apply affine_map<()[s0,s1] -> (s0 floordiv (s1*4))>()[%x,%n]
 return %r : index
}
