import affine_lessons as al
from affine_lessons.history.range_folding import fold_range
from support import mlir
from support.programs import constants, function, use

SCALED = function(
    f"""{constants(1)}
    scf.for %i = %c1 to %n step %c1 {{
      %j = arith.muli %i, %k : index
      {use("%j")}
    }}""",
    "%n: index, %k: index",
)


def test_the_model_does_what_the_real_pass_does(need):
    need("mlir-opt-22")
    real = mlir.opt(SCALED, "--scf-for-loop-range-folding")
    model = al.rewrite(SCALED, [fold_range]).program
    assert al.check(real, model).status == al.check(model, real).status == "proved"
    assert al.check(SCALED, model).status == "refuted"
