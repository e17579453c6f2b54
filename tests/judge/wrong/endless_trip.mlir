// tested: The trip that is undefined may now run before the endless one.
func.func @f(%a: i1) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = memref.alloca() : memref<1xi1>
  scf.for %i = %c0 to %c2 step %c1 {
    %z = arith.cmpi eq, %i, %c0 : index
    %go = arith.andi %z, %a : i1
    scf.while : () -> () {
      scf.condition(%go)
    } do {
      scf.yield
    }
    scf.if %a {
      memref.store %a, %t[%i] : memref<1xi1>
    }
  }
  return %a : i1
}
// -----
func.func @f(%a: i1) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = memref.alloca() : memref<1xi1>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %z = arith.cmpi eq, %i, %c0 : index
    %go = arith.andi %z, %a : i1
    scf.while : () -> () {
      scf.condition(%go)
    } do {
      scf.yield
    }
    scf.if %a {
      memref.store %a, %t[%i] : memref<1xi1>
    }
  }
  return %a : i1
}
