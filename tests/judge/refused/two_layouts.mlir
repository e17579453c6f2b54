// only one layout
!m = memref<4xi32, affine_map<(d0) -> (d0)>, strided<[0]>>
func.func @f(%m: !m, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c0] : !m
  memref.store %y, %m[%c1] : !m
  %r = memref.load %m[%c0] : !m
  return %r : i32
}
