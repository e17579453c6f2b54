// tested: the rewrite breaks its callee's promise.
func.func private @h(%p: memref<i32> {llvm.noalias}, %q: memref<i32> {llvm.noalias}) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  memref.store %c1, %p[] : memref<i32>
  memref.store %c2, %q[] : memref<i32>
  %r = memref.load %p[] : memref<i32>
  return %r : i32
}
func.func @f() -> i32 {
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  %r = func.call @h(%a, %b) : (memref<i32>, memref<i32>) -> i32
  %s = arith.addi %r, %r : i32
  return %s : i32
}
// -----
func.func private @h(%p: memref<i32> {llvm.noalias}, %q: memref<i32> {llvm.noalias}) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  memref.store %c1, %p[] : memref<i32>
  memref.store %c2, %q[] : memref<i32>
  %r = memref.load %p[] : memref<i32>
  return %r : i32
}
func.func @f() -> i32 {
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  %r = func.call @h(%a, %a) : (memref<i32>, memref<i32>) -> i32
  return %r : i32
}
