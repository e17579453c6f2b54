// tested: The function is given a narrower number.
func.func private @printI64(i64)
func.func @f(%x: i8) {
  %y = arith.extsi %x : i8 to i64
  func.call @printI64(%y) : (i64) -> ()
  return
}
// -----
func.func private @printI64(i32)
func.func @f(%x: i8) {
  %y = arith.extsi %x : i8 to i32
  func.call @printI64(%y) : (i32) -> ()
  return
}
