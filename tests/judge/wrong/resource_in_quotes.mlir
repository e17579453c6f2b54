// cannot tell: the data differ, under two spellings of one name.
memref.global "private" constant @g : memref<1xi32> = dense_resource<blob>
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}
{-#
  dialect_resources: { builtin: { blob: "0x0400000001000000" } }
#-}
// -----
memref.global "private" constant @g : memref<1xi32> = dense_resource<blob>
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}
{-#
  dialect_resources: { builtin: { "blob": "0x0400000002000000" } }
#-}
