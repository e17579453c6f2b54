// tested: What is assumed of integers says nothing of floats with their names.
// Assume: 0 <= %x < 1, 0 <= %y < 1
func.func @g(%x: index, %y: index) -> index {
  return %x : index
}
func.func @f(%n: index, %x: f32, %y: f32) -> f32 {
  %k1 = arith.constant 1234567 : index
  %k2 = arith.constant 7919123 : index
  %d = arith.subi %n, %k1 : index
  %hit = arith.cmpi eq, %d, %k2 : index
  %r = arith.select %hit, %y, %x : f32
  return %x : f32
}
// -----
func.func @g(%x: index, %y: index) -> index {
  return %x : index
}
func.func @f(%n: index, %x: f32, %y: f32) -> f32 {
  %k1 = arith.constant 1234567 : index
  %k2 = arith.constant 7919123 : index
  %d = arith.subi %n, %k1 : index
  %hit = arith.cmpi eq, %d, %k2 : index
  %r = arith.select %hit, %y, %x : f32
  return %r : f32
}
