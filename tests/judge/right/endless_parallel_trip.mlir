// cannot tell: The original may make the other trip first.
func.func private @use(index)
func.func @f(%a:i1){%c0=arith.constant 0:index
%c1=arith.constant 1:index
%c2=arith.constant 2:index
%c4=arith.constant 4:index
scf.parallel (%i)=(%c0) to (%c2) step (%c1){
%z=arith.cmpi eq,%i,%c0:index
%go=arith.andi %z,%a:i1
scf.while:()->(){scf.condition(%go)} do {scf.yield}
func.call @use(%i):(index)->()
}
return}
// -----
func.func private @use(index)
func.func @f(%a:i1){%c0=arith.constant 0:index
%c1=arith.constant 1:index
%c2=arith.constant 2:index
%c4=arith.constant 4:index
scf.for %j=%c0 to %c2 step %c1{
%i=arith.subi %c1,%j:index
%z=arith.cmpi eq,%i,%c0:index
%go=arith.andi %z,%a:i1
scf.while:()->(){scf.condition(%go)} do {scf.yield}
func.call @use(%i):(index)->()
}
return}
