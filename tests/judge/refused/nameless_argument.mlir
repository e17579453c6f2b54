// needs a name
func.func @f(memref<4xi32> {llvm.noalias}, memref<4xi32> {llvm.noalias}) -> i32 {
^bb0(%a: memref<4xi32>, %b: memref<4xi32>):
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  memref.store %one, %a[%c0] : memref<4xi32>
  memref.store %two, %b[%c0] : memref<4xi32>
  %r = memref.load %a[%c0] : memref<4xi32>
  return %r : i32
}
