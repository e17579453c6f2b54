// cannot tell: The callee writes to its own copy.
func.func private @h(%q: !llvm.ptr {llvm.byval = i32}) {
  %c = arith.constant 7 : i32
  llvm.store %c, %q : i32, !llvm.ptr
  return
}
func.func @f(%p: !llvm.ptr) -> i32 {
  call @h(%p) : (!llvm.ptr) -> ()
  %v = llvm.load %p : !llvm.ptr -> i32
  return %v : i32
}
// -----
func.func @f(%p: !llvm.ptr) -> i32 {
  %c = arith.constant 7 : i32
  llvm.store %c, %p : i32, !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i32
  return %v : i32
}
