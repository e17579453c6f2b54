"""The examples of the lesson author's guide, run in order. Tests use them as their samples."""

import re
from pathlib import Path
from types import SimpleNamespace

_GUIDE = Path(__file__).parents[2] / "book" / "reference" / "writing-lessons.md"
_names: dict = {}
for _example in re.findall(r"```python\n(.*?)```", _GUIDE.read_text(encoding="utf-8"), re.DOTALL):
    exec(compile(_example, "example in the guide", "exec"), _names)

guide = SimpleNamespace(**_names)
