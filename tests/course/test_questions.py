import pytest
from nbformat import v4

from affine_lessons.course import Question, Right
from affine_lessons.course.status import status_of
from support.guide import guide
from support.notebooks import fresh_shell, run_cell


@pytest.mark.parametrize("answer", ["b", "B", "(b)", " the last two "])
def test_the_right_option_in_any_spelling(answer):
    assert guide.missing.check(answer)


def test_a_wrong_answer_gets_its_own_diagnosis_and_no_other():
    feedback = guide.missing.check("c")
    assert not feedback and "rounds down" in feedback.view.html
    assert "0 to 7" not in feedback.view.html and "start is covered" not in feedback.view.html
    assert "part of a tile" in repr(guide.eleven.check(2.0))
    assert "not one of the options" in repr(guide.missing.check("z"))


def test_a_stored_question_holds_no_reply(set_medium):
    set_medium("stored")
    shown = str(guide.missing.check(...)._repr_mimebundle_())
    for option, reply in guide.missing.options.values():
        assert option in shown and reply[:15] not in shown
    assert "3" not in repr(guide.eleven.check(...))


def test_text_stays_text(set_medium):
    set_medium("book")
    question = Question("t", "<img>", {"<img>": Right("<img>"), "no": "<img>"})
    assert "<img>" not in question.check(...).view.html


def test_an_author_must_mark_just_one_option():
    with pytest.raises(ValueError, match="just one"):
        Question("t", "p", {"yes": "so", "no": "not so"})


@pytest.mark.parametrize("typed", ["c", "(B)", "The last two", "“b”", "", "three"])
@pytest.mark.parametrize(("name", "hint"), [("missing", "quotation"), ("eleven", "the number")])
def test_the_question_stays_when_python_cannot_read_the_answer(name, hint, typed):
    cell = v4.new_code_cell(f"# Surely.\nexercises.{name}.check({typed})  # I think (so)")
    with fresh_shell() as shell:
        shell.user_ns["exercises"] = guide
        shown = run_cell(shell, cell)
    assert getattr(guide, name).prompt in shown and hint in shown and f"({typed})" in shown
    assert status_of(cell) == "unanswered"


def test_an_answer_may_be_in_a_variable():
    with fresh_shell() as shell:
        shell.user_ns.update(exercises=guide, c="b")
        assert "✓ Right" in run_cell(shell, v4.new_code_cell("exercises.missing.check(c)"))
