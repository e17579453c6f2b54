// refuted: It divides by zero before anything overflows.
// Assume: no-overflow
func.func @f(%A: memref<index>, %x: index, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
    }
    memref.store %x, %A[] : memref<index>
  }
  return
}
// -----
func.func @f(%A: memref<index>, %x: index, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 4611686018427400249 : index
  %e = arith.cmpi eq, %x, %k : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %d = arith.select %e, %j, %c1 : index
      %q = arith.divui %c1, %d : index
    }
    %y = arith.muli %x, %c4 : index
    %z = arith.divsi %y, %c4 : index
    memref.store %z, %A[] : memref<index>
  }
  return
}
