import copy
import sys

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


@pytest.mark.parametrize("blank", [guide.tile_count, only_dots, half_filled, (1, ...), {"a": ...}])
def test_a_blank_is_unanswered_and_false(blank):
    feedback = counting.check(blank)
    assert feedback.status == "unanswered" and not feedback


def test_a_blank_is_noticed_when_the_judge_calls_it_directly():
    exercise = Exercise("f", judge=lambda f: f(), hints=[], solution="")
    assert exercise.check(lambda: ...).status == "unanswered"


def test_a_wrong_answer_gets_the_smallest_failing_input_and_both_values():
    *_, headers, _, row = repr(counting.check(lambda ub, tile: max(0, ub // tile))).splitlines()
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


def test_a_slow_loop_is_stopped_by_the_clock(monkeypatch):
    monkeypatch.setattr(guard, "MOST_SECONDS", -1)
    assert "did not finish" in repr(counting.check(lambda ub, tile: 0))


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


def test_only_the_book_carries_the_hints_and_the_solution(set_medium):
    set_medium("stored")
    assert "A part of a tile" not in str(counting.check(...)._repr_mimebundle_())
    set_medium("book")
    html = counting.check(...)._repr_mimebundle_()["text/html"]
    assert html.count("<details>") == 3 and "A part of a tile" in html
