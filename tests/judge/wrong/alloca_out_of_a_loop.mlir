// tested: The buffer does not outlive its trip.
func.func @f(%x: i8) -> i8 {
  return %x : i8
}
// -----
func.func @f(%x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m0 = memref.alloca() : memref<i8>
  %m = scf.for %i = %c0 to %c1 step %c1 iter_args(%p = %m0) -> memref<i8> {
    %a = memref.alloca() : memref<i8>
    memref.store %x, %a[] : memref<i8>
    scf.yield %a : memref<i8>
  }
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}
