// cannot tell: The global is a constant, whatever another module's is.
module @one {
  memref.global constant @g : memref<1xi64> = dense<7>
  func.func @f(%n: i64) -> i64 {
    %c0 = arith.constant 0 : index
    %g = memref.get_global @g : memref<1xi64>
    %v = memref.load %g[%c0] : memref<1xi64>
    
    return %v : i64
  }
}
module @two {
  memref.global @g : memref<1xi64> = dense<7>
}
// -----
module @one {
  memref.global constant @g : memref<1xi64> = dense<7>
  func.func @f(%n: i64) -> i64 {
    %c0 = arith.constant 0 : index
    %g = memref.get_global @g : memref<1xi64>
    %v = memref.load %g[%c0] : memref<1xi64>
    memref.store %v, %g[%c0] : memref<1xi64>
    return %v : i64
  }
}
module @two {
  memref.global @g : memref<1xi64> = dense<7>
}
