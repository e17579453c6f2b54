// tested: The buffer is now made in a frame that ends before it is read.
func.func private @other()
func.func private @g(%a: memref<i64>, %n: i64) {
  %b = memref.alloca() : memref<i64>
  memref.store %n, %b[] : memref<i64>
  %v = memref.load %b[] : memref<i64>
  memref.store %v, %a[] : memref<i64>
  return
}
func.func @f(%n: i64) -> i64 {
  %a = memref.alloca() : memref<i64>
  func.call @g(%a, %n) : (memref<i64>, i64) -> ()
  func.call @other() : () -> ()
  %k = arith.constant 1234567 : i64
  %t = arith.constant 7919123 : i64
  %d = arith.subi %n, %k : i64
  %c = arith.cmpi eq, %d, %t : i64
  %r = scf.if %c -> i64 {
    %v = memref.load %a[] : memref<i64>
    scf.yield %v : i64
  } else {
    scf.yield %k : i64
  }
  return %r : i64
}
// -----
func.func private @other()
func.func private @g(%n: i64) -> memref<i64> {
  %a = memref.alloca() : memref<i64>
  %b = memref.alloca() : memref<i64>
  memref.store %n, %b[] : memref<i64>
  %v = memref.load %b[] : memref<i64>
  memref.store %v, %a[] : memref<i64>
  return %a : memref<i64>
}
func.func @f(%n: i64) -> i64 {
  %a = func.call @g(%n) : (i64) -> memref<i64>
  func.call @other() : () -> ()
  %k = arith.constant 1234567 : i64
  %t = arith.constant 7919123 : i64
  %d = arith.subi %n, %k : i64
  %c = arith.cmpi eq, %d, %t : i64
  %r = scf.if %c -> i64 {
    %v = memref.load %a[] : memref<i64>
    scf.yield %v : i64
  } else {
    scf.yield %k : i64
  }
  return %r : i64
}
