// tested: the callee now touches both of its memrefs.
func.func private @g(%a: memref<i32> {llvm.noalias}, %b: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  memref.store %one, %a[] : memref<i32>
  return %one : i32
}
func.func @f(%a: memref<i32>, %b: memref<i32>) -> i32 {
  %two = arith.constant 2 : i32
  %u = call @g(%a, %b) : (memref<i32>, memref<i32>) -> i32
  memref.store %two, %b[] : memref<i32>
  %r = memref.load %a[] : memref<i32>
  return %r : i32
}
// -----
func.func private @g(%a: memref<i32> {llvm.noalias}, %b: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  memref.store %one, %a[] : memref<i32>
  memref.store %two, %b[] : memref<i32>
  %r = memref.load %a[] : memref<i32>
  return %r : i32
}
func.func @f(%a: memref<i32>, %b: memref<i32>) -> i32 {
  %u = call @g(%a, %b) : (memref<i32>, memref<i32>) -> i32
  return %u : i32
}
