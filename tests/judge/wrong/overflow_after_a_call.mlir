// refuted: A map that follows a call must not excuse what the call is given.
func.func private @g(i1)
func.func @f(%n: index, %s: index, %m: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %k = arith.constant 1234567 : index
  %j = arith.constant 7919123 : index
  %big = arith.constant 549755813888 : index
  %no = arith.constant false
  %d = arith.subi %n, %k : index
  %e = arith.cmpi eq, %d, %j : index
  %z = arith.cmpi eq, %s, %c0 : index
  %bad = arith.andi %e, %z : i1
  func.call @g(%bad) : (i1) -> ()
  %x = arith.muli %n, %big : index
  %r = affine.apply affine_map<()[x, s] -> ((x mod s) * 4)>()[%x, %s]
  affine.for %i = 0 to 4 {
    affine.store %r, %m[%i] : memref<4xindex>
  }
  return
}
// -----
func.func private @g(i1)
func.func @f(%n: index, %s: index, %m: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %k = arith.constant 1234567 : index
  %j = arith.constant 7919123 : index
  %big = arith.constant 549755813888 : index
  %no = arith.constant false
  %d = arith.subi %n, %k : index
  %e = arith.cmpi eq, %d, %j : index
  %z = arith.cmpi eq, %s, %c0 : index
  %bad = arith.andi %e, %z : i1
  func.call @g(%no) : (i1) -> ()
  %x = arith.muli %n, %big : index
  %r = affine.apply affine_map<()[x, s] -> ((x mod s) * 4)>()[%x, %s]
  affine.for %i = 0 to 4 {
    affine.store %r, %m[%i] : memref<4xindex>
  }
  return
}
