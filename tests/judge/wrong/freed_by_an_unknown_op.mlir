// cannot tell: The rewrite uses memory that has been freed.
func.func @f(%m: memref<4xi32>) {
  gpu.dealloc %m : memref<4xi32>
  
  return
}
// -----
func.func @f(%m: memref<4xi32>) {
  gpu.dealloc %m : memref<4xi32>
  %x = affine.load %m[0] : memref<4xi32>
  affine.store %x, %m[0] : memref<4xi32>
  return
}
