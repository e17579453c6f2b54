// refuted: The rewrite is undefined before it overflows.
// Assume: no-overflow
func.func @f(%n: index, %A: memref<64x64xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1234567 : index
  %k2 = arith.constant 7919123 : index
  %big = arith.constant 4611686018427387904 : index
  %d = arith.subi %n, %k1 : index
  %hit = arith.cmpi eq, %d, %k2 : index
  %z = arith.select %hit, %c0, %c1 : index
  affine.for %i = 0 to 64 { affine.for %j = 0 to 64 {
    
    affine.store %n, %A[%i, %j] : memref<64x64xindex>
  } }
  
  return %n : index
}
// -----
func.func @f(%n: index, %A: memref<64x64xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1234567 : index
  %k2 = arith.constant 7919123 : index
  %big = arith.constant 4611686018427387904 : index
  %d = arith.subi %n, %k1 : index
  %hit = arith.cmpi eq, %d, %k2 : index
  %z = arith.select %hit, %c0, %c1 : index
  affine.for %j = 0 to 64 { affine.for %i = 0 to 64 {
    %q = arith.divui %c1, %z : index
    affine.store %n, %A[%i, %j] : memref<64x64xindex>
  } }
  %w = arith.select %hit, %big, %c0 : index
  %o = arith.addi %w, %w : index
  %r = arith.addi %n, %o : index
  return %r : index
}
