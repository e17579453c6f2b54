// tested: Two cells of so large a buffer share an address.
func.func @f(%x: i32, %y: i32) -> i32 {
 %s = memref.alloc() : memref<2x1xi32>
 affine.store %x, %s[0, 0] : memref<2x1xi32>
 affine.store %y, %s[1, 0] : memref<2x1xi32>
 %v = affine.load %s[0, 0] : memref<2x1xi32>
 return %v : i32
}// -----
func.func @f(%x: i32, %y: i32) -> i32 {
 %s = memref.alloc() : memref<2147483649x2147483648xi32>
 affine.store %x, %s[0, 0] : memref<2147483649x2147483648xi32>
 affine.store %y, %s[2147483648, 0] : memref<2147483649x2147483648xi32>
 %v = affine.load %s[0, 0] : memref<2147483649x2147483648xi32>
 return %v : i32
}
