"""Prints the package's lines by folder, so that growth is a choice."""

from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "src" / "affine_lessons"
CORE = {"expr", "kernel", "prover", "simplifier", "program", "passes"}
AROUND_THE_ENGINE = {"history", "views", "course", "lessons", "problem_sets", "classroom", "cli"}

lines = {}
for path in sorted(PACKAGE.rglob("*.py")):
    folder = path.relative_to(PACKAGE).parts[0] if path.parent != PACKAGE else "(top)"
    lines[folder] = lines.get(folder, 0) + len(path.read_bytes().splitlines())

totals = {
    "the core": sum(lines[folder] for folder in CORE),
    "the engine": sum(lines[folder] for folder in lines.keys() - AROUND_THE_ENGINE),
    "the package": sum(lines.values()),
}
for name, count in (lines | totals).items():
    print(f"{count:7,}  {name}")
