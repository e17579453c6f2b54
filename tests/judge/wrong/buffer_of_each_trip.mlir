// refuted: parallel trips come to share a buffer.
func.func @f(%n: index, %A: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 7919123 : index
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  %m = arith.select %rare, %c4, %c1 : index
  scf.parallel (%i) = (%c0) to (%m) step (%c1) {
    %t = memref.alloca() : memref<index>
    memref.store %i, %t[] : memref<index>
    %x = memref.load %t[] : memref<index>
    memref.store %x, %A[%i] : memref<4xindex>
  }
  return
}
// -----
func.func @f(%n: index, %A: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 7919123 : index
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  %m = arith.select %rare, %c4, %c1 : index
  scf.for %once = %c0 to %c1 step %c1 {
  %t = memref.alloca() : memref<index>
  scf.parallel (%i) = (%c0) to (%m) step (%c1) {
        memref.store %i, %t[] : memref<index>
    %x = memref.load %t[] : memref<index>
    memref.store %x, %A[%i] : memref<4xindex>
  }
  }
  return
}
