// refuted: It divides by zero before any map overflows.
func.func @f(%A: memref<index>, %x: index, %n: index, %m: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
    }
    affine.store %x, %A[] : memref<index>
  }
  return
}
// -----
func.func @f(%A: memref<index>, %x: index, %n: index, %m: index) {
  %c1 = arith.constant 1 : index
  %k = arith.constant 4611686018427400249 : index
  %e = arith.cmpi eq, %x, %k : index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %d = arith.select %e, %j, %c1 : index
      %q = arith.divui %c1, %d : index
    }
    %z = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%x]
    %w = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%z)
    affine.store %w, %A[] : memref<index>
  }
  return
}
