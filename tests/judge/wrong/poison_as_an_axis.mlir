// refuted: Poison might be any number, so to ask for the size of that axis is undefined.
func.func @f(%m: memref<?xi32>) -> index {
  %cell = memref.alloca() : memref<index>
  %axis = memref.load %cell[] : memref<index>
  return %axis : index
}
// -----
func.func @f(%m: memref<?xi32>) -> index {
  %cell = memref.alloca() : memref<index>
  %axis = memref.load %cell[] : memref<index>
  %size = memref.dim %m, %axis : memref<?xi32>
  return %size : index
}
