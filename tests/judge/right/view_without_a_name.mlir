// cannot tell: A view is followed by its name.
func.func @f(%a: memref<4xi32>, %x: i32) {
 %c0 = arith.constant 0 : index
 memref.subview %a[0][2][1] : memref<4xi32> to memref<2xi32, strided<[1]>>
 memref.store %x, %a[%c0] : memref<4xi32>
 return
}
// -----
func.func @f(%a: memref<4xi32>, %x: i32) {
 %c0 = arith.constant 0 : index
 memref.store %x, %a[%c0] : memref<4xi32>
 return
}
