// cannot tell: The callee may read the upper bits.
func.func private @g(i8 {llvm.signext})
func.func @f(%x: i8) {
  call @g(%x) : (i8) -> ()
  return
}
// -----
func.func private @g(i8)
func.func @f(%x: i8) {
  call @g(%x) : (i8) -> ()
  return
}
