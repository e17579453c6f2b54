// cannot tell: a constant global is no input, so it need not be small.
memref.global "private" constant @g : memref<index> = dense<4611686018427387904>
func.func @f() -> index {
  %m = memref.get_global @g : memref<index>
  %v = memref.load %m[] : memref<index>
  %r = affine.apply affine_map<()[s0] -> (s0 floordiv 2)>()[%v]
  return %r : index
}
// -----
memref.global "private" constant @g : memref<index> = dense<4611686018427387904>
func.func @f() -> index {
  %m = memref.get_global @g : memref<index>
  %v = memref.load %m[] : memref<index>
  %r = affine.apply affine_map<()[s0] -> ((s0 * 3 + 1) floordiv 6)>()[%v]
  return %r : index
}
