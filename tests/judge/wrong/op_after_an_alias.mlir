// cannot tell: The global on the alias's line differs.
#unused = 0 : i32 memref.global "private" constant @g : memref<i32> = dense<1>
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
}
// -----
#unused = 0 : i32 memref.global "private" constant @g : memref<i32> = dense<2>
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
}
