// tested: One outer bound that the original passes excuses no other.
func.func @f(%a: i8) -> index {
  %x = arith.index_castui %a : i8 to index
  %big = arith.constant 100 : index
  %dead:2 = affine.delinearize_index %big into (2, 4) : index, index
  %r:2 = affine.delinearize_index %x into (4) : index, index
  return %r#0 : index
}
// -----
func.func @f(%a: i8) -> index {
  %x = arith.index_castui %a : i8 to index
  %big = arith.constant 100 : index
  %dead:2 = affine.delinearize_index %big into (2, 4) : index, index
  %r:2 = affine.delinearize_index %x into (2, 4) : index, index
  return %r#0 : index
}
