// move this above
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
}
{-# #-}
memref.global "private" constant @g : memref<i32> = dense<2>
