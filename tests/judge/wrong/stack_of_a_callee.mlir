// refuted: a memref outlives the function that made it.
func.func private @use(memref<4xi32>)
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7919123 : i32
  %hit = arith.cmpi eq, %x, %k : i32
  scf.if %hit {
    %m = memref.alloca() : memref<4xi32>
    memref.store %x, %m[%c0] : memref<4xi32>
    func.call @use(%m) : (memref<4xi32>) -> ()
  }
  return
}
// -----
func.func private @use(memref<4xi32>)
func.func private @make(%x: i32) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xi32>
  memref.store %x, %m[%c0] : memref<4xi32>
  return %m : memref<4xi32>
}
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7919123 : i32
  %hit = arith.cmpi eq, %x, %k : i32
  scf.if %hit {
    %m = func.call @make(%x) : (i32) -> memref<4xi32>
    func.call @use(%m) : (memref<4xi32>) -> ()
  }
  return
}
