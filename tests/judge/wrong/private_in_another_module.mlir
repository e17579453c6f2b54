// refuted: This module's global is public, so it may be the argument.
module @one {
  memref.global @g : memref<1xi64> = dense<7>
  func.func @f(%A: memref<1xi64>, %n: i64) -> i64 {
    %c0 = arith.constant 0 : index
    %g = memref.get_global @g : memref<1xi64>
    memref.store %n, %g[%c0] : memref<1xi64>
    %v = memref.load %A[%c0] : memref<1xi64>
    return %v : i64
  }
}
module @two {
  memref.global "private" @g : memref<1xi64> = dense<7>
}
// -----
module @one {
  memref.global @g : memref<1xi64> = dense<7>
  func.func @f(%A: memref<1xi64>, %n: i64) -> i64 {
    %c0 = arith.constant 0 : index
    %g = memref.get_global @g : memref<1xi64>
    %v = memref.load %A[%c0] : memref<1xi64>
    memref.store %n, %g[%c0] : memref<1xi64>
    return %v : i64
  }
}
module @two {
  memref.global "private" @g : memref<1xi64> = dense<7>
}
