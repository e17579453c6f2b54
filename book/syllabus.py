"""Write the teaching page's syllabus from what each lesson says that it needs and takes."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "book" / "reference" / "teaching.md"
_LINK = r"\[[^]]*\]\((0\w+)\.ipynb\)"


def openings():
    """The prose of each lesson, by its file's name, in reading order."""
    for path in sorted(ROOT.glob("notebooks/0*.ipynb")):
        cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
        prose = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
        yield path.stem, "\n\n".join(prose)


def lessons():
    """Each lesson's file, number, title, the numbers of the lessons that it needs, and its time."""
    texts = dict(openings())
    titles = {name: re.search(r"# (?:Lesson )?(\w+)\. (.*)", text) for name, text in texts.items()}
    names = list(texts)
    for name, text in texts.items():
        needs = re.search(r"(?s)\*\*You need\*\*(.*?)(\*\*Time|\n\n)", text)[1]
        needed = set(re.findall(_LINK, needs))
        time = re.search(r"\d+ minutes", text)[0]
        yield name, *titles[name].groups(), [titles[n][1] for n in names if n in needed], time


def page():
    sets = {"1": "ps1", "2": "ps2", "3": "ps3", "4": "ps4", "5": "ps5", "7": "ps7", "8": "ps6"}
    rows = ["| Lesson | Needs | Time | Then |", "|---|---|---|---|"]
    for name, number, title, needs, time in lessons():
        link = f"[{number}. {title}](../notebooks/{name}.ipynb)"
        then = f"`{sets[number]}`" if number in sets else ""
        rows.append(f"| {link} | {', '.join(needs) or 'Python'} | {time} | {then} |")
    text = PAGE.read_text(encoding="utf-8")
    return re.sub(r"\| Lesson \|.*\n(\|.*\n)*", lambda _: "\n".join(rows) + "\n", text, count=1)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
