// cannot tell: two modules have swapped their globals.
module @a {
  memref.global "private" constant @g : memref<i32> = dense<1>
  func.func @f() -> i32 {
    %m = memref.get_global @g : memref<i32>
    %v = memref.load %m[] : memref<i32>
    return %v : i32
  }
}
module @b {
  memref.global "private" constant @g : memref<i32> = dense<2>
}
// -----
module @a {
  memref.global "private" constant @g : memref<i32> = dense<2>
  func.func @f() -> i32 {
    %m = memref.get_global @g : memref<i32>
    %v = memref.load %m[] : memref<i32>
    return %v : i32
  }
}
module @b {
  memref.global "private" constant @g : memref<i32> = dense<1>
}
