// refuted: The global escapes, so it may be the argument.
#name = @g
memref.global "private" @g : memref<i32> = dense<0>
func.func @get() -> memref<i32> {
  %g = memref.get_global #name : memref<i32>
  return %g : memref<i32>
}
func.func @f(%m: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %g = memref.get_global @g : memref<i32>
  memref.store %one, %g[] : memref<i32>
  memref.store %two, %m[] : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
}
// -----
#name = @g
memref.global "private" @g : memref<i32> = dense<0>
func.func @get() -> memref<i32> {
  %g = memref.get_global #name : memref<i32>
  return %g : memref<i32>
}
func.func @f(%m: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %g = memref.get_global @g : memref<i32>
  memref.store %one, %g[] : memref<i32>
  memref.store %two, %m[] : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %one : i32
}
