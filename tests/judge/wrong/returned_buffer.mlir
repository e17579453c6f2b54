// refuted: a returned buffer is seen, even if no later loop touches it.
func.func private @g()
func.func @f(%n: index, %A: memref<8xi32>) -> memref<1xindex> {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7919123 : index
  %one = arith.constant 1 : i32
  %R = memref.alloc() : memref<1xindex>
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  %v = arith.select %rare, %n, %n : index
  memref.store %v, %R[%c0] : memref<1xindex>
  func.call @g() : () -> ()
  affine.for %i = 0 to 8 { affine.store %one, %A[%i] : memref<8xi32> }
  return %R : memref<1xindex>
}
// -----
func.func private @g()
func.func @f(%n: index, %A: memref<8xi32>) -> memref<1xindex> {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7919123 : index
  %one = arith.constant 1 : i32
  %R = memref.alloc() : memref<1xindex>
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  %v = arith.select %rare, %c0, %n : index
  memref.store %v, %R[%c0] : memref<1xindex>
  func.call @g() : () -> ()
  affine.for %i = 0 to 4 { affine.store %one, %A[%i] : memref<8xi32> }
  affine.for %i = 4 to 8 { affine.store %one, %A[%i] : memref<8xi32> }
  return %R : memref<1xindex>
}
