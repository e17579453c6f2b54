// cannot tell: The arguments go in other registers.
func.func private @g(i32) attributes {CConv = #llvm.cconv<win64cc>}
func.func @f(%x: i32) {
  call @g(%x) : (i32) -> ()
  return
}
// -----
func.func private @g(i32)
func.func @f(%x: i32) {
  call @g(%x) : (i32) -> ()
  return
}
