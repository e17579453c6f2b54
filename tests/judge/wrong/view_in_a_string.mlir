// cannot tell: a string attribute only looks like a subview.
func.func @f(%A: memref<8xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %r = memref.load %A[%c0] : memref<8xi32>
  return %r : i32
}
// -----
func.func @f(%A: memref<8xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %v = memref.subview %A[3] [4] [1] {was = "%v = memref.subview %A[0] [4] [1] : x"} : memref<8xi32> to memref<4xi32, strided<[1], offset: 3>>
  %r = memref.load %v[%c0] : memref<4xi32, strided<[1], offset: 3>>
  return %r : i32
}
