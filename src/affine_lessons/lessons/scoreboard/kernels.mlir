// Add up 64 numbers in tiles of 16.
func.func @sum_in_tiles(%A: memref<64xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c64 step %c16 iter_args(%outer = %zero) -> i32 {
    %size = affine.min affine_map<(d0) -> (16, 64 - d0)>(%i)
    %part = scf.for %j = %c0 to %size step %c1 iter_args(%inner = %outer) -> i32 {
      %at = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
      %x = memref.load %A[%at] : memref<64xi32>
      %next = arith.addi %inner, %x : i32
      scf.yield %next : i32
    }
    scf.yield %part : i32
  }
  return %total : i32
}

// -----
// Hand the tiles of a matrix product to a library. The tile size is chosen at run time.
func.func private @multiply_tile(index, index, index, index)
func.func @matmul_in_tiles(%tile: index) {
  %c0 = arith.constant 0 : index
  %rows = affine.apply affine_map<()[s0] -> (s0 * 8)>()[%tile]
  %columns = affine.apply affine_map<()[s0] -> (s0 * 6)>()[%tile]
  scf.for %i = %c0 to %rows step %tile {
    scf.for %j = %c0 to %columns step %tile {
      %height = affine.min affine_map<(d0)[s0, s1] -> (s0, s1 - d0)>(%i)[%tile, %rows]
      %width = affine.min affine_map<(d0)[s0, s1] -> (s0, s1 - d0)>(%j)[%tile, %columns]
      func.call @multiply_tile(%i, %j, %height, %width) : (index, index, index, index) -> ()
    }
  }
  return
}

// -----
// Copy 100 bytes, 8 at a time. The last tile is short.
func.func private @copy_bytes(index, index)
func.func @copy_in_tiles() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c8 {
    %size = affine.min affine_map<(d0) -> (8, 100 - d0)>(%i)
    func.call @copy_bytes(%i, %size) : (index, index) -> ()
  }
  return
}

// -----
// Find the row and the column at which block %b of a matrix starts, given its flat position.
func.func @block_corner(%b: index, %width: index) -> (index, index) {
  %row = affine.apply affine_map<(d0)[s0] -> ((d0 * s0 * 4 + s0) floordiv s0)>(%b)[%width]
  %column = affine.apply affine_map<(d0)[s0] -> ((d0 * s0 * 4 + s0) mod s0)>(%b)[%width]
  return %row, %column : index, index
}

// -----
// Count the whole rows that come before a pixel.
func.func @whole_rows(%pixel: index, %width: index) -> index {
  %rows = affine.apply affine_map<(d0)[s0] -> ((d0 - d0 mod s0) floordiv s0)>(%pixel)[%width]
  return %rows : index
}

// -----
// Read a flat array that was reshaped into rows of 4, and then flattened again.
func.func @reshape_twice(%A: memref<64xf32>, %B: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %at = affine.apply affine_map<(d0) -> ((d0 floordiv 4) * 4 + d0 mod 4)>(%i)
    %x = affine.load %A[%at] : memref<64xf32>
    affine.store %x, %B[%i] : memref<64xf32>
  }
  return
}

// -----
// Place each cell in a layout that is padded after every row, and skewed.
func.func private @place(index)
func.func @skewed_layout(%n: index, %width: index) {
  affine.for %i = 0 to %n {
    %at = affine.apply
      affine_map<(d0)[s0] -> (s0 + d0 floordiv s0 + d0 mod s0 + d0 - s0)>(%i)[%width]
    func.call @place(%at) : (index) -> ()
  }
  return
}

// -----
// Clear every third cell, and tell where the next one would have been.
func.func @clear_strided(%n: index, %A: memref<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %exit = scf.while (%i = %c0) : (index) -> index {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    memref.store %zero, %A[%j] : memref<?xi32>
    %next = arith.addi %j, %c3 overflow<nsw> : index
    scf.yield %next : index
  }
  return %exit : index
}

// -----
// The dot product of two vectors.
func.func @dot(%n: index, %A: memref<?xi32>, %B: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %exit, %total = scf.while (%i = %c0, %sum = %zero) : (index, i32) -> (index, i32) {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %i, %sum : index, i32
  } do {
  ^bb0(%j: index, %partial: i32):
    %a = memref.load %A[%j] : memref<?xi32>
    %b = memref.load %B[%j] : memref<?xi32>
    %product = arith.muli %a, %b : i32
    %more = arith.addi %partial, %product : i32
    %next = arith.addi %j, %c1 overflow<nsw> : index
    scf.yield %next, %more : index, i32
  }
  return %total : i32
}

// -----
// One sweep of a three-point stencil.
func.func @stencil(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %before = arith.subi %i, %c1 overflow<nsw> : index
    %after = arith.addi %i, %c1 overflow<nsw> : index
    %left = memref.load %A[%before] : memref<?xf32>
    %right = memref.load %A[%after] : memref<?xf32>
    %sum = arith.addf %left, %right : f32
    memref.store %sum, %B[%i] : memref<?xf32>
  }
  return
}

// -----
// Double the size of a picture.
func.func @upsample(%n: index, %A: memref<?x?xi32>, %B: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %row = arith.divsi %i, %c2 : index
      %column = arith.divsi %j, %c2 : index
      %pixel = memref.load %A[%row, %column] : memref<?x?xi32>
      memref.store %pixel, %B[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
