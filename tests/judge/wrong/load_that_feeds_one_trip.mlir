// refuted: a load races on every trip, not only where it is used.
func.func @f(%n: index, %A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 7919123 : index
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  scf.if %rare {
    scf.for %i = %c0 to %c4 step %c1 {
      %x = memref.load %A[%c0] : memref<1xi32>
      %first = arith.cmpi eq, %i, %c0 : index
      scf.if %first {
        %y = arith.addi %x, %x : i32
        memref.store %y, %A[%c0] : memref<1xi32>
      }
    }
  }
  return
}
// -----
func.func @f(%n: index, %A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 7919123 : index
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  scf.if %rare {
    scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
      %x = memref.load %A[%c0] : memref<1xi32>
      %first = arith.cmpi eq, %i, %c0 : index
      scf.if %first {
        %y = arith.addi %x, %x : i32
        memref.store %y, %A[%c0] : memref<1xi32>
      }
    }
  }
  return
}
