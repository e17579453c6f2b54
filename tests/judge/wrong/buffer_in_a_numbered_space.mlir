// cannot tell: Space 3 is what the threads of a block share.
func.func @f(%o: memref<32xi32>, %x: i32) {
 %t = gpu.thread_id x
 %c0 = arith.constant 0 : index
 %s = memref.alloc() : memref<32xi32, 3>
 memref.store %x, %s[%t] : memref<32xi32, 3>
 gpu.barrier
 %v = memref.load %s[%c0] : memref<32xi32, 3>
 memref.store %v, %o[%t] : memref<32xi32>
 return
}// -----

func.func @f(%o: memref<32xi32>, %x: i32) {
 %t = gpu.thread_id x
 %c0 = arith.constant 0 : index
 %s = memref.alloc() : memref<32xi32, 3>
 memref.store %x, %s[%t] : memref<32xi32, 3>
 gpu.barrier
 %v = memref.load %s[%c0] : memref<32xi32, 3>
 memref.store %x, %o[%t] : memref<32xi32>
 return
}
