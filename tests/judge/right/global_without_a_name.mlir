// cannot tell: A global is followed by its name.
memref.global @g : memref<4xi32> = dense<0>
func.func @f(%a: memref<4xi32>, %x: i32) {
 %c0 = arith.constant 0 : index
 memref.get_global @g : memref<4xi32>
 memref.store %x, %a[%c0] : memref<4xi32>
 return
}
// -----
memref.global @g : memref<4xi32> = dense<0>
func.func @f(%a: memref<4xi32>, %x: i32) {
 %c0 = arith.constant 0 : index
 memref.store %x, %a[%c0] : memref<4xi32>
 return
}
