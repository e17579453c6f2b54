// refuted: an overflow of poison is no excuse for branching on it.
func.func @f(%x: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  return %c0 : i64
}
// -----
func.func @f(%x: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c42 = arith.constant 42 : i64
  %k = arith.constant 1234567 : i64
  %m = arith.constant 4611686018435307027 : i64
  %d = arith.subi %x, %k : i64
  %rare = arith.cmpi eq, %d, %m : i64
  %t = arith.trunci %x overflow<nsw> : i64 to i32
  %i = arith.index_cast %t : i32 to index
  %r = scf.if %rare -> i64 {
    %v = affine.if affine_set<()[s0] : (s0 * 4 >= 0)>()[%i] -> i64 {
      affine.yield %c42 : i64
    } else {
      affine.yield %k : i64
    }
    scf.yield %v : i64
  } else {
    scf.yield %c0 : i64
  }
  return %r : i64
}
