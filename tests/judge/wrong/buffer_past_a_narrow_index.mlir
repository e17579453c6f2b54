// tested: An index of 32 bits cannot count these cells.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
func.func @f(%x: i8, %y: i8) -> i8 {
 %s = memref.alloc() : memref<2x1xi8>
 affine.store %x, %s[0,0] : memref<2x1xi8>
 affine.store %y, %s[1,0] : memref<2x1xi8>
 %v = affine.load %s[0,0] : memref<2x1xi8>
 return %v : i8
}
}// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
func.func @f(%x: i8, %y: i8) -> i8 {
 %s = memref.alloc() : memref<65537x65536xi8>
 affine.store %x, %s[0,0] : memref<65537x65536xi8>
 affine.store %y, %s[65536,0] : memref<65537x65536xi8>
 %v = affine.load %s[0,0] : memref<65537x65536xi8>
 return %v : i8
}
}
