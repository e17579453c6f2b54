// tested: The product wrapped, and the map gives poison.
func.func @f(%n: i64) -> index {
  %x = arith.index_cast %n : i64 to index
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %m = arith.muli %x, %c4 : index
  %t = arith.cmpi slt, %m, %c0 : index
  %r = arith.index_castui %t : i1 to index
  return %r : index
}
// -----
func.func @f(%n: i64) -> index {
  %x = arith.index_cast %n : i64 to index
  %c0 = arith.constant 0 : index
  %m = affine.apply affine_map<(d0) -> (d0 * 4)>(%x)
  %t = arith.cmpi slt, %m, %c0 : index
  %r = arith.index_castui %t : i1 to index
  return %r : index
}
