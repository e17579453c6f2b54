// only as a property
func.func @f(%i: index, %j: index) -> index {
  %r = "affine.linearize_index"(%i, %j) <{operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 4, 8>}> {disjoint} : (index, index) -> index
  %d:2 = affine.delinearize_index %r into (8) : index, index
  return %d#1 : index
}
