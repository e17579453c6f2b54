// cannot tell: The pointer outlives the function that made it.
func.func private @other()
func.func @f(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %a = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %n, %a : i64, !llvm.ptr
  func.call @other() : () -> ()
  %k = arith.constant 1234567 : i64
  %t = arith.constant 7919123 : i64
  %d = arith.subi %n, %k : i64
  %c = arith.cmpi eq, %d, %t : i64
  %r = scf.if %c -> i64 {
    %v = llvm.load %a : !llvm.ptr -> i64
    scf.yield %v : i64
  } else {
    scf.yield %k : i64
  }
  return %r : i64
}
// -----
func.func private @other()
func.func private @g(%n: i64) -> !llvm.ptr {
  %one = arith.constant 1 : i64
  %a = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %n, %a : i64, !llvm.ptr
  return %a : !llvm.ptr
}
func.func @f(%n: i64) -> i64 {
  %a = func.call @g(%n) : (i64) -> !llvm.ptr
  func.call @other() : () -> ()
  %k = arith.constant 1234567 : i64
  %t = arith.constant 7919123 : i64
  %d = arith.subi %n, %k : i64
  %c = arith.cmpi eq, %d, %t : i64
  %r = scf.if %c -> i64 {
    %v = llvm.load %a : !llvm.ptr -> i64
    scf.yield %v : i64
  } else {
    scf.yield %k : i64
  }
  return %r : i64
}
