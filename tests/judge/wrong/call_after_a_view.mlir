// cannot tell: The call on the view's line is an op of its own.
func.func @f(%A: memref<8xi32>, %n: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %v = memref.subview %A[0] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1]>> 
  %x = memref.load %v[%c0] : memref<2xi32, strided<[1]>>
  return %x : i32
}
// -----
func.func @f(%A: memref<8xi32>, %n: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %v = memref.subview %A[0] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1]>> "test.use"(%n) : (i32) -> ()
  %x = memref.load %v[%c0] : memref<2xi32, strided<[1]>>
  return %x : i32
}
