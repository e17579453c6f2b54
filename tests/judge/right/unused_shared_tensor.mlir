// cannot tell: Tensors are not followed.
func.func @f(%t: tensor<4xf32>, %s: tensor<1xf32>) -> tensor<4xf32> {
 %r:2 = scf.forall (%i) in (4) shared_outs(%o = %t, %p = %t) -> (tensor<4xf32>, tensor<4xf32>) {
  scf.forall.in_parallel {
   tensor.parallel_insert_slice %s into %o[%i][1][1] : tensor<1xf32> into tensor<4xf32>
  }
 }
 return %r#0 : tensor<4xf32>
}
// -----
func.func @f(%t: tensor<4xf32>, %s: tensor<1xf32>) -> tensor<4xf32> {
 %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> (tensor<4xf32>) {
  scf.forall.in_parallel {
   tensor.parallel_insert_slice %s into %o[%i][1][1] : tensor<1xf32> into tensor<4xf32>
  }
 }
 return %r : tensor<4xf32>
}
