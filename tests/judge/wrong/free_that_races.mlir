// tested: One trip may free the buffer before the other reads it.
func.func @f(%a: i8) -> memref<i8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = memref.alloc() : memref<i8>
  %out = memref.alloc() : memref<i8>
  memref.store %a, %t[] : memref<i8>
  scf.for %i = %c0 to %c2 step %c1 {
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      %v = memref.load %t[] : memref<i8>
      memref.store %v, %out[] : memref<i8>
    } else {
      memref.dealloc %t : memref<i8>
    }
  }
  return %out : memref<i8>
}
// -----
func.func @f(%a: i8) -> memref<i8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = memref.alloc() : memref<i8>
  %out = memref.alloc() : memref<i8>
  memref.store %a, %t[] : memref<i8>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      %v = memref.load %t[] : memref<i8>
      memref.store %v, %out[] : memref<i8>
    } else {
      memref.dealloc %t : memref<i8>
    }
  }
  return %out : memref<i8>
}
