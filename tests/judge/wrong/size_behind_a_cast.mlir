// refuted: A huge size is a constant, even where a callee sees only a question mark.
func.func private @g(%m: memref<?xi8>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %k = arith.constant 1234567 : index
  %q = arith.constant 7919123 : index
  %s = arith.subi %n, %k : index
  %rare = arith.cmpi eq, %s, %q : index
  %d = memref.dim %m, %c0 : memref<?xi8>
  %e = affine.apply affine_map<(d0) -> (d0)>(%d)
  %h = affine.apply affine_map<(d0) -> (d0)>(%e)
  %r = arith.select %rare, %h, %c0 : index
  return %r : index
}
func.func @f(%n: index) -> index {
  %t = memref.alloc() : memref<8589934592xi8>
  %v = memref.cast %t : memref<8589934592xi8> to memref<?xi8>
  %r = func.call @g(%v, %n) : (memref<?xi8>, index) -> index
  memref.dealloc %t : memref<8589934592xi8>
  return %r : index
}
// -----
func.func private @g(%m: memref<?xi8>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %k = arith.constant 1234567 : index
  %q = arith.constant 7919123 : index
  %s = arith.subi %n, %k : index
  %rare = arith.cmpi eq, %s, %q : index
  %d = memref.dim %m, %c0 : memref<?xi8>
  %e = affine.apply affine_map<(d0) -> (d0 * 2147483648)>(%d)
  %h = affine.apply affine_map<(d0) -> (d0 floordiv 2147483648)>(%e)
  %r = arith.select %rare, %h, %c0 : index
  return %r : index
}
func.func @f(%n: index) -> index {
  %t = memref.alloc() : memref<8589934592xi8>
  %v = memref.cast %t : memref<8589934592xi8> to memref<?xi8>
  %r = func.call @g(%v, %n) : (memref<?xi8>, index) -> index
  memref.dealloc %t : memref<8589934592xi8>
  return %r : index
}
