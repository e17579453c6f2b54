// cannot tell: an empty tensor may have an axis of any size.
func.func @f(%n: index) -> index {
  return %n : index
}
// -----
func.func @f(%n: index) -> index {
  %k = arith.constant 7919123 : index
  %c1 = arith.constant 1 : index
  %hit = arith.cmpi eq, %n, %k : index
  %r = scf.if %hit -> index {
    %t = arith.constant dense<> : tensor<0x72057594037927936xi8>
    %d = tensor.dim %t, %c1 : tensor<0x72057594037927936xi8>
    scf.yield %d : index
  } else {
    scf.yield %n : index
  }
  return %r : index
}
