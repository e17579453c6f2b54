// cannot tell: The view's offset, size and stride have changed places.
func.func @f(%m: memref<64xi32>, %o: index, %n: index, %s: index) -> i32 {
  cf.br ^def
^use:
  %v = memref.subview %m[%late] [%n] [%s] : memref<64xi32> to memref<?xi32, strided<[?], offset: ?>>
  %r = affine.load %v[0] : memref<?xi32, strided<[?], offset: ?>>
  return %r : i32
^def:
  %late = arith.addi %o, %o : index
  cf.br ^use
}
// -----
func.func @f(%m: memref<64xi32>, %o: index, %n: index, %s: index) -> i32 {
  cf.br ^def
^use:
  %v = memref.subview %m[%n] [%s] [%late] : memref<64xi32> to memref<?xi32, strided<[?], offset: ?>>
  %r = affine.load %v[0] : memref<?xi32, strided<[?], offset: ?>>
  return %r : i32
^def:
  %late = arith.addi %o, %o : index
  cf.br ^use
}
