// proved: Only the rewrite's sum is of constants, and it is the same sum.
func.func @f(%m: memref<f32>) -> f32 {
  %c = arith.constant 10.0 : f32
  affine.store %c, %m[] : memref<f32>
  %v = affine.load %m[] : memref<f32>
  %r = arith.addf %v, %v : f32
  return %r : f32
}
// -----
func.func @f(%m: memref<f32>) -> f32 {
  %c = arith.constant 10.0 : f32
  affine.store %c, %m[] : memref<f32>
  %r = arith.addf %c, %c : f32
  return %r : f32
}
