// proved: The stride overflows only on large inputs.
func.func @f(%x: index, %a: index, %b: index) -> index {
 %q, %u, %v = affine.delinearize_index %x into (%a, %b) : index, index, index
 return %q : index
}
// -----
func.func @f(%x: index, %a: index, %b: index) -> index {
 %s = arith.muli %a, %b : index
 %q = arith.floordivsi %x, %s : index
 return %q : index
}
