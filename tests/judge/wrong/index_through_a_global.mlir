// cannot tell: The global may be the argument, and the function puts a huge number in it.
memref.global @g : memref<1xi64> = dense<0>
func.func private @put() {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4611686018427387904 : i64
  %v = memref.get_global @g : memref<1xi64>
  memref.store %big, %v[%c0] : memref<1xi64>
  return
}
func.func @f(%m: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  func.call @put() : () -> ()
  %x = memref.load %m[%c0] : memref<1xindex>
  %y = affine.min affine_map<()[s0] -> (s0, 3)>()[%x]
  %z = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%y]
  return %z : index
}
// -----
memref.global @g : memref<1xi64> = dense<0>
func.func private @put() {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4611686018427387904 : i64
  %v = memref.get_global @g : memref<1xi64>
  memref.store %big, %v[%c0] : memref<1xi64>
  return
}
func.func @f(%m: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  func.call @put() : () -> ()
  %x = memref.load %m[%c0] : memref<1xindex>
  %y = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%x]
  %z = affine.min affine_map<()[s0] -> (s0, 12)>()[%y]
  return %z : index
}
