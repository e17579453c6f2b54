// refuted: the product of no i1 is true, which extends to -1.
func.func @f(%x: i32, %p: i1) -> i32 {
  %c = arith.constant 1 : i32
  %s = arith.addi %x, %c : i32
  return %s : i32
}
// -----
func.func @f(%x: i32, %p: i1) -> i32 {
  %r = affine.parallel (%i) = (0) to (0) reduce ("muli") -> (i1) {
    affine.yield %p : i1
  }
  %c = arith.extsi %r : i1 to i32
  %s = arith.addi %x, %c : i32
  return %s : i32
}
