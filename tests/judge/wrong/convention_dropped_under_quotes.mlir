// cannot tell: A name in quotes is the same name.
func.func private @g(i8 {llvm.signext})
func.func @f(%x: i8) {
  call @g(%x) : (i8) -> ()
  return
}
// -----
func.func private @"g"(i8)
func.func @f(%x: i8) {
  call @g(%x) : (i8) -> ()
  return
}
