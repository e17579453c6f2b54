// tested: The product wrapped before it was divided, and a map does not.
func.func @f(%n: i64) -> index {
  %k = arith.constant 1234567 : i64
  %j = arith.constant 7919123 : i64
  %d = arith.subi %n, %k : i64
  %is = arith.cmpi eq, %d, %j : i64
  %big = arith.constant 2305843009213693952 : index
  %one = arith.constant 1 : index
  %x = arith.select %is, %big, %one : index
  %c4 = arith.constant 4 : index
  %c2 = arith.constant 2 : index
  %m = arith.muli %x, %c4 : index
  %r = arith.floordivsi %m, %c2 : index
  return %r : index
}
// -----
func.func @f(%n: i64) -> index {
  %k = arith.constant 1234567 : i64
  %j = arith.constant 7919123 : i64
  %d = arith.subi %n, %k : i64
  %is = arith.cmpi eq, %d, %j : i64
  %big = arith.constant 2305843009213693952 : index
  %one = arith.constant 1 : index
  %x = arith.select %is, %big, %one : index
  %r = affine.apply affine_map<(d0) -> ((d0 * 4) floordiv 2)>(%x)
  return %r : index
}
