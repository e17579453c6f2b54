import copy
import sys
import time
from contextlib import suppress

import pytest

from affine_lessons.course import Exercise, Wrong, compare, guard
from support.guide import guide

counting = guide.counting


def only_dots(ub, tile): ...


def half_filled(ub, tile):
    whole = ...
    return whole + 1


def spins(ub, tile):
    while True:
        try:
            ub += 1
        except Exception:
            continue


def spins_on_one_line(ub, tile):
    while True: pass  # fmt: skip  # noqa: E701


def recurses(ub, tile):
    return recurses(ub, tile)


@pytest.mark.parametrize(
    "blank", [lambda ub, tile: ..., only_dots, half_filled, (1, ...), {"a": ...}]
)
def test_a_blank_is_unanswered_and_false(blank):
    feedback = counting.check(blank)
    assert feedback.status == "unanswered" and not feedback


def test_a_blank_is_noticed_when_the_judge_calls_it_directly():
    exercise = Exercise("f", judge=lambda f: f(), hints=[], solution="")
    assert exercise.check(lambda: ...).status == "unanswered"


def test_a_wrong_answer_gets_the_smallest_failing_input_and_both_values():
    *_, headers, _, row, _picture = repr(
        counting.check(lambda ub, tile: max(0, ub // tile))
    ).splitlines()
    assert headers == "ub  tile  yours gives  should give"
    assert row.split() == ["1", "2", "0", "1"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (spins, "At ub = 0, tile = 1, your code did not finish"),
        (spins_on_one_line, "did not finish"),
        (recurses, "calls itself without end"),
        (lambda ub, tile: tile // ub, "raised ZeroDivisionError"),
        (lambda ub: 0, "raised TypeError"),
        (lambda ub, tile: sys.exit(), "raised SystemExit"),
        (lambda ub, tile: 1 if ub > 0 else None, "None"),
        (3, "should be a function of ub, tile"),
    ],
)
def test_a_failing_answer_gets_a_message_and_leaves_no_trace_function(answer, message):
    tracing = sys.gettrace()
    feedback = counting.check(answer)
    assert feedback.status == "wrong" and message in repr(feedback)
    assert sys.gettrace() is tracing


def test_waiting_is_free_but_slow_steps_are_not(monkeypatch):
    monkeypatch.setattr(guard, "MOST_CPU_SECONDS", 0.05)
    exercise = Exercise("f", judge=lambda f: f() and "", hints=[], solution="")
    assert exercise.check(lambda: [time.sleep(0.001) for _ in range(200)])
    slow = exercise.check(lambda: [sum(range(10**5)) for _ in range(10**5)])
    assert "did not finish" in repr(slow)


@pytest.mark.parametrize("walk", [max, sum, list, lambda r: max(r[1:]), lambda r: min(reversed(r))])
def test_a_walk_inside_a_builtin_is_stopped(walk, monkeypatch):
    monkeypatch.setattr(guard, "MOST_STEPS", 100_000)
    assert "too slow" in repr(counting.check(lambda ub, tile: walk(range(10**15))))
    assert "range" not in globals()


def test_a_long_range_is_fine_unless_it_is_walked():
    def facts():
        far = range(1, 10**15, 3)
        first = next(iter(far))
        return first, far[-1], len(far), 7 in far, far.step, far[:2], isinstance(far, range)

    with guard.watched():
        watched = facts()
    assert watched == facts()


def test_a_flood_of_prints_is_cut_short(capsys):
    feedback = counting.check(lambda ub, tile: print("x" * 99) or len(range(0, ub, tile)))
    assert feedback and 99 < repr(feedback).count("x") < 500 and not capsys.readouterr().out


def test_a_misconception_is_named_only_when_it_fits_and_the_answer_is_drawn():
    guide.test_rounding_down_is_named()
    feedback = counting.check(lambda ub, tile: 1)
    assert "full tiles" not in repr(feedback) and "<svg" in feedback.view.html


def test_ours_stands_in_until_the_readers_is_right(capsys):
    def mine(ub, tile):
        return len(range(0, ub, tile))

    counting.check(mine)
    assert counting.use() is mine and "your `tile_count`" in capsys.readouterr().out
    counting.check(lambda ub, tile: 0)
    assert counting.use()(10, 4) == 3 and "stands in" in capsys.readouterr().out


def test_compare_heeds_where_and_same():
    assert "3 inputs" in compare(abs, int, n=range(-2, 3), where=lambda n: n >= 0)
    assert "5 inputs" in compare(abs, int, n=range(-2, 3), same=lambda a, b: a * a == b * b)
    with pytest.raises(Wrong):
        compare(abs, int, n=range(-2, 3))
    with pytest.raises(ValueError, match="no input"):
        compare(abs, int, n=[])


def test_hints_come_one_at_a_time():
    exercise = copy.copy(counting)
    first, second, third = (exercise.hint().text for _ in range(3))
    assert "Hint 1" in first and "Hint 2" not in first
    assert "Hint 2" in second and third == second
    assert "def tile_count" in exercise.solution().text


@pytest.mark.parametrize("medium", ["live", "stored", "book"])
def test_each_hint_is_folded_inside_the_one_before(set_medium, medium):
    set_medium(medium)
    bundle = counting.check(...)._repr_mimebundle_()
    opened = bundle["text/html"].split("</details>")[0].split("<details>")
    assert "A part of a tile" in opened[1] and "negative" in opened[2] and "Solution" in opened[3]
    assert "A part of a tile" not in opened[0] + bundle["text/plain"]


@pytest.mark.parametrize("first", [spins_on_one_line, only_dots])
def test_an_answer_is_still_watched_after_it_has_been_stopped(first, monkeypatch):
    def judge(answer):
        with suppress(guard.Endless, guard.Unanswered):
            first(0, 1)
        answer(0, 1)

    monkeypatch.setattr(guard, "MOST_STEPS", 1000)
    assert "did not finish" in repr(Exercise("f", judge=judge, hints=[], solution="").check(spins))
    assert sys.getprofile() is None
