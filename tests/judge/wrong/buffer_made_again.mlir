// tested: a buffer that is made again has lost its contents.
func.func @f(%out: memref<2x?xi32>, %x: i32, %n: index, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %z = arith.constant 0 : i32
  %p = arith.constant 1234567 : index
  %q = arith.constant 7919123 : index
  %d = arith.subi %k, %p : index
  %rare = arith.cmpi eq, %d, %q : index
  %buf = memref.alloc() : memref<1xi32>
  scf.for %t = %c0 to %c2 step %c1 {
    
    %first = arith.cmpi eq, %t, %c0 : index
    scf.if %first {
      memref.store %x, %buf[%c0] : memref<1xi32>
    }
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %buf[%c0] : memref<1xi32>
      %w = arith.select %rare, %v, %z : i32
      memref.store %w, %out[%t, %j] : memref<2x?xi32>
    }
  }
  return
}
// -----
func.func @f(%out: memref<2x?xi32>, %x: i32, %n: index, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %z = arith.constant 0 : i32
  %p = arith.constant 1234567 : index
  %q = arith.constant 7919123 : index
  %d = arith.subi %k, %p : index
  %rare = arith.cmpi eq, %d, %q : index
  scf.for %e = %c0 to %n step %c1 { }
  scf.for %t = %c0 to %c2 step %c1 {
    %buf = memref.alloc() : memref<1xi32>
    %first = arith.cmpi eq, %t, %c0 : index
    scf.if %first {
      memref.store %x, %buf[%c0] : memref<1xi32>
    }
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %buf[%c0] : memref<1xi32>
      %w = arith.select %rare, %v, %z : i32
      memref.store %w, %out[%t, %j] : memref<2x?xi32>
    }
  }
  return
}
