// tested: The rewrite stores the answer of the first call, not of the last.
func.func private @g(index) -> i32
func.func @f(%A: memref<i32>, %x: i32) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 40 {
    %u = func.call @g(%i) : (index) -> i32
  }
  %r = func.call @g(%c0) : (index) -> i32
  %k = arith.constant 987654321 : i32
  %h = arith.muli %x, %x : i32
  %e = arith.cmpi eq, %h, %k : i32
  %v = arith.select %e, %r, %x : i32
  memref.store %v, %A[] : memref<i32>
  return
}
// -----
func.func private @g(index) -> i32
func.func @f(%A: memref<i32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %r = func.call @g(%c0) : (index) -> i32
  affine.for %i = 1 to 40 {
    %u = func.call @g(%i) : (index) -> i32
  }
  %w = func.call @g(%c0) : (index) -> i32
  %k = arith.constant 987654321 : i32
  %h = arith.muli %x, %x : i32
  %e = arith.cmpi eq, %h, %k : i32
  %v = arith.select %e, %r, %x : i32
  memref.store %v, %A[] : memref<i32>
  return
}
