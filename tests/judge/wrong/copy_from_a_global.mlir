// cannot tell: a public global may be the argument.
memref.global @g : memref<3xi32> = dense<[1, 2, 3]>
func.func @f(%m: memref<3xi32>) {
  %g = memref.get_global @g : memref<3xi32>
  affine.for %i = 0 to 3 {
    %v = affine.load %g[%i] : memref<3xi32>
    affine.store %v, %m[%i] : memref<3xi32>
  }
  return
}
// -----
memref.global @g : memref<3xi32> = dense<[1, 2, 3]>
func.func @f(%m: memref<3xi32>) {
  %g = memref.get_global @g : memref<3xi32>
  %t = memref.subview %m[0] [3] [1] : memref<3xi32> to memref<3xi32, strided<[1]>>
  memref.copy %g, %t : memref<3xi32> to memref<3xi32, strided<[1]>>
  return
}
