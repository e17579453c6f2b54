// cannot tell: Its caller may read the upper bits.
func.func @f(%x: i8) -> (i8 {llvm.signext}) {
  return %x : i8
}
// -----
func.func @g(%x: i8) -> i8 {
  return %x : i8
}
