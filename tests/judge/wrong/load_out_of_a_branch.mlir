// refuted: a load that leaves its branch may race.
func.func @f(%n: index, %A: memref<2xi32> {llvm.noalias}, %C: memref<2xi1> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant 7919123 : index
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  scf.if %rare {
    scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
      scf.for %j = %c0 to %c2 step %c1 {
        %c = memref.load %C[%i] : memref<2xi1>
                scf.if %c {
          %x = memref.load %A[%c0] : memref<2xi32>
          %y = arith.addi %x, %x : i32
          memref.store %y, %A[%i] : memref<2xi32>
        }
      }
    }
  }
  return
}
// -----
func.func @f(%n: index, %A: memref<2xi32> {llvm.noalias}, %C: memref<2xi1> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant 7919123 : index
  %h1 = arith.constant 1234567 : index
  %h = arith.subi %n, %h1 : index
  %rare = arith.cmpi eq, %h, %k : index
  scf.if %rare {
    scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
      scf.for %j = %c0 to %c2 step %c1 {
        %c = memref.load %C[%i] : memref<2xi1>
        %x = memref.load %A[%c0] : memref<2xi32>
        scf.if %c {
                    %y = arith.addi %x, %x : i32
          memref.store %y, %A[%i] : memref<2xi32>
        }
      }
    }
  }
  return
}
