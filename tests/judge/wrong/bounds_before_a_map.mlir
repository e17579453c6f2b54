// refuted: a later map cannot excuse a store that is out of bounds.
func.func @f(%A: memref<8xindex>, %x: index) -> index {
  %c0 = arith.constant 0 : index
  return %c0 : index
}
// -----
func.func @f(%A: memref<8xindex>, %x: index) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 1234567 : index
  %m = arith.constant 4611686018435307027 : index
  %d = arith.subi %x, %k : index
  %rare = arith.cmpi eq, %d, %m : index
  %r = scf.if %rare -> index {
    memref.store %c4, %A[%x] : memref<8xindex>
    %y = arith.muli %x, %c4 : index
    %z = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%y]
    scf.yield %z : index
  } else {
    scf.yield %c0 : index
  }
  return %r : index
}
