"""The examples of the lesson author's guide, run in order. Tests use them as their samples."""

import re
from pathlib import Path
from types import SimpleNamespace

from nbformat import v4

_GUIDE = Path(__file__).parents[2] / "book" / "reference" / "writing-lessons.md"
_names: dict = {}
for _example in re.findall(r"```python\n(.*?)```", _GUIDE.read_text(encoding="utf-8"), re.DOTALL):
    exec(compile(_example, "example in the guide", "exec"), _names)

guide = SimpleNamespace(**_names)


def skeleton():
    """The guide's skeleton lesson, as a notebook."""
    text = re.search(r"```text\n(.*?)```", _GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    text = re.sub(
        "from affine_lessons.lessons.tiles .*",
        "from support.guide import guide as exercises, guide as figures",
        text,
    )
    parts, cells = re.split(r"^# %%(.*)\n", text, flags=re.MULTILINE), []
    for tags, source in zip(parts[1::2], parts[2::2], strict=True):
        make = v4.new_markdown_cell if "[markdown]" in tags else v4.new_code_cell
        cells.append(make(source.strip(), metadata={"tags": tags.split()}))
        if "answer" in tags:
            cells[-1].id = "answer-" + re.search(r"(?:exercises\.|%%proof )(\w+)", source)[1]
    return v4.new_notebook(cells=cells)
