"""In the book, questions and hints work with no kernel."""

from support.guide import guide


def test_a_click_or_a_number_uncovers_its_own_reply(page, set_medium):
    set_medium("book")
    page.set_content("".join(each.check(...).view.html for each in guide.progress.exercises))

    def shown():
        return page.inner_text("body")

    assert not any(word in shown() for word in ("Right", "Not yet", "counts as a tile"))
    page.get_by_label("None").click()
    assert "rounds down" in shown() and "Right" not in shown()
    page.get_by_label("The last two").click()
    assert "pixels 0 to 7" in shown() and "Not yet" not in shown()
    page.get_by_label("Your answer").fill("33")
    assert "Not yet" in shown() and "Two are full" not in shown()
    page.get_by_label("Your answer").fill("3")
    assert "Two are full" in shown() and "Not yet" not in shown()
    page.get_by_text("Hint 1 of 2").click()
    assert "counts as a tile" in shown() and "negative" not in shown()
