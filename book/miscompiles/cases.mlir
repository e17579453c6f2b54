// Loops that make no trip: A store leaves the loop
// --affine-loop-invariant-code-motion
// A store may be hoisted only if the loop is known to make a trip.
// https://github.com/tensorflow/mlir/issues/194
func.func @f(%first: index, %flag: memref<1xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = %first to 3 {
    affine.store %zero, %flag[0] : memref<1xi32>
  }
  return
}
// -----
// Loops that make no trip: A division leaves the loop
// --loop-invariant-code-motion
// A map that divides by a symbol may be hoisted only if the divisor is known to be positive.
func.func @f(%rows: index, %cells: index, %A: memref<4xindex>) {
  affine.for %i = 0 to %rows {
    %width = affine.apply affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%cells, %rows]
    affine.store %width, %A[%i] : memref<4xindex>
  }
  return
}
// -----
// Loops that make no trip: Peeling the last trip
// --scf-for-loop-peeling
// The split must not lie under the lower bound.
func.func private @use(index)
func.func @f(%n: index) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c2 to %n step %c3 {
    func.call @use(%i) : (index) -> ()
  }
  return
}
// -----
// Loops that make no trip: Peeling the first trip
// --scf-for-loop-peeling=peel-front=true
// The first trip may be made on its own only if the loop is known to make one.
func.func private @use(index)
func.func @f(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @use(%i) : (index) -> ()
  }
  return
}
// -----
// Loops that make no trip: Unrolling
// --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// The loop for the trips that are left over must not start under the lower bound.
func.func private @use(index)
func.func @f(%n: index) {
  affine.for %i = 0 to %n {
    func.call @use(%i) : (index) -> ()
  }
  return
}
// -----
// Counters: Uplifting a while loop
// --test-scf-uplift-while-to-for
// The loop's result is one step past its last trip. See lesson 4.
// https://github.com/llvm/llvm-project/issues/219616
func.func @f(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %exit = scf.while (%i = %c0) : (index) -> index {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    %next = arith.addi %j, %c1 : index
    scf.yield %next : index
  }
  return %exit : index
}
// -----
// Counters: Folding a product into the range
// --scf-for-loop-range-folding
// The factor must be positive, since it becomes a factor of the step. See lesson 8.
// https://github.com/llvm/llvm-project/issues/56235
func.func private @use(index)
func.func @f(%k: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c1 to %c3 step %c1 {
    %x = arith.muli %i, %k : index
    func.call @use(%x) : (index) -> ()
  }
  return
}
// -----
// Counters: Unrolling a loop that yields its counter
// --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// A yielded counter must be advanced in each copy of the body, like any other use of it.
func.func @f(%none: index) -> index {
  %last = affine.for %i = 0 to 6 iter_args(%seen = %none) -> index {
    %ignored = arith.addi %seen, %i : index
    affine.yield %i : index
  }
  return %last : index
}
// -----
// Counters: Coalescing two narrow loops
// --affine-loop-coalescing
// The product of the two trip counts must fit the counter's type.
func.func @f(%count: memref<i32>) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c16 = arith.constant 16 : i8
  %one = arith.constant 1 : i32
  scf.for %i = %c0 to %c16 step %c1 : i8 {
    scf.for %j = %c0 to %c16 step %c1 : i8 {
      %old = memref.load %count[] : memref<i32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %count[] : memref<i32>
    }
  }
  return
}
// -----
// Counters: The guard of a parallel tile, with a step
// --scf-parallel-loop-tiling='parallel-loop-tile-sizes=4 no-min-max-bounds=true'
// The inner counter already moves by the step, so the guard must not multiply it again.
func.func @f(%n: index, %A: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c2) {
    memref.store %i, %A[%i] : memref<8xindex>
  }
  return
}
// -----
// Signs: The guard of a parallel tile, below zero
// --scf-parallel-loop-tiling='parallel-loop-tile-sizes=4 no-min-max-bounds=true'
// The guard must compare the counter as a signed number.
func.func @f(%n: index, %A: memref<4xindex>) {
  %minus_one = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%minus_one) to (%n) step (%c1) {
    %at = arith.addi %i, %c1 : index
    memref.store %i, %A[%at] : memref<4xindex>
  }
  return
}
// -----
// Signs: The range of an unsigned loop
// --int-range-optimizations
// The bounds of an unsigned loop must be read as unsigned.
func.func @f() -> i32 {
  %from = arith.constant 120 : i8
  %to = arith.constant 140 : i8
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %none = arith.constant 0 : i32
  %count = scf.for unsigned %i = %from to %to step %one iter_args(%so_far = %none) -> i32 : i8 {
    %top_bit = arith.cmpi slt, %i, %zero : i8
    %more = arith.extui %top_bit : i1 to i32
    %next = arith.addi %so_far, %more : i32
    scf.yield %next : i32
  }
  return %count : i32
}
// -----
// Signs: Narrowing a signed remainder
// --arith-int-range-narrowing=int-bitwidths-supported=8
// A signed op may be narrowed only if its operands fit the narrow type as signed numbers.
func.func @f(%byte: i8) -> i64 {
  %ten = arith.constant 10 : i64
  %wide = arith.extui %byte : i8 to i64
  %digit = arith.remsi %wide, %ten : i64
  return %digit : i64
}
// -----
// Dependences: Tiling
// --affine-loop-tile=tile-size=2
// No dependence may have the direction `(<, >)`. See the practice after lesson 7.
func.func @f(%A: memref<5xi32>) {
  affine.for %t = 0 to 2 {
    affine.for %i = 0 to 4 {
      %right = affine.load %A[%i + 1] : memref<5xi32>
      affine.store %right, %A[%i] : memref<5xi32>
    }
  }
  return
}
// -----
// Dependences: Tiling past a plain load
// --affine-loop-tile=tile-size=2
// A `memref` access has dependences too, and the pass looks only at `affine` ones.
func.func @f(%A: memref<5xi32>) {
  %c3 = arith.constant 3 : index
  affine.for %t = 0 to 2 {
    affine.for %i = 0 to 4 {
      %x = memref.load %A[%c3] : memref<5xi32>
      %twice = arith.addi %x, %x : i32
      memref.store %twice, %A[%i] : memref<5xi32>
    }
  }
  return
}
// -----
// Dependences: Unroll and jam
// --pass-pipeline='builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))'
// Jamming interleaves the outer trips, so no dependence may have the direction `(<, >)`.
func.func @f(%A: memref<4xi32>) {
  affine.for %t = 0 to 2 {
    affine.for %i = 0 to 3 {
      %right = affine.load %A[%i + 1] : memref<4xi32>
      affine.store %right, %A[%i] : memref<4xi32>
    }
  }
  return
}
// -----
// Dependences: Fusing past a plain load
// --affine-loop-fusion
// The second loop must not read, with `memref.load`, a cell that a later trip of the first writes.
func.func @f(%A: memref<3xi32> {llvm.noalias}, %B: memref<3xi32> {llvm.noalias}) {
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 3 {
    affine.store %zero, %A[%i] : memref<3xi32>
  }
  affine.for %i = 0 to 3 {
    %own = affine.load %A[%i] : memref<3xi32>
    %top = memref.load %A[%c2] : memref<3xi32>
    %gap = arith.subi %top, %own : i32
    affine.store %gap, %B[%i] : memref<3xi32>
  }
  return
}
// -----
// Dependences: Fusing past a view
// --affine-loop-fusion
// A cast of a memref is the same memory, so its accesses count too.
func.func @f(%A: memref<3xi32> {llvm.noalias}, %B: memref<3xi32> {llvm.noalias}) {
  %same = memref.cast %A : memref<3xi32> to memref<?xi32>
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 3 {
    affine.store %zero, %A[%i] : memref<3xi32>
  }
  affine.for %i = 0 to 3 {
    %own = affine.load %A[%i] : memref<3xi32>
    %opposite = affine.load %same[2 - %i] : memref<?xi32>
    %gap = arith.subi %opposite, %own : i32
    affine.store %gap, %B[%i] : memref<3xi32>
  }
  return
}
// -----
// Dependences: Fusing an update in place
// --affine-loop-fusion
// If the first loop is kept, the trips that are copied from it must be safe to make twice.
func.func @f(%A: memref<4xi32> {llvm.noalias}, %B: memref<2xi32> {llvm.noalias}) {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 4 {
    %old = affine.load %A[%i] : memref<4xi32>
    %new = arith.addi %old, %one : i32
    affine.store %new, %A[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 2 {
    %x = affine.load %A[%i] : memref<4xi32>
    affine.store %x, %B[%i] : memref<2xi32>
  }
  return
}
// -----
// Dependences: Fusing with a loop that skips cells
// --affine-loop-fusion
// The first loop may be deleted only if the trips that are copied from it are all of its trips.
func.func @f(%A: memref<6xi32> {llvm.noalias}, %B: memref<2xi32> {llvm.noalias}) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 6 {
    affine.store %zero, %A[%i] : memref<6xi32>
  }
  affine.for %i = 0 to 2 {
    %x = affine.load %A[%i * 3] : memref<6xi32>
    %y = affine.load %A[%i * 3 + 1] : memref<6xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %B[%i] : memref<2xi32>
  }
  return
}
// -----
// Dependences: Fusing parallel loops
// --scf-parallel-loop-fusion
// An `affine.load` in the second loop is a read too, and the pass looks only at `memref.load`.
func.func @f(%A: memref<2xindex> {llvm.noalias}, %B: memref<2xindex> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    memref.store %i, %A[%i] : memref<2xindex>
  }
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %last = affine.load %A[1] : memref<2xindex>
    memref.store %last, %B[%i] : memref<2xindex>
  }
  return
}
// -----
// Dependences: Copying through a fast buffer
// --affine-data-copy-generate='generate-dma=false fast-mem-space=0'
// A buffer may be copied out whole only if all of it was written, or was first copied in.
// varies: the cell in the middle holds whatever was in the new buffer
func.func @f(%A: memref<3xindex>) {
  affine.for %i = 0 to 3 step 2 {
    affine.store %i, %A[%i] : memref<3xindex>
  }
  return
}
// -----
// Semi-affine maps: A multiple taken for zero
// --canonicalize
// `x - x mod s` leaves no remainder, but its quotient is not 0. See lesson 2.
func.func @f(%x: index, %s: index) -> index {
  %r = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) floordiv s1)>()[%x, %s]
  return %r : index
}
// -----
// Semi-affine maps: Quotients inside a sum
// --affine-simplify-structures
// Two divisions may swap only if one is the whole dividend of the other. See lesson 2.
func.func @f(%s: index) -> index {
  %r = affine.apply affine_map<()[s0] -> ((s0 ceildiv 3 + s0 ceildiv 4) ceildiv s0)>()[%s]
  return %r : index
}
// -----
// Semi-affine maps: Two terms under one key
// --affine-simplify-structures
// Terms that differ only in their operator must be kept apart. See lesson 3.
func.func @f(%x: index, %s: index) -> index {
  %r = affine.apply affine_map<(d0)[s0] -> (d0 * s0 + d0 mod s0 + d0)>(%x)[%s]
  return %r : index
}
// -----
// Semi-affine maps: A condition taken to hold
// --affine-simplify-structures
// A condition that cannot be flattened must be kept as it is.
func.func private @use(index)
func.func @f(%x: index, %s: index) {
  affine.if affine_set<()[s0, s1] : (s0 mod s1 == 0)>()[%x, %s] {
    func.call @use(%x) : (index) -> ()
  }
  return
}
