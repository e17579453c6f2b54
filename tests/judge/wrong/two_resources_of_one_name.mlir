// cannot tell: The data of the constant differs.
memref.global "private" constant @g : memref<1xi32> = dense_resource<r>
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}
{-# dialect_resources: { builtin: { r: "0x0400000001000000" } },
    external_resources: { other: { r: "0x0400000000000000" } } #-}
// -----
memref.global "private" constant @g : memref<1xi32> = dense_resource<r>
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}
{-# dialect_resources: { builtin: { r: "0x0400000002000000" } },
    external_resources: { other: { r: "0x0400000000000000" } } #-}
