import pytest

import affine_lessons as al
from affine_lessons.lessons.raising import exercises, figures
from affine_lessons.lessons.raising.roles import EXAMPLES
from affine_lessons.lessons.raising.tasks import BACKWARDS


def test_raising_turns_counters_into_dims():
    assert "scf.for ✗%j = ✗%next to ▲%n" in figures.explore_roles().text
    assert "its operand `%i` is no symbol" in figures.explore_roles().text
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
        (exercises.by_hand, str(BACKWARDS)),
        (exercises.by_hand, by_hand_with("s0 + 1", "s0")),
        (exercises.by_hand, by_hand_with(" step 3", "")),
        (exercises.by_hand, by_hand_with("floordiv", "ceildiv")),
        (exercises.by_hand, by_hand_with("symbol(%n) - %i", "%n - symbol(%i)")),
        (exercises.remainder, "a mod 4"),
        (exercises.remainder, "a mod 4 - 4"),
        (exercises.remainder, "-(a mod 4)"),
        (exercises.remainder, "-((-d0) mod 4)"),
        (exercises.remainder, "a mod -4"),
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
    assert exercises.by_hand.check(al.raise_affine(BACKWARDS).program)


@pytest.mark.parametrize("bound", [20, 97, pytest.param(900, marks=pytest.mark.slow)])
def test_a_subscript_that_is_right_only_at_first_is_refused(bound):
    answer = by_hand_with("%i floordiv 3", f"(%i floordiv 3) mod {bound}")
    assert "not for" in repr(exercises.by_hand.check(answer))


def test_a_gap_in_a_comment_is_no_gap():
    assert exercises.by_hand.check(by_hand_with("return", "return // and so on ..."))


def chain_by(combine):
    twins = {"addi": al.Add, "subi": al.Sub, "muli": al.Mul, "divsi": al.FloorDiv, "remsi": al.Mod}

    def as_affine(name, recipes):
        if not isinstance(recipes[name], tuple):
            return recipes[name]
        op, left, right = recipes[name]
        return combine(twins[op[6:]], left, right, lambda name: as_affine(name, recipes), recipes)

    return as_affine


@pytest.mark.parametrize(
    ("exercise", "answer", "diagnosis"),
    [
        (exercises.naming_roles, roles_with("%b", "symbol"), "One operand is a dim"),
        (exercises.by_hand, by_hand_with("s0 + 1", "s0"), "With `n = 7`"),
        (exercises.chain, chain_by(lambda twin, a, b, _, __: twin(a, b)), "only a name"),
        (exercises.chain, chain_by(lambda twin, a, b, _, r: twin(r[a], r[b])), "For `%row`"),
        (exercises.chain, chain_by(lambda twin, a, b, f, _: twin(f(b), f(a))), "in order"),
        (exercises.broken_zoom, (0, 5), "not negative"),
        (exercises.broken_zoom, (6, 2), "divides exactly"),
        (exercises.broken_zoom, (3, -2), "0 to 11"),
        (exercises.sign_guard, "b > 0", "`divsi` gives -3 and `floordiv` -4"),
        (exercises.sign_guard, "a >= 0", "divisor is positive"),
        (exercises.sign_guard, "a >= 0 and b != 0", "`floordiv` is undefined"),
        (exercises.sign_guard, "a > 0 and b > 0", "turns down `a = 0`"),
        (exercises.sign_guard, "0 <= a < 5000 and b > 0", "turns down"),
        (exercises.sign_guard, "b > 0 and (a >= 0 or a == -91)", "`a = -91`"),
        (exercises.remainder, "-(a mod 4)", "mirror"),
        (exercises.remainder, "-(((-a) mod 1001) mod 4)", "not for every"),
        (exercises.mirror_test, lambda ub, step, total: total % step == 0, "No trip reads"),
        (exercises.mirror_test, lambda ub, step, total: False, "the trip at 9 reads"),
    ],
)
def test_the_misconception_is_named(exercise, answer, diagnosis):
    feedback = exercise.check(answer)
    assert feedback.status == "wrong" and diagnosis in repr(feedback)


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (exercises.naming_roles, roles_with("%c", "Dim")),
        (exercises.by_hand, by_hand_with("%i floordiv 3", "(%i - 1) floordiv 3")),
        (exercises.chain, chain_by(lambda twin, a, b, f, _: twin(*map(f, (a, b))))),
        (exercises.broken_zoom, [1, 0]),
        (exercises.sign_guard, "b >= 1, a > -1"),
        (exercises.sign_guard, "b > 0 and (a >= 0 or a % b == 0)"),
        (exercises.remainder, "(a + 3) % 4 - 3"),
    ],
)
def test_other_spellings_pass(exercise, answer):
    assert exercise.check(answer)


@pytest.mark.parametrize(
    ("exercise", "old", "new", "is_right"),
    [
        (exercises.one_lower, "(r + b)", "(b + r)", True),
        (exercises.one_lower, "(r + b)", "(-r)", False),
        (exercises.no_trip_lost, "step*(q - k) > 0", "k*step < q*step", True),
        (exercises.no_trip_lost, "by cancel", "by algebra", False),
        (exercises.rows_apart, "n*(k - i - 1) >= 0", "(i + 1)*n <= k*n", True),
        (exercises.rows_apart, "n*(k - i - 1) >= 0", "n*(k - i) >= 0", False),
    ],
)
def test_other_proofs(exercise, old, new, is_right):
    assert old in exercise.source
    assert bool(exercise.check(exercise.source.replace(old, new))) == is_right


def test_only_one_of_the_two_like_loops_shares_cells():
    assert figures.cells_touched(1).alt.startswith("0 trips")
    assert figures.cells_touched(2).alt.startswith("3 trips")


def test_the_picture_draws_the_subscript_that_it_is_given():
    assert "at i = [1, 2," in figures.explore_zoom(subscript=al.parse("i")).text


def test_recipes_lead_back_to_counters_and_arguments():
    recipes = figures.recipes(BACKWARDS)
    assert str(exercises.chain.model_answer()("%from", recipes)) == "n - i"
    assert (recipes["%i"], recipes["%n"]) == (*al.dims("i"), *al.symbols("n"))


def test_a_guard_may_allow_a_divisor_at_which_the_original_is_undefined():
    feedback = exercises.sign_guard.check("a >= 0 and b >= 0")
    assert feedback and "0 unsafe" in repr(feedback)


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("affine_map<()[s0] -> (s0 + 1)>()[%n]", "%n + 1", "needs a map"),
        ("floordiv", "divsi", "A subscript has no `divsi`"),
        ("step 3", "stop 3", "^"),
    ],
)
def test_slips_in_spelling_a_raised_loop_are_named(old, new, advice):
    feedback = exercises.by_hand.check(exercises.by_hand.model_answer().replace(old, new))
    assert not feedback and advice in repr(feedback)


def test_a_call_that_forgets_the_recipes_is_told_so():
    def as_affine(name, recipes):
        return as_affine(recipes[name][1])

    assert "takes a name and `recipes`" in repr(exercises.chain.check(as_affine))
