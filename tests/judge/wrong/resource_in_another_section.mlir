// cannot tell: The section says which data the constant has.
memref.global "private" constant @g : memref<1xi32> = dense_resource<blob>
func.func @f() -> i32 {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<1xi32>
  %x = memref.load %g[%c0] : memref<1xi32>
  return %x : i32
}
{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } }, external_resources: { other: { blob: "0x0400000002000000" } } #-}
// -----
memref.global "private" constant @g : memref<1xi32> = dense_resource<blob>
func.func @f() -> i32 {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<1xi32>
  %x = memref.load %g[%c0] : memref<1xi32>
  return %x : i32
}
{-# external_resources: { other: { blob: "0x0400000001000000" } }, dialect_resources: { builtin: { blob: "0x0400000002000000" } } #-}
