// further down
func.func @f(%x: index, %y: index) -> i32 {
  cf.br ^def
^use:
  %r = scf.index_switch %b -> i32
  case 0 {
    %one = arith.constant 1 : i32
    scf.yield %one : i32
  }
  default {
    %two = arith.constant 2 : i32
    scf.yield %two : i32
  }
  return %r : i32
^def:
  %a = arith.addi %x, %x : index
  %b = arith.addi %y, %y : index
  cf.br ^use
}
