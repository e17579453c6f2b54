// cannot tell: The new layout puts the cells further apart.
module {
func.func @f(%a: memref<4xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %v = memref.load %a[%c1] : memref<4xi32>
  return %v : i32
}
}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<64> : vector<2xi64>>} {
func.func @f(%a: memref<4xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %v = memref.load %a[%c1] : memref<4xi32>
  return %v : i32
}
}
