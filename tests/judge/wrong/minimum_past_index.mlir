// refuted: The constant does not fit in an index of 32 bits.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
func.func @f(%n: i32, %x: index) -> index {
  %k = arith.constant 1234567 : i32
  %m = arith.constant 7919123 : i32
  %z = arith.constant 0 : index
  %d = arith.subi %n, %k : i32
  %c = arith.cmpi eq, %d, %m : i32
  %r = scf.if %c -> index {
    
    scf.yield %x : index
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
    %v = affine.min affine_map<()[s0] -> (s0, 4294967296)>()[%x]
    scf.yield %v : index
  } else {
    scf.yield %x : index
  }
  return %r : index
}
}
