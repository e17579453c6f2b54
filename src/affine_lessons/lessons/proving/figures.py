"""The widget that shows why a division has just one quotient."""

from __future__ import annotations

from affine_lessons.views import Chart, Slider, widget

DIVIDEND, DIVISOR = 14, 4


@widget(q=Slider(0, 5, start=1, label="your guess, q"))
def guess_the_quotient(q: int) -> list[object]:
    """Any number of blocks gives a true equation. Only one leaves a remainder in range."""
    start, r = DIVISOR * q, DIVIDEND - DIVISOR * q
    said = f"{r} is from 0 to {DIVISOR - 1}, so {q} is the quotient and {r} the remainder."
    if r < 0:
        said = f"The equation is true, but {r} is negative: that is too many blocks."
    elif r >= DIVISOR:
        said = f"The equation is true, but {r} is too large: another block would fit."
    chart = Chart(
        f"{DIVIDEND} = {DIVISOR} * {q} + {r}",
        x="number",
        y=None,
        alt=said,
        x_range=(0, 24),
        y_range=(0, 2),
        x_ticks={x: str(x) for x in range(0, 25, DIVISOR)},
        y_ticks={2: "blocks", 1: "left over"},
        height=70,
    )
    chart.cells(
        [(start + each, 0) for each in range(DIVISOR)],
        "where a remainder of 0 to 3 can reach",
        "green",
    )
    chart.arrows([((x, 2), (x + DIVISOR, 2)) for x in range(0, start, DIVISOR)], colour="blue")
    chart.arrows([((start, 1), (DIVIDEND, 1))], colour="orange")
    return [chart.guide(x=DIVIDEND, label=f"the dividend, {DIVIDEND}"), said]
