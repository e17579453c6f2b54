// cannot tell: The rewrite has lost the data.
#r = dense_resource<blob> : tensor<1xi32>
memref.global "private" constant @g : memref<1xi32> = #r
func.func @f() -> i32 {
 %c0 = arith.constant 0 : index
 %m = memref.get_global @g : memref<1xi32>
 %r = memref.load %m[%c0] : memref<1xi32>
 return %r : i32
}
{-# dialect_resources: { builtin: { blob: "0x0400000007000000" } } #-}
// -----
#r = dense_resource<blob> : tensor<1xi32>
memref.global "private" constant @g : memref<1xi32> = #r
func.func @f() -> i32 {
 %c0 = arith.constant 0 : index
 %m = memref.get_global @g : memref<1xi32>
 %r = memref.load %m[%c0] : memref<1xi32>
 return %r : i32
}
