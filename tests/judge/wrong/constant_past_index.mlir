// tested: The divisor does not fit in an index of 32 bits.
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>>} {
func.func @f(%n: i4) -> i32 {
  %x = arith.index_castui %n : i4 to index
  %r = arith.constant 0 : i32
  return %r : i32
}
}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>>} {
func.func @f(%n: i4) -> i32 {
  %x = arith.index_castui %n : i4 to index
  %y = affine.apply affine_map<(d0) -> (d0 floordiv 4294967298)>(%x)
  %r = arith.index_cast %y : index to i32
  return %r : i32
}
}
