// cannot tell: The data is 7 in one and 9 in the other.
memref.global "private" constant @g : memref<1xi32> = dense_resource<blob>
func.func @f() -> i32 {
 %c0 = arith.constant 0 : index
 %m = memref.get_global @g : memref<1xi32>
 %r = memref.load %m[%c0] : memref<1xi32>
 return %r : i32
}
#l = loc(unknown) {-# dialect_resources: { builtin: { blob: "0x0400000007000000" } } #-}
// -----
memref.global "private" constant @g : memref<1xi32> = dense_resource<blob>
func.func @f() -> i32 {
 %c0 = arith.constant 0 : index
 %m = memref.get_global @g : memref<1xi32>
 %r = memref.load %m[%c0] : memref<1xi32>
 return %r : i32
}
#l = loc(unknown) {-# dialect_resources: { builtin: { blob: "0x0400000009000000" } } #-}
