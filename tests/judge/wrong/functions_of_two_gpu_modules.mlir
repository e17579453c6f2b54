// cannot tell: The two functions have changed names.
gpu.module @m1 {
  memref.global "private" constant @g : memref<i32> = dense<1>
  func.func @f() -> i32 {
    %g = memref.get_global @g : memref<i32>
    %x = memref.load %g[] : memref<i32>
    func.return %x : i32
  }
}
gpu.module @m2 {
  memref.global "private" constant @g : memref<i32> = dense<2>
  func.func @h() -> i32 {
    %g = memref.get_global @g : memref<i32>
    %x = memref.load %g[] : memref<i32>
    func.return %x : i32
  }
}
// -----
gpu.module @m1 {
  memref.global "private" constant @g : memref<i32> = dense<1>
  func.func @h() -> i32 {
    %g = memref.get_global @g : memref<i32>
    %x = memref.load %g[] : memref<i32>
    func.return %x : i32
  }
}
gpu.module @m2 {
  memref.global "private" constant @g : memref<i32> = dense<2>
  func.func @f() -> i32 {
    %g = memref.get_global @g : memref<i32>
    %x = memref.load %g[] : memref<i32>
    func.return %x : i32
  }
}
