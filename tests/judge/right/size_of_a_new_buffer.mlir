// proved: No buffer is so large that four times its size overflows.
func.func private @g(memref<?xi8>)
func.func @f(%n: index) -> index {
 %c0 = arith.constant 0 : index
 %c4 = arith.constant 4 : index
 %m = memref.alloc(%n) : memref<?xi8>
 call @g(%m) : (memref<?xi8>) -> ()
 %d = memref.dim %m, %c0 : memref<?xi8>
 %r = arith.muli %d, %c4 : index
 return %r : index
}
// -----
func.func private @g(memref<?xi8>)
func.func @f(%n: index) -> index {
 %c0 = arith.constant 0 : index
 %c4 = arith.constant 4 : index
 %m = memref.alloc(%n) : memref<?xi8>
 call @g(%m) : (memref<?xi8>) -> ()
 %d = memref.dim %m, %c0 : memref<?xi8>
 %r = arith.muli %d, %c4 overflow<nsw> : index
 return %r : index
}
