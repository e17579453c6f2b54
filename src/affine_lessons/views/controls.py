"""The controls of a widget. Each knows its values, its live form and its form in the book."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any


class Control(ABC):
    """One parameter of a widget. The book offers only `book_values`, to keep its pages small."""

    def __init__(
        self, values: Sequence[Any], start: Any, label: str, book: Iterable[Any] | None = None
    ) -> None:
        wanted = [start, *(values if book is None else book)]
        if strays := [value for value in wanted if value not in values]:
            raise ValueError(f"{strays[0]!r} is not among this control's values, {values!r}")
        self.values, self.start, self.label = values, start, label
        self.book_values = [value for value in values if value in wanted]

    def describe(self, value: Any) -> str:
        return str(value)

    @abstractmethod
    def live(self) -> Any:
        """A new ipywidgets control."""

    def in_book(self) -> str:
        """An HTML control whose value is a position in `book_values`."""
        options = "".join(
            f"<option value={position}{' selected' * (value == self.start)}>"
            f"{escape(self.describe(value))}</option>"
            for position, value in enumerate(self.book_values)
        )
        return f'<select autocomplete="off">{options}</select>'


class Slider(Control):
    """A whole number from `low` to `high`, both included.

    With `upto`, its end follows the other controls: that function takes the ones that it names.
    """

    def __init__(
        self,
        low: int,
        high: int,
        start: int,
        *,
        label: str = "",
        book: Iterable[int] | None = None,
        upto: Callable[..., int] | None = None,
    ) -> None:
        super().__init__(range(low, high + 1), start, label, book)
        self.upto = upto

    def live(self) -> Any:
        from ipywidgets import IntSlider

        return IntSlider(self.start, min=self.values[0], max=self.values[-1])

    def in_book(self) -> str:
        values = self.book_values
        return (
            f'<input type="range" min="0" max="{len(values) - 1}" autocomplete="off" '
            f'value="{values.index(self.start)}" aria-valuetext="{self.start}" '
            f'data-values="{values}"><output>{self.start}</output>'
        )


class Choice(Control):
    """One of several options, at first the first. A mapping gives each option a name to show."""

    def __init__(self, options: Iterable[Any] | Mapping[str, Any], *, label: str = "") -> None:
        named = options if isinstance(options, Mapping) else {str(each): each for each in options}
        self._names, values = list(named), list(named.values())
        super().__init__(values, values[0], label)

    def describe(self, value: Any) -> str:
        return self._names[self.values.index(value)] if value in self.values else str(value)

    def live(self) -> Any:
        from ipywidgets import Dropdown

        return Dropdown(options=list(zip(self._names, self.values, strict=True)))


class Tick(Control):
    """A tick box: true or false."""

    def __init__(self, start: bool = False, *, label: str = "") -> None:
        super().__init__((False, True), start, label)

    def describe(self, value: Any) -> str:
        return "on" if value else "off"

    def live(self) -> Any:
        from ipywidgets import Checkbox

        return Checkbox(self.start)

    def in_book(self) -> str:
        return f'<input type="checkbox" autocomplete="off"{" checked" * self.start}>'


class Text(Choice):
    """Text that the reader types, at first the first example. The book offers the examples."""

    def live(self) -> Any:
        import ipywidgets

        lines = max(example.count("\n") + 1 for example in self.values)
        if lines == 1:
            return ipywidgets.Text(self.start, continuous_update=False)
        field = ipywidgets.Textarea(self.start, rows=min(lines + 1, 16), continuous_update=False)
        return field.add_class("affine-code")

    def live_examples(self, field: Any) -> Any:
        """A menu that puts an example into the live field."""
        menu = super().live()

        def fill(_: object) -> None:
            if menu.index is not None:
                field.value = menu.value

        def follow(_: object) -> None:  # Once the reader has typed, it names no example.
            menu.index = self.values.index(field.value) if field.value in self.values else None

        menu.observe(fill, "value")
        field.observe(follow, "value")
        return menu
