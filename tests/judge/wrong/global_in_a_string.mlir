// cannot tell: the global is constant, whatever its note says.
memref.global constant @g : memref<1xi32> = dense<7> {note = "memref.global @g"}
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}
// -----
memref.global constant @g : memref<1xi32> = dense<7> {note = "memref.global @g"}
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  affine.store %v, %g[0] : memref<1xi32>
  return %v : i32
}
