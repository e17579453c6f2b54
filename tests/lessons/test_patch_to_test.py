import random
import subprocess

import pytest

import affine_lessons as al
from affine_lessons.lessons.patch_to_test import exercises, figures
from affine_lessons.lessons.patch_to_test.file_check import KINDS, file_check
from affine_lessons.lessons.patch_to_test.pattern import MENDED, SECOND, SUBMITTED, run_pattern
from affine_lessons.lessons.patch_to_test.writing import FOLDS
from support.tools import need

FILLS = "size > 0 and block > 0 and block % size == 0"
CHECKS = exercises.strong_test.model_answer()
REGRESSION = exercises.regression.model_answer()
NEGATIVE = REGRESSION[REGRESSION.index("\nfunc.func") :]
COMMENT = exercises.commenting.model_answer()


def point(x, size, offset, block):
    return {"x": x, "size": size, "offset": offset, "block": block}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("sides", {"after": "x // (block // size)", "before": "(offset + size*x) // block"}),
        ("extracting", "not (size <= 0 || block <= 0 || block % size != 0), size > offset"),
        ("extracting", "size >= 1, block >= size, size divides block, offset <= size - 1"),
        ("breaking", point(0, 1, -7, 1)),
        ("mending", f"{FILLS} && offset >= 0 && offset < size"),
        ("mending", "block > 0, block mod size == 0, offset floordiv size == 0"),
        ("strong_test", CHECKS.replace("CHECK: %", "CHECK-NEXT:   %").replace(".*", "[a-z0-9]+")),
        ("strong_test", CHECKS.replace("CHECK: %", "CHECK-DAG: %") + "// COM: CHECK: addi"),
        ("commenting", COMMENT.replace(", but the rewrite gives", ", not")),
        ("commenting", COMMENT.replace("gives 0", "gives 0 instead of 1, for 16 bytes")),
        ("regression", f"// CHECK: arith.muli{NEGATIVE}"),
        ("regression", f"// CHECK-NOT: floordivsi\n// CHECK: constant -1 :{NEGATIVE}"),
        ("commenting", "At x=1, `(2*x + 7) // 8`: "
            "it should be `1` and I get `0`. Try `0 <= offset < size`?"),
        ("commenting", "Hmm... `(x*size + offset) floordiv block` is off: `(x*4 + 5) floordiv 16` "
            "at `x = 3` should give 1, but `x floordiv 4` gives 0. Use `*offset < *size`?"),
        ("patch_1", "let p, s = divide(x, n)\n(-1 - x) mod n == n - 1 - s by quotient"),
        ("patch_4", "(x*a) ceildiv b == (x*a + b - 1) floordiv b by round_by_adding\n"
            + exercises.patch_4.model_answer()),
        ("patch_2", {"a": -1, "b": 4, "x": 2}),
        ("patch_3", {"n": 10, "stride": 4, "i": 1, "k": 6}),
        ("patch_5", {"n": 9, "workers": 8, "w": 6}),
        ("patch_6", "given n >= 1, i < k\nclaim i + i floordiv n != k + k floordiv n\n"
            "let q, r = divide(i, n)\nlet p, s = divide(k, n)\nn*q < n*(p + 1)\nq <= p by cancel"),
    ],
)  # fmt: skip
def test_right_answers_in_other_spellings(name, answer):
    feedback = getattr(exercises, name).check(answer)
    assert feedback, feedback


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("sides", {"before": "x*size + offset floordiv block", "after": "x"}, "reads as"),
        ("sides", {"before": "(x*size + offset) // block", "after": "x // block // size"}, "after"),
        ("sides", {"before": "(x*size + offset) / block", "after": "x"}, "Write `floordiv`"),
        ("sides", {"before": "(x*size + offset) // block", "after": "x // count"}, "Use only"),
        ("sides", {"before": "(x*size + offset) // block", "after": "x*size // block"}, "after"),
        ("extracting", MENDED, "Write what the code does"),
        ("extracting", FILLS, "the C++ declines"),
        ("extracting", "size <= 0 or offset >= size", "when it does not fire"),
        ("breaking", point(3, 4, 4, 16), "declines"),
        ("breaking", point(1, 4, -1, 16), "both sides give 0"),
        ("breaking", point(1, 4, -1, 16), "Another `x`"),
        ("breaking", point(-1, 4, 1, 16), "other constants"),
        ("breaking", point(0, 4, -1, 18), "do not fill"),
        ("breaking", point(0, 4, 4, 16), "too far away"),
        ("mending", "0 <= offset < size", "keep its tests"),
        ("strong_test", CHECKS.replace("CHECK: return", "CHECK return"), "colon"),
        ("strong_test", CHECKS.replace("// ", ""), "Put `//`"),
        ("strong_test", CHECKS.replace("%[[X]]", "%X"), "write `%[[X]]`"),
        ("strong_test", CHECKS.replace("%[[X]]", "%[X]"), "write `%[[X]]`"),
        ("strong_test", CHECKS.replace("2 : index", "2"), "1 of the 6"),
        ("patch_2", {"x": 1, "a": -6, "b": 4, "count": -1}, "no other name"),
        ("patch_2", {"x": 1, "a": 6, "b": 4}, "one of its `if`s"),
        ("patch_2", "let q, r = divide(x*a, b)", "claim (x*a) floordiv b == x*count"),
        ("patch_3", {"n": 6, "stride": 2, "i": 0, "k": 3}, "needs `n mod stride != 0`"),
        ("patch_3", {"n": 6, "stride": 0, "i": 0, "k": 3}, "does not apply"),
        ("patch_4", "let c = x ceildiv count", "b == a*count"),
        ("mending", SUBMITTED, "offset = -1"),
        ("mending", SECOND, "offset = 4"),
        ("mending", "offset >= 0", "lets in"),
        ("mending", "size > 0, block % size == 0, 0 <= offset < size", "block = -16"),
        ("mending", f"{FILLS} and 0 < offset < size", "gives up"),
        ("mending", f"({MENDED}) or ({FILLS} and offset == -1000)", "not proved"),
        ("strong_test", "// CHECK: arith.floordivsi", "never fires"),
        ("strong_test", "// CHECK-NOT: addi", "keeps the old divisor"),
        ("strong_test", CHECKS.replace("2 : index", "2"), "block + size"),
        ("strong_test", CHECKS.replace("%[[X]]", "%{{.*}}"), "not `x`"),
        ("strong_test", CHECKS.replace("arith.floordivsi", "{{.*}}"), "towards zero"),
        ("strong_test", "// CHECK: arith.floordivsi %arg0, %c2 :", "other names"),
        ("strong_test", "// CHECK: arith.constant 4", "should pass"),
        ("strong_test", "// CHECK arith.constant 2", "colon"),
        ("strong_test", "// CHECK-COUNT-2: arith.constant", "knows only"),
        ("strong_test", "// CHECK: %[[TWO:.*] = arith.constant", "in full"),
        ("regression", f"// CHECK: arith.floordivsi{NEGATIVE}", "also passes"),
        ("regression", CHECKS + FOLDS, "both print this"),
        ("regression", f"// CHECK-NOT: addi{NEGATIVE}", "should pass"),
        ("regression", REGRESSION.replace("%start, %offset", "%start, %of"), "%of"),
        ("commenting", "This is wrong.", "Give an expression"),
        ("commenting", COMMENT.replace("+ 4", "- 1"), "declines"),
        ("commenting", COMMENT.replace("x = 3", "x = 2"), "both forms"),
        ("commenting", COMMENT.replace("at `x = 3`", ""), "at which input"),
        ("commenting", COMMENT.replace("give 1", "give 0"), "original"),
        ("commenting", COMMENT.replace("gives 0", "differs"), "what the rewrite gives"),
        ("commenting", COMMENT.replace("gives 0", "gives 7, in block 0"), "what the rewrite"),
        ("commenting", COMMENT.replace("gives 0", "gives 1, not 0"), "what the rewrite"),
        ("commenting", COMMENT.replace("gives 0", "gives 0.5"), "what the rewrite"),
        ("commenting", f"{COMMENT} Or rather, it should give 2.", "original"),
        ("commenting", COMMENT.replace("`offset < size`", "more"), "a way out"),
        ("commenting", COMMENT.replace("< size", "<= size"), "lets in"),
        ("patch_1", {"x": -5, "n": 3}, "All is well"),
        ("patch_1", {"x": 1, "n": 0}, "does not apply"),
        ("patch_2", {"x": 1, "a": 3, "b": 2}, "does not apply"),
        ("patch_2", "let q, r = divide(x*a, b)\nq == x*count by quotient", "does not prove"),
        ("patch_3", {"n": 6, "stride": 4, "i": 3, "k": 3}, "does not apply"),
        ("patch_4", {"x": 1, "a": 4, "b": 6}, "does not apply"),
        ("patch_4", {"x": 1}, "a, b, x"),
        ("patch_5", "claim w == w\nw == w by algebra", "does not follow"),
        ("patch_5", "GIVEN n == workers\nn ceildiv workers == 1 by quotient\n"
            "min(1, n - w) == 1 by min", "not"),
    ],
)  # fmt: skip
def test_wrong_answers_are_diagnosed(name, answer, said):
    feedback = getattr(exercises, name).check(answer)
    assert feedback.status == "wrong" and said in repr(feedback)


def test_a_second_capture_is_pointed_out():
    assert "twice" not in repr(exercises.strong_test.check(CHECKS))
    assert "`TWO` twice" in repr(exercises.strong_test.check(CHECKS.replace("TWO]]", "TWO:.*]]")))


def test_a_bare_approval_does_not_tell_right_patches_from_wrong():
    reviews = [getattr(exercises, f"patch_{number}") for number in range(1, 7)]
    assert len({repr(each.check("approve")) for each in reviews}) == 1


def test_the_picture_shows_the_fault_only_where_the_pattern_fires():
    assert "differ at 0 of" in figures.explore_guard().text
    assert "differ at 5 of" in figures.explore_guard(offset=-1).text
    assert "declines" in figures.explore_guard(offset=4).text


def test_the_second_revision_passes_both_tests():
    assert file_check(CHECKS, run_pattern(FOLDS, SECOND))
    assert file_check(REGRESSION, run_pattern(REGRESSION, SECOND))


@pytest.mark.parametrize(
    ("test", "guard", "status"),
    [
        (FOLDS, MENDED, "proved"),
        (NEGATIVE, MENDED, "proved"),
        (NEGATIVE, SUBMITTED, "refuted"),
    ],
)
def test_the_model_prints_as_mlir_does(test, guard, status):
    output = run_pattern(test, guard)
    assert al.check(test, output, assume="no-overflow").status == status
    need("mlir-opt-22")
    assert al.mlir_opt(output).output.strip() == output


OUTPUT = run_pattern(FOLDS + NEGATIVE, MENDED)


def verdicts(test, folder):
    """Does the test pass: under the model, and under the real FileCheck?"""
    (folder / "test.mlir").write_text(test)
    command = [need("FileCheck-22", "FileCheck"), folder / "test.mlir"]
    real = subprocess.run(command, input=OUTPUT, text=True, capture_output=True).returncode == 0
    try:
        return bool(file_check(test, OUTPUT)), real
    except al.Error:
        return False, real


@pytest.mark.parametrize(
    ("test", "passes"),
    [
        ("COM: CHECK: func.func", False),
        ("RUN: true # CHECK: func.func", False),
        ("CHECK: func.func\nCOM: CHECK: absent", True),
        ("CHECK: module{{[^@]*}}@folds", False),
        ("CHECK: @{{fo|folds}}\nCHECK-SAME: lds", False),
        ("CHECK: func{{}}", False),
        ("CHECK: {{(?:func)}}", False),
        ("CHECK: {{func|}}", False),
        ("CHECK: {{f++}}", False),
        ("CHECK: {{f{1}}}", False),
        ("CHECK: func.func\N{NO-BREAK SPACE}", False),
        ("CHECK: func.func\nCHECK{LITERAL}: absent", False),
        ("CHECK: @folds\nCHECK-NOT: {{^}}(", False),
        ("CHECK-DAG: return\nCHECK-DAG: @folds\nCHECK: @negative", True),
        ("CHECK-DAG: @folds\nCHECK-DAG: @folds", False),
        ("CHECK-DAG: return\nCHECK-NOT: absent\nCHECK-DAG: @folds", False),
    ],
)
def test_the_model_of_filecheck_in_its_corners(test, passes, tmp_path):
    assert verdicts(test, tmp_path) == (passes, passes)


def test_the_model_of_filecheck_agrees_with_the_real_one(tmp_path):
    texts = [
        *("func.func @folds", "@negative", "(%[[X:.*]]: index)", "%[[X:.*]] = arith.constant 2"),
        *("floordivsi %[[X]],", "floordivsi {{.*}}, %[[X]]  : index", "%[[X:[0-9]+]] = arith"),
        *("return %[[X]]", "muli", "constant", "index", "}", "{{^ *}}}", "%[[Y:.]] {{.*}}[[Y]]"),
    ]  # fmt: skip
    chance, passed = random.Random(0), 0
    for _ in range(150):
        kinds = chance.choices(KINDS, [6, 2, 1, 1, 2, 4], k=chance.randint(1, 4))
        test = "".join(f"// {kind}: {chance.choice(texts)}\n" for kind in kinds)
        ours, real = verdicts(test, tmp_path)
        assert ours == real, test
        passed += real
    assert 15 < passed < 135
