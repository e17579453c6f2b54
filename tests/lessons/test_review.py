import random
from itertools import pairwise, product
from types import SimpleNamespace

import pytest

import affine_lessons as al
from affine_lessons.course.workspace import notebooks
from affine_lessons.history.submissions import PATCHES
from affine_lessons.lessons.review import exercises, figures
from affine_lessons.lessons.review.workbench import EXAMPLES
from support.notebooks import code_cells, fresh_shell, read, run_cell

NOTEBOOK = notebooks()["practice/06_review_it_yourself.ipynb"]
(LIVE,) = [c for c in code_cells(read(NOTEBOOK)) if "needs-mlir-opt" in c.metadata.get("tags", ())]


@pytest.fixture(scope="module")
def lesson():
    """What the notebook's own cells define, unanswered and without MLIR."""
    with fresh_shell() as shell:
        for cell in code_cells(read(NOTEBOOK)):
            if cell.id != LIVE.id:
                run_cell(shell, cell)
        return SimpleNamespace(**shell.user_ns)


def test_the_fuzzer_breaks_both_models_and_not_our_simplifier(lesson):
    kinds = {name: {kind for _, kind in found} for name, found in lesson.found.items()}
    assert "crash" in kinds["lesson 2"]
    assert kinds["lesson 3"] == {"wrong value"}
    ours = lesson.fuzz(lambda expr: al.simplify(expr).program, lesson.trials, lesson.differ)
    assert not ours


def test_the_shrunk_failure_still_fails_and_flattening_alone_is_not_to_blame(lesson):
    small = lesson.trail[-1]
    assert small.size < lesson.messy.size / 2 + 1
    assert not al.check(small, lesson.model(small))
    assert al.check(small, al.flatten(small))


def test_each_round_marks_the_nodes_that_go(lesson):
    rounds = figures.watch_shrinking(lesson.trail)
    for done, (before, after) in enumerate(pairwise(lesson.trail)):
        assert f"The {before.size - after.size} marked" in rounds(done=done).text
    assert "Nothing smaller fails" in rounds(done=len(lesson.trail) - 1).text


def test_the_fuzzer_finds_and_shrinks_faults_in_real_mlir(lesson, need, monkeypatch, capsys):
    monkeypatch.setenv("MLIR_OPT", need("mlir-opt-22"))
    exec(LIVE.source, dict(vars(lesson)))
    printed = capsys.readouterr().out
    assert "crash: (s0 ceildiv s0 - s0) ceildiv s0" in printed
    assert f"wrong value: {lesson.suspect}" in printed


def test_without_mlir_the_live_cell_says_so(lesson, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("MLIR_OPT", raising=False)
    exec(LIVE.source, dict(vars(lesson)))
    assert capsys.readouterr().out.startswith("Skipped: mlir-opt was not found")


def variant(exercise, old, new):
    """The solution, with one change."""
    assert old in exercise.source
    names = {}
    exec(compile(exercise.source.replace(old, new), "an answer", "exec"), names)
    return names[exercise.name]


@pytest.mark.parametrize(
    "right",
    [
        "rng.randint(-4, 4)",
        "rng.choice([-3, -2, 2, 3, 4])",
        "rng.randint(-4, 4) if node is al.Mul else rng.randint(2, 4)",
    ],
)
def test_any_maker_of_negative_factors_finds_the_blind_spot(lesson, right):
    assert not lesson.failures
    grow, rng = variant(exercises.growing, "rng.randint(2, 4)", right), random.Random(0)
    failures = lesson.fuzz(lesson.by_newcomer, [grow(rng, 4) for _ in range(1000)], lesson.differ)
    assert len(failures) >= 3
    assert "* -" in str(lesson.shrunk(lesson.by_newcomer, *failures[0])[-1])


@pytest.mark.parametrize(
    ("exercise", "old", "new", "diagnosis"),
    [
        (exercises.growing, "[s0, s0, rng.randint(2, 4)]", "[s0, 2, 3, 4]", "✓"),
        (exercises.growing, "[s0, s0, rng.randint(2, 4)]", "[s0, 0, 2]", "positive number"),
        (exercises.growing, "[s0, s0, rng.randint(2, 4)]", "[s0]", "a number at times"),
        (exercises.growing, "[s0, s0, rng.randint(2, 4)]", "[d0]", "would not accept"),
        (exercises.growing, "1), grow(rng, depth - 1))", "1), s0)", "Grow both sides"),
        (exercises.growing, "depth - 1), rng", "depth), rng", "Pass `depth - 1`"),
        (exercises.fuzzing, "return failures", "return iter(failures)", "✓"),
        (exercises.fuzzing, "return failures", "return failures[:1]", "Go on after"),
        (exercises.fuzzing, "except Crash", "except KeyError", "stopped the whole run"),
        (exercises.fuzzing, "differ(expr, simplify(expr))", "expr != simplify(expr)", "d0 + 0"),
        (exercises.shrinking, "failing[0]", "min(failing, key=lambda e: e.size)", "✓"),
        (exercises.shrinking, "if not failing", "if not failing or trail[1:]", "too soon"),
        (exercises.shrinking, " if fails(option)", "", "no longer fails"),
        (exercises.shrinking, "return trail", "return trail[-1]", "return a list"),
    ],
)
def test_parts_of_the_fuzzer(exercise, old, new, diagnosis):
    feedback = exercise.check(variant(exercise, old, new))
    assert bool(feedback) == (diagnosis == "✓") and diagnosis in repr(feedback)


REVIEWS = {letter: getattr(exercises, f"patch_{letter.lower()}") for letter in PATCHES}


@pytest.mark.parametrize("attempt", ["approve", "let q, r = divide(7, 2)", "1. 1 > 0 by algebra"])
def test_a_bare_approval_reads_the_same_for_every_patch(attempt):
    (reply,) = {repr(review.check(attempt)) for review in REVIEWS.values()}
    assert "Not yet" in reply


@pytest.mark.parametrize(
    ("letter", "answer", "reply"),
    [
        ("A", f"{PATCHES['A'].statement}\n{exercises.patch_a.model_answer()}", "Approved"),
        ("A", exercises.patch_a.model_answer().replace("3*q + p", "p + q*3"), "Approved"),
        ("A", exercises.patch_a.model_answer().replace("3*q + p", "q + p"), "is false"),
        ("A", exercises.patch_c.model_answer(), "claim does not follow"),
        ("A", "claim x + x == 2*x\n1. x + x == 2*x by algebra", "something else"),
        ("A", {"x": -1}, "Both sides give 2"),
        ("A", 12, "Give a dict"),
        ("B", f"given a > 0, b > 0\n{PATCHES['B'].statement} by merge", "does not give"),
        ("B", {"a": -1, "b": -1, "x": 0}, "Rejected"),
        ("C", {"x": 7, "y": 1}, "each of: x"),
        ("D", {"x": 65533}, "Rejected"),
        ("D", {"x": -7}, "does not apply"),
        ("E", {"lb": 9, "ub": 7}, "Rejected"),
        ("E", {"lb": 4, "ub": 0}, "Both sides give []"),
    ],
)
def test_a_review_needs_its_evidence(letter, answer, reply):
    feedback = REVIEWS[letter].check(answer)
    assert bool(feedback) == (reply in ("Approved", "Rejected")) and reply in repr(feedback)


def test_the_claim_for_the_loop_fails_exactly_where_the_patch_does():
    for lb, ub in product(range(-6, 7), repeat=2):
        before, after = PATCHES["E"].at(lb=lb, ub=ub)
        assert (before == after) == eval(PATCHES["E"].claim.replace("mod", "%"))


@pytest.mark.parametrize(
    ("exercise", "old", "new", "is_right"),
    [
        (exercises.even_part, "(1 - r)", "(-r + 1)", True),
        (exercises.even_part, "(1 - r)", "(r + 1)", False),
        (exercises.peel_fits, "q + 1 > 0 ", "q > -1 ", True),
        (exercises.peel_fits, "tile*q >= 0", "tile*q > 0", False),
    ],
)
def test_other_proofs(exercise, old, new, is_right):
    assert old in exercise.source
    assert bool(exercise.check(exercise.source.replace(old, new))) == is_right


def test_nineteen_bits_are_the_first_that_are_enough():
    assert "first at 13110" in figures.explore_multiplier().text
    right = [
        n for n in range(12, 21) if "right for all" in figures.explore_multiplier(shift=n).text
    ]
    assert right == [19, 20]


def test_the_figures_of_the_faults():
    assert "16 negative pairs differ" in repr(figures.two_stages())
    assert "[-7, -6, -5, -3, -2, -1]" in repr(figures.peeled_work(lb=0))


def test_the_workbench_shows_the_verdict_the_diff_and_the_steps():
    text = figures.workbench().text
    assert text.startswith("proved") and "Step 1: fold-min" in text
    assert "-     %size = affine.min" in text


def test_the_workbench_uses_an_assumption():
    loop = EXAMPLES["a while loop"]
    assert "uplift-while declined" in figures.workbench(text=loop).text
    assume = "step > 0, no-overflow"
    raised = figures.workbench(text=loop, assume=assume, simplify=True, raise_affine=True)
    assert "+   affine.for" in raised.text


def test_an_assumption_may_name_a_value_that_a_pass_removes():
    assert (
        "Step 2"
        in figures.workbench(text=EXAMPLES["a tiled loop"], assume="size > 0", simplify=True).text
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"text": EXAMPLES["a mistake"]}, "IR:2:45: error: affine maps have no '/'"),
        ({"text": " \n"}, "Paste a program"),
        ({"assume": "stpe > 0"}, "there is no %stpe"),
        ({"assume": "step > 0, step < 0", "text": EXAMPLES["a tiled loop"]}, "contradict"),
        ({"text": "d0 mod 4 mod 2"}, "Skipped, since this is not a program"),
    ],
)
def test_the_workbench_explains_what_it_cannot_do(settings, message):
    assert message in figures.workbench.frame(**settings).text


@pytest.mark.parametrize(
    "right", ["b >= 1", "a + b > 0", "a > 0 or b > 0", "not (a < 0 and b < 0)"]
)
def test_right_conditions(right):
    assert exercises.condition.check(right)


@pytest.mark.parametrize(
    "wrong",
    [
        *("x >= 0", "a * b > 0", "a > 1", "a > 0, x >= 0", "a >", "c > 0", "a > 0, a != 5"),
        *("a > 0 and x != 77", "0 < a < 1000", "a > 0 or b == -40"),
    ],
)
def test_wrong_conditions(wrong):
    assert exercises.condition.check(wrong).status == "wrong"


def unguarded(before, after, point):
    return al.evaluate(before, **point) != al.evaluate(after, **point)


def if_undefined(answer):
    def oracle(before, after, point):
        try:
            return unguarded(before, after, point)
        except al.Undefined:
            return answer

    return oracle


@pytest.mark.parametrize("wrong", [unguarded, if_undefined(False), if_undefined(True)])
def test_wrong_oracles(wrong):
    assert exercises.oracle.check(wrong).status == "wrong"


def test_a_safe_shift_is_told_apart_from_one_that_is_too_small():
    assert "are safe" in repr(exercises.least_shift.check(lambda d, n: (d * n).bit_length()))
    assert "too small: some" in repr(exercises.least_shift.check(lambda d, n: 3))


def least_shift_on(inputs):
    def least_shift(d, limit):
        xs = inputs(limit)
        return next(k for k in range(99) if all(x * -(-(2**k) // d) >> k == x // d for x in xs))

    return least_shift


@pytest.mark.parametrize(
    "wrong",
    [
        least_shift_on(lambda limit: [limit - 1]),
        least_shift_on(lambda limit: range(min(limit, 1000))),
        lambda divisor, limit: (divisor * limit).bit_length(),
    ],
)
def test_wrong_shifts(wrong):
    assert exercises.least_shift.check(wrong).status == "wrong"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"input": "(d0 * 2) mod 4"}, "which is right"),
        ({"output": "d0 * -2"}, "another output"),
        ({"at": {"d0": 0}}, "both sides give 0"),
        ({"expected": -2, "actual": 2}, "your input gives 2"),
        ({"input": "((d0 + 2) * -2) mod 4"}, "shrink it"),
    ],
)
def test_wrong_reports(change, message):
    feedback = exercises.report.check(exercises.report.model_answer() | change)
    assert feedback.status == "wrong" and message in repr(feedback)


def test_a_review_may_cite_the_lesson_on_proofs():
    assert exercises.patch_a.check(f"1. {PATCHES['A'].claim} by middle_digit")
    assert not exercises.patch_b.check(f"1. {PATCHES['B'].claim} by divide_twice")


def test_a_maker_that_never_lowers_its_depth_is_told_to():
    def grow(rng, depth):
        return grow(rng, depth) + 1

    assert "Pass `depth - 1`" in repr(exercises.growing.check(grow))


def test_an_oracle_must_treat_the_sides_differently_and_catch_undefined():
    right = exercises.oracle.model_answer()
    alike = exercises.oracle.check(lambda a, b, at: right(a, b, at) or right(b, a, at))
    assert "two sides alike" in repr(alike)
    bare = exercises.oracle.check(lambda a, b, at: al.evaluate(a, **at) != al.evaluate(b, **at))
    assert "Catch it" in repr(bare)


def test_unrolling_loses_a_call_unless_the_bound_is_even():
    proof = """
    claim 0 <= i floordiv 2 < n floordiv 2
    let q, r = divide(i, 2)
    let p, s = divide(n, 2)
    1. 0 <= q < p    by round
    """
    assert al.verify(f"given 0 <= i < n{proof}").counterexample["n"] % 2 == 1
    assert al.verify(f"given 0 <= i < n, n mod 2 == 0{proof}")


def test_the_workbench_says_when_a_limit_stopped_a_pass():
    product = " * ".join(f"(s{2 * n} + s{2 * n + 1})" for n in range(10))
    assert al.simplify(product).limits
    assert "stopped short" in figures.workbench(text=product, simplify=True).text
