// tested: The size does not fit in an index of 32 bits.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
func.func @f(%n: i32, %x: index) -> index {
  %k = arith.constant 1234567 : i32
  %m = arith.constant 7919123 : i32
  %z = arith.constant 0 : index
  %d = arith.subi %n, %k : i32
  %c = arith.cmpi eq, %d, %m : i32
  %r = scf.if %c -> index {
    %v = arith.maxsi %x, %z : index
    scf.yield %v : index
  } else {
    scf.yield %x : index
  }
  return %r : index
}
}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
func.func @f(%n: i32, %x: index) -> index {
  %k = arith.constant 1234567 : i32
  %m = arith.constant 7919123 : i32
  %z = arith.constant 0 : index
  %d = arith.subi %n, %k : i32
  %c = arith.cmpi eq, %d, %m : i32
  %r = scf.if %c -> index {
    %p = arith.maxsi %x, %z : index
    %q, %v = affine.delinearize_index %p into (4294967298) : index, index
    scf.yield %v : index
  } else {
    scf.yield %x : index
  }
  return %r : index
}
}
