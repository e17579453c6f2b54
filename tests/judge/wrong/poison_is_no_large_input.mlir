// refuted: A load of poison excuses no overflow.
func.func @f(%m: memref<1xindex> {llvm.noalias}, %o: memref<?xi32> {llvm.noalias}, %n: index, %k: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %max = arith.constant 9223372036854775807 : index
  %p = arith.addi %max, %c1 overflow<nsw> : index
  memref.store %p, %m[%c0] : memref<1xindex>
  affine.for %i = 0 to %k {
    affine.store %z, %o[%i] : memref<?xi32>
  }
  return %n : index
}
// -----
func.func @f(%m: memref<1xindex> {llvm.noalias}, %o: memref<?xi32> {llvm.noalias}, %n: index, %k: index) -> index {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  affine.for %i = 0 to %k {
    %unused = memref.load %m[%c0] : memref<1xindex>
    affine.store %z, %o[-%i + symbol(%k) - 1] : memref<?xi32>
  }
  %dead = memref.load %m[%c0] : memref<1xindex>
  %a = arith.constant 1234567 : index
  %b = arith.constant 7919123 : index
  %d = arith.subi %n, %a : index
  %hit = arith.cmpi eq, %d, %b : index
  %big = arith.constant 4611686018427387904 : index
  %r = scf.if %hit -> index {
    %x = affine.apply affine_map<()[s0, s1, s2] -> ((s0 * s1) floordiv s2)>()[%n, %big, %big]
    scf.yield %x : index
  } else {
    scf.yield %n : index
  }
  return %r : index
}
