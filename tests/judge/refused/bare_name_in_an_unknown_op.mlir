// write %r#0
func.func @f(%m: memref<8x8xi32>, %x: index) -> vector<1xi32> {
 %r:2 = affine.delinearize_index %x into (8) : index, index
 %v = affine.vector_load %m[%r#1, %r] : memref<8x8xi32>, vector<1xi32>
 return %v : vector<1xi32>
}
