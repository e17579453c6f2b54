// cannot tell: A constant that a region yields is no input.
func.func @f(%n: index) -> index {
  %k = arith.constant 7919123 : index
  %o = arith.constant 1234567 : index
  %d = arith.subi %n, %o : index
  %c = arith.cmpi eq, %d, %k : index
  %r = scf.if %c -> index {
    %a = scf.execute_region -> index {
      %t = arith.constant 2305843009213693952 : index
      scf.yield %t : index
    }
    %e = arith.constant 8 : index
    %x = arith.floordivsi %a, %e : index
    scf.yield %x : index
  } else {
    scf.yield %n : index
  }
  return %r : index
}
// -----
func.func @f(%n: index) -> index {
  %k = arith.constant 7919123 : index
  %o = arith.constant 1234567 : index
  %d = arith.subi %n, %o : index
  %c = arith.cmpi eq, %d, %k : index
  %r = scf.if %c -> index {
    %a = scf.execute_region -> index {
      %t = arith.constant 2305843009213693952 : index
      scf.yield %t : index
    }
    %e = arith.constant 8 : index
    %x = affine.apply affine_map<(d0) -> ((d0 * 7 + 3) floordiv 56)>(%a)
    scf.yield %x : index
  } else {
    scf.yield %n : index
  }
  return %r : index
}
