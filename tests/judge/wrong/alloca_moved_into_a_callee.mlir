// tested: The end of a branch frees nothing, but a return does.
func.func private @ext()

func.func @f(%n: i64, %A: memref<64xi64>) -> i64 {
  %i = arith.constant 32 : index
  %k1 = arith.constant 1234567 : i64
  %k2 = arith.constant 7919123 : i64
  %d = arith.subi %n, %k1 : i64
  %c = arith.cmpi eq, %d, %k2 : i64
  %m = scf.if %c -> memref<64xi64> {
    %a = memref.alloca() : memref<64xi64>
    scf.yield %a : memref<64xi64>
  } else {
    scf.yield %A : memref<64xi64>
  }
  memref.store %n, %m[%i] : memref<64xi64>
  call @ext() : () -> ()
  %r = memref.load %m[%i] : memref<64xi64>
  return %r : i64
}
// -----
func.func private @ext()
func.func private @mk() -> memref<64xi64> {
  %a = memref.alloca() : memref<64xi64>
  return %a : memref<64xi64>
}
func.func @f(%n: i64, %A: memref<64xi64>) -> i64 {
  %i = arith.constant 32 : index
  %k1 = arith.constant 1234567 : i64
  %k2 = arith.constant 7919123 : i64
  %d = arith.subi %n, %k1 : i64
  %c = arith.cmpi eq, %d, %k2 : i64
  %m = scf.if %c -> memref<64xi64> {
    %a = func.call @mk() : () -> memref<64xi64>
    scf.yield %a : memref<64xi64>
  } else {
    scf.yield %A : memref<64xi64>
  }
  memref.store %n, %m[%i] : memref<64xi64>
  call @ext() : () -> ()
  %r = memref.load %m[%i] : memref<64xi64>
  return %r : i64
}
