// tested: The call may not return, and then nothing overflows.
// Assume: no-overflow
func.func private @check(index)
func.func @f(%n: index, %A: memref<64x64xindex>) -> index {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1234567 : index
  %k2 = arith.constant 7919123000000 : index
  %d = arith.subi %n, %k1 : index
  %hit = arith.cmpi eq, %d, %k2 : index
  %z = arith.select %hit, %c0, %n : index
  affine.for %i = 0 to 64 { affine.for %j = 0 to 64 {
    affine.store %n, %A[%i, %j] : memref<64x64xindex>
  } }
  func.call @check(%n) : (index) -> ()
  %m = arith.muli %n, %n : index
  return %m : index
}
// -----
func.func private @check(index)
func.func @f(%n: index, %A: memref<64x64xindex>) -> index {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1234567 : index
  %k2 = arith.constant 7919123000000 : index
  %d = arith.subi %n, %k1 : index
  %hit = arith.cmpi eq, %d, %k2 : index
  %z = arith.select %hit, %c0, %n : index
  affine.for %j = 0 to 64 { affine.for %i = 0 to 64 {
    affine.store %z, %A[%i, %j] : memref<64x64xindex>
  } }
  func.call @check(%z) : (index) -> ()
  %m = arith.muli %n, %n : index
  return %m : index
}
