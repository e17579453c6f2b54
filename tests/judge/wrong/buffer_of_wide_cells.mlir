// tested: Its last cell lies at byte 2^64, and so is its first.
func.func @f(%x: i4096, %y: i4096) -> i4096 {
 %s = memref.alloc() : memref<2xi4096>
 affine.store %x, %s[0] : memref<2xi4096>
 affine.store %y, %s[1] : memref<2xi4096>
 %v = affine.load %s[0] : memref<2xi4096>
 return %v : i4096
}// -----
func.func @f(%x: i4096, %y: i4096) -> i4096 {
 %s = memref.alloc() : memref<36028797018963969xi4096>
 affine.store %x, %s[0] : memref<36028797018963969xi4096>
 affine.store %y, %s[36028797018963968] : memref<36028797018963969xi4096>
 %v = affine.load %s[0] : memref<36028797018963969xi4096>
 return %v : i4096
}
