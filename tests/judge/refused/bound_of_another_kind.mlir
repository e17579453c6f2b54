// expected an integer
func.func @f() -> i1 {
 %t = "gpu.thread_id"() <{dimension = #gpu<dim x>}> {upper_bound = [4]} : () -> index
 %c = arith.constant 4 : index
 %r = arith.cmpi slt, %t, %c : index
 return %r : i1
}
