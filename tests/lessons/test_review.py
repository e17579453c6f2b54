import random
from types import SimpleNamespace

import nbformat
import pytest

import affine_lessons as al
from affine_lessons.course.workspace import lessons
from affine_lessons.history.submissions import PATCHES, newcomer
from affine_lessons.lessons.review import exercises, figures
from affine_lessons.lessons.review.workbench import EXAMPLES


def code_cells():
    (path,) = [each for each in lessons() if each.name.startswith("06_")]
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def is_live(cell):
    return "nbval-ignore-output" in cell.metadata.get("tags", ())


@pytest.fixture(scope="module")
def lesson():
    """What the notebook's own cells define, run as if MLIR were not installed."""
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("affine_lessons.checker.mlir.find_mlir_opt", lambda: None)
        for cell in code_cells():
            exec(cell.source, names)
    return SimpleNamespace(**names)


def test_the_fuzzer_breaks_both_models_and_not_our_simplifier(lesson):
    kinds = {name: {kind for _, kind in found} for name, found in lesson.found.items()}
    assert "crash" in kinds["lesson 2"]
    assert kinds["lesson 3"] == {"wrong value"}
    assert not kinds["al.simplify"]


def test_shrunk_failures_still_fail_and_flattening_alone_is_not_to_blame(lesson):
    assert len(lesson.trails) == 6
    for trail in lesson.trails:
        assert trail[-1].size < trail[0].size
        assert not al.check(trail[-1], lesson.model(trail[-1]))
        assert al.check(trail[-1], al.flatten(trail[-1]))


def test_the_fuzzer_finds_and_shrinks_faults_in_real_mlir(lesson, need, monkeypatch):
    monkeypatch.setenv("MLIR_OPT", need("mlir-opt-22"))
    shrunk = lesson.hunt(lesson.canonicalize, lesson.trials)
    assert shrunk == {"crash": lesson.crasher, "wrong value": lesson.suspect}
    assert not set(lesson.trials) >= set(shrunk.values()), "nothing had to be shrunk"
    assert al.mlir_opt(shrunk["crash"], "--canonicalize").status == "crashed"
    wrong = shrunk["wrong value"]
    assert not al.check(wrong, al.mlir_opt(wrong, "--canonicalize"))


def test_without_mlir_the_live_cell_says_so(lesson, monkeypatch, capsys):
    monkeypatch.setattr("affine_lessons.checker.mlir.find_mlir_opt", lambda: None)
    (cell,) = filter(is_live, code_cells())
    exec(cell.source, dict(vars(lesson)))
    assert capsys.readouterr().out.startswith("Skipped: mlir-opt was not found")


def test_the_blind_spot_needs_a_better_generator(lesson):
    assert not list(lesson.faults(newcomer, lesson.trials))
    rng = random.Random(0)
    wider = [lesson.grow(rng, 2) * rng.randint(-4, 4) % rng.randint(2, 4) for _ in range(50)]
    assert lesson.hunt(newcomer, wider)["wrong value"].size == exercises.SMALLEST_FAULT


def test_the_period_widget():
    assert "1 is not a period" in figures.explore_period().text
    assert "The gain is 1 for every `x`" in figures.explore_period(period=2).text
    assert "flat here" in figures.explore_period(text="(x + 50) floordiv 100").text
    assert "only variable is x" in figures.explore_period.frame(text="y mod 2").text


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
    assert text.startswith("tested") and "Step 1: fold-min" in text
    assert "+     func.call @work(%number, %step)" in text


def test_the_workbench_uses_an_assumption():
    loop = EXAMPLES["a while loop"]
    assert "uplift-while declined" in figures.workbench(text=loop).text
    raised = figures.workbench(text=loop, assume="step > 0", simplify=True, raise_affine=True)
    assert "+   affine.for" in raised.text


def test_an_assumption_may_name_a_value_that_a_pass_removes():
    assert "Step 2" in figures.workbench(assume="size > 0", simplify=True).text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"text": EXAMPLES["a mistake"]}, "IR:2:45: error: affine maps have no '/'"),
        ({"text": " \n"}, "Paste a program"),
        ({"assume": "stpe > 0"}, "there is no %stpe"),
        ({"assume": "step > 0, step < 0"}, "contradict"),
        ({"text": "d0 mod 4 mod 2"}, "Skipped, since this is not a program"),
    ],
)
def test_the_workbench_explains_what_it_cannot_do(settings, message):
    assert message in figures.workbench.frame(**settings).text


@pytest.mark.parametrize(
    ("letter", "verdict", "message"),
    [
        ("A", ("approve", 4), "not a period"),
        ("A", ("approve", 0), "positive whole number"),
        ("A", "approve", "Write"),
        ("B", ("approve", 1), "let a fault in"),
        ("B", ("reject", {"x": 1, "a": 0, "b": 1}), "original is undefined"),
        ("B", ("reject", {"x": 1}), "x, a, b"),
        ("C", ("reject", {"x": -1}), "Both sides give -1"),
        ("D", ("approve", 7), "let a fault in"),
        ("D", ("reject", {"x": -7}), "does not apply there"),
        ("E", ("reject", {"lb": 4, "ub": 0}), "Both sides give []"),
        ("E", None, "Not reviewed yet"),
    ],
)
def test_a_verdict_needs_the_right_evidence(letter, verdict, message):
    feedback = exercises.verdicts.check(exercises.verdicts.model_answer() | {letter: verdict})
    assert feedback.status == "wrong" and message in repr(feedback)
    assert "4 of 5 settled" in repr(feedback)


def test_other_evidence_is_accepted():
    other = {"A": ("approve", 48), "C": ("approve", 30), "E": ("reject", {"lb": 9, "ub": 7})}
    assert exercises.verdicts.check(exercises.verdicts.model_answer() | other)
    assert exercises.verdicts.check(dict.fromkeys(PATCHES)).status == "unanswered"
    assert exercises.condition.check("b >= 1") and exercises.condition.check("a + b > 0")


@pytest.mark.parametrize("wrong", ["", "x >= 0", "a * b > 0", "a > 1", "a > 0, x >= 0", "a >"])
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
