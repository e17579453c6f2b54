// tested: MLIR takes the dividend apart, so a product that wraps is divided.
func.func @f(%x: index) -> index {
  %r = affine.apply affine_map<(d0, d1) -> (d0 floordiv 4)>(%x, %x)
  return %r : index
}// -----
func.func @f(%x: index) -> index {
  %r = affine.apply affine_map<(d0, d1) -> ((d0 * 1099511627777 - d1 * 1099511627776) floordiv 4)>(%x, %x)
  return %r : index
}
