// cannot tell: The global is public, so it may be the argument.
memref.global "private" @g : memref<1xi32> = dense<7> {sym_visibility = "public"}
func.func @f(%m: memref<1xi32>, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<1xi32>
  memref.store %x, %g[%c0] : memref<1xi32>
  memref.store %y, %m[%c0] : memref<1xi32>
  %r = memref.load %g[%c0] : memref<1xi32>
  return %r : i32
}
// -----
memref.global "private" @g : memref<1xi32> = dense<7> {sym_visibility = "public"}
func.func @f(%m: memref<1xi32>, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<1xi32>
  memref.store %x, %g[%c0] : memref<1xi32>
  memref.store %y, %m[%c0] : memref<1xi32>
  %r = memref.load %g[%c0] : memref<1xi32>
  return %x : i32
}
