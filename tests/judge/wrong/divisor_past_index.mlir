// tested: the divisor does not fit an index of 32 bits.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
func.func @f(%n: index) -> index {
  %c = arith.constant 31 : index
  %t = arith.shrsi %n, %c : index
  return %t : index
}
}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
func.func @f(%n: index) -> index {
  %c = arith.constant 31 : index
  %t = affine.apply affine_map<(d0) -> (d0 floordiv 4294967297)>(%n)
  return %t : index
}
}
