// tested: The original's subscript is in bounds, however large a step on the way.
func.func @f(%n: i2) -> index {
  %x = arith.index_castui %n : i2 to index
  %A = memref.alloca() : memref<4xindex>
  affine.store %x, %A[(%x * 4611686018427387904) floordiv 4611686018427387904] : memref<4xindex>
  return %x : index
}
// -----
func.func private @low(%x: index) -> index {
  %c2 = arith.constant 2 : index
  %t = arith.cmpi slt, %x, %c2 : index
  %r = scf.if %t -> index { scf.yield %x : index } else {
    %y = arith.subi %x, %c2 : index
    %z = func.call @low(%y) : (index) -> index
    scf.yield %z : index
  }
  return %r : index
}
func.func @f(%n: i2) -> index {
  %x = arith.index_castui %n : i2 to index
  %r = func.call @low(%x) : (index) -> index
  return %r : index
}
