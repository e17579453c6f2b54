// proved: It overflows only on large inputs.
func.func @f(%x: index) -> index {
  return %x : index
}
// -----
func.func @f(%x: index) -> index {
  %m1 = arith.constant -1 : index
  %y = affine.apply affine_map<(d0) -> (d0 + 1)>(%x)
  %q = arith.divsi %y, %m1 : index
  return %x : index
}
