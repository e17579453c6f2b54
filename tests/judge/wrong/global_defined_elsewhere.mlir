// refuted: A global with no initial value may be the argument.
memref.global "private" @g : memref<1xi32>
func.func @f(%m: memref<1xi32>) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %g = memref.get_global @g : memref<1xi32>
  affine.store %c1, %g[0] : memref<1xi32>
  affine.store %c2, %m[0] : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}// -----
memref.global "private" @g : memref<1xi32>
func.func @f(%m: memref<1xi32>) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %g = memref.get_global @g : memref<1xi32>
  affine.store %c1, %g[0] : memref<1xi32>
  affine.store %c2, %m[0] : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %c1 : i32
}
