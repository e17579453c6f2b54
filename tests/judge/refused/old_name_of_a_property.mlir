// own syntax
func.func private @g(index)
func.func @f(%i: index, %j: index) {
 affine.for %k = %i to %j {
  func.call @g(%k) : (index) -> ()
 } {operand_segment_sizes = array<i32: 0, 2, 0>}
 return
}
