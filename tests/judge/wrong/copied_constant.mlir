// cannot tell: what is copied into an argument is no input.
memref.global "private" constant @g : memref<1xindex> = dense<4611686018427387904>
func.func @f(%m: memref<1xindex>) -> index {
  %g = memref.get_global @g : memref<1xindex>
  memref.copy %g, %m : memref<1xindex> to memref<1xindex>
  %v = affine.load %m[0] : memref<1xindex>
  return %v : index
}
// -----
memref.global "private" constant @g : memref<1xindex> = dense<4611686018427387904>
func.func @f(%m: memref<1xindex>) -> index {
  %g = memref.get_global @g : memref<1xindex>
  memref.copy %g, %m : memref<1xindex> to memref<1xindex>
  %v = affine.load %m[0] : memref<1xindex>
  %r = affine.apply affine_map<(d0) -> (d0 * 4)>(%v)
  %q = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%r)
  return %q : index
}
