// negative upper_bound
func.func @f() -> index {
  %t = gpu.thread_id x upper_bound -1
  return %t : index
}
