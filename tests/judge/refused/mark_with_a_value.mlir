// with no value
func.func @f(%lo: i32, %hi: i32) -> i32 {
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %lo to %hi step %one iter_args(%s = %z) -> i32 : i32 { scf.yield %one : i32 } {unsignedCmp = true}
  return %r : i32
}
