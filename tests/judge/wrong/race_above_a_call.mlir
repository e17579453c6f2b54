// tested: The call may not return, and then only the rewrite races.
func.func private @stop(index)
func.func @f(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant 1234567 : index
  %m = arith.constant 7919123 : index
  %d = arith.subi %n, %k : index
  %rare = arith.cmpi eq, %d, %m : index
  %t = memref.alloca() : memref<2xi32>
  func.call @stop(%n) : (index) -> ()
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %j = arith.select %rare, %c0, %i : index
    %v = arith.index_cast %i : index to i32
    memref.store %v, %t[%j] : memref<2xi32>
    scf.reduce
  }
  
  %r = memref.load %t[%c0] : memref<2xi32>
  return %r : i32
}
// -----
func.func private @stop(index)
func.func @f(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant 1234567 : index
  %m = arith.constant 7919123 : index
  %d = arith.subi %n, %k : index
  %rare = arith.cmpi eq, %d, %m : index
  %t = memref.alloca() : memref<2xi32>
  
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %j = arith.select %rare, %c0, %i : index
    %v = arith.index_cast %i : index to i32
    memref.store %v, %t[%j] : memref<2xi32>
    scf.reduce
  }
  func.call @stop(%n) : (index) -> ()
  %r = memref.load %t[%c0] : memref<2xi32>
  return %r : i32
}
