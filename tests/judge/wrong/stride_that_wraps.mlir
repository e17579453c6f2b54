// tested: the product of the basis is 2^64 + 1.
func.func @f(%x: index) -> index {
  %c = arith.constant 63 : index
  %r = arith.shrsi %x, %c : index
  return %r : index
}
// -----
func.func @f(%x: index) -> index {
  %r:3 = affine.delinearize_index %x into (274177, 67280421310721) : index, index, index
  return %r#0 : index
}
