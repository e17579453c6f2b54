import pytest

import affine_lessons as al
from affine_lessons.lessons.raising import exercises, figures
from affine_lessons.lessons.raising.roles import EXAMPLES


def test_raising_turns_counters_into_dims():
    assert "scf.for ✗%j = ✗%next to ▲%n" in figures.explore_roles().text
    assert "%A[●%i, ●%j]" in figures.explore_roles(raised=True).text


@pytest.mark.parametrize(
    ("example", "culprit"),
    [
        ("a triangle", None),
        ("rows of a flat array", None),
        ("squares", "%square"),
        ("a lookup table", "%place"),
        ("a carried position", "%at"),
    ],
)
def test_what_each_example_leaves_behind(example, culprit):
    result = al.raise_affine(al.parse(EXAMPLES[example]))
    left = [op.name for op in result.program.walk() if op.name.startswith(("scf.", "memref."))]
    assert left == (["memref.store"] if culprit else [])
    assert all(culprit in refusal.reason for refusal in result.declined)
    shown = figures.explore_roles(text=EXAMPLES[example], raised=True).text
    assert ("Nothing was declined" in shown) == (culprit is None)


def test_one_name_can_have_two_roles():
    program = al.parse("""
        func.func @twice(%n: index) {
          affine.for %i = 0 to %n { }
          scf.for %i = %n to %n step %n { }
          return
        }""")
    shown = figures.roles(program).text
    assert "affine.for ●%i" in shown and "scf.for ✗%i" in shown


@pytest.mark.parametrize("text", ["d0 + 1", "func.func @f( {"])
def test_text_that_is_no_program_gets_a_message(text):
    assert "This input does not work" in figures.explore_roles.frame(text=text).text


def test_the_zoom_goes_wrong_left_of_the_centre():
    assert "the same cells" in figures.explore_zoom(centre=0).text
    assert "at i = [1, 3, 5]" in figures.explore_zoom(centre=6).text


@pytest.mark.parametrize(
    ("di", "dj", "step", "across", "within"),
    [(-1, 1, 1, 16, 0), (0, -1, 1, 0, 20), (0, 1, 2, 0, 0), (2, 0, 1, 15, 0)],
)
def test_the_arrows_stand_beside_the_verdicts(di, dj, step, across, within):
    shown = " ".join(figures.explore_dependences(di=di, dj=dj, step=step).text.split())
    assert f"{across} join different rows and {within} stay" in shown
    assert f"`%i` {'carries' if across else 'parallel'}" in shown
    assert f"`%j` {'carries' if within else 'parallel'}" in shown


def test_trips_stand_for_counters():
    assert "0 to 3 stand for the counters [2, 5, 8, 11]" in figures.trip_numbers(2, 13, 3).alt


def roles_with(name, role):
    return exercises.naming_roles.model_answer() | {name: role}


def by_hand_with(old, new):
    solution = exercises.by_hand.model_answer()
    assert old in solution
    return solution.replace(old, new)


def mirror_within(least, most):
    return lambda ub, step, total: total % step == 0 and least <= total // step <= most(ub, step)


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (exercises.naming_roles, roles_with("%b", "dim")),
        (exercises.naming_roles, roles_with("%d", "symbol")),
        (exercises.naming_roles, roles_with("%first", "neither")),
        (exercises.naming_roles, roles_with("%a", "constant")),
        (exercises.naming_roles, {"%a": "symbol"}),
        (exercises.by_hand, str(exercises.BACKWARDS)),
        (exercises.by_hand, by_hand_with("s0 + 1", "s0")),
        (exercises.by_hand, by_hand_with(" step 3", "")),
        (exercises.by_hand, by_hand_with("floordiv", "ceildiv")),
        (exercises.by_hand, by_hand_with("symbol(%n) - %i", "%n - symbol(%i)")),
        (exercises.remainder, "a mod 4"),
        (exercises.remainder, "a mod 4 - 4"),
        (exercises.remainder, "-(a mod 4)"),
        (exercises.remainder, "-((-d0) mod 4)"),
        (exercises.remainder, "a mod -4"),
        (exercises.swapping, lambda di, dj: True),
        (exercises.swapping, lambda di, dj: di == 0 or dj == 0),
        (exercises.swapping, lambda di, dj: di * dj > 0),
        (exercises.swapping, lambda di, dj: not di < 0 < dj),
        (exercises.mirror_test, lambda ub, step, total: total % step == 0),
        (exercises.mirror_test, lambda ub, step, total: 0 < total < 2 * ub),
        (exercises.mirror_test, mirror_within(0, lambda ub, step: 2 * -(-ub // step) - 2)),
        (exercises.mirror_test, mirror_within(1, lambda ub, step: 2 * (ub // step) - 3)),
    ],
)
def test_plausible_mistakes_are_caught(exercise, answer):
    assert exercise.check(answer).status == "wrong"


def test_other_right_answers_pass():
    assert exercises.remainder.check("a - (a ceildiv 4) * 4")
    assert exercises.by_hand.check(al.raise_affine(exercises.BACKWARDS).program)
