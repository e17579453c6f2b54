// refuted: a counter is known to fit only where its loop is reached.
func.func @f(%n: index) -> (index, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %K = arith.constant 9223372036854775000 : index
  %end = arith.constant 9223372036854775100 : index
  %k = arith.constant 7919123 : index
  %small = arith.cmpi ult, %n, %c100 : index
  %r = scf.if %small -> index {
    %init = arith.addi %n, %K : index
    %w = scf.while (%i = %init) : (index) -> index {
      %go = arith.cmpi slt, %i, %end : index
      scf.condition(%go) %i : index
    } do {
    ^bb0(%j: index):
      %next = arith.addi %j, %c1 overflow<nsw> : index
      scf.yield %next : index
    }
    scf.yield %w : index
  } else {
    scf.yield %c0 : index
  }
  %x = arith.cmpi eq, %n, %k : index
  return %r, %x : index, i1
}
// -----
func.func @f(%n: index) -> (index, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %K = arith.constant 9223372036854775000 : index
  %end = arith.constant 9223372036854775100 : index
  %k = arith.constant 7919123 : index
  %small = arith.cmpi ult, %n, %c100 : index
  %r = scf.if %small -> index {
    %init = arith.addi %n, %K : index
    %w = scf.while (%i = %init) : (index) -> index {
      %go = arith.cmpi slt, %i, %end : index
      scf.condition(%go) %i : index
    } do {
    ^bb0(%j: index):
      %next = arith.addi %j, %c1 overflow<nsw> : index
      scf.yield %next : index
    }
    scf.yield %w : index
  } else {
    scf.yield %c0 : index
  }
  %x = arith.constant false
  return %r, %x : index, i1
}
