// would take this for
func.func @f(%m: memref<4x4xi32>, %n: index) -> i32 {
  %r:2 = affine.delinearize_index %n into (4) : index, index
  %x = affine.load %m[%r#1, %r] : memref<4x4xi32>
  return %x : i32
}
