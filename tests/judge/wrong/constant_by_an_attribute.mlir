// cannot tell: The global is a constant, and is now written.
memref.global @g : memref<1xi32> = dense<7> {constant}
func.func @f() -> i32 {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<1xi32>
  %x = memref.load %g[%c0] : memref<1xi32>
  
  return %x : i32
}
// -----
memref.global @g : memref<1xi32> = dense<7> {constant}
func.func @f() -> i32 {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<1xi32>
  %x = memref.load %g[%c0] : memref<1xi32>
  memref.store %x, %g[%c0] : memref<1xi32>
  return %x : i32
}
