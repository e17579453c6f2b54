"""What copied answers earn, and how long a class takes to grade."""

import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from statistics import mean


def copying():
    """Each seed's model answers, handed in to three other seeds' courses. SEEDS says how many."""
    from affine_lessons.problem_sets import sets
    from affine_lessons.problem_sets.notebook import earned

    def score(ours, theirs):
        return sum(earned(a, a.copied(b))[0] for a, b in zip(ours, theirs, strict=True))

    seeds = [f"seed {number}" for number in range(int(os.environ.get("SEEDS", 10)))]
    pairs = [(seeds[at], seeds[at - back]) for at in range(len(seeds)) for back in (1, 2, 3)]
    yield "Answers", "Hand-ins", "Mean of 20", "Most", "Above 5"
    for label, names in (("as they are", None), ("renamed to fit", "shared")):
        public, other = [], []
        for name in sets.SETS:
            drawn = {seed: sets.tasks(name, seed, names) for seed in seeds}
            known = sets.tasks(name, sets.PUBLIC, names)
            public += [score(drawn[seed], known) for seed in seeds]
            other += [score(drawn[a], drawn[b]) for a, b in pairs]
        for whose, scores in (("The public ones", public), ("Another seed's", other)):
            above = sum(each > 5 for each in scores)
            yield f"{whose}, {label}", len(scores), f"{mean(scores):.2f}", max(scores), above


def grading():
    """A Canvas download of ps1. STUDENTS says how many; one in twenty has an endless loop."""
    from affine_lessons.problem_sets import sets
    from support.classroom import Work, sheet

    count, seed = int(os.environ.get("STUDENTS", 80)), "a seed for the benchmark"
    command = [sys.executable, "-m", "affine_lessons"]
    tasks = sets.tasks("ps1", seed)
    with tempfile.TemporaryDirectory() as folder:
        course, download = Path(folder, "course"), Path(folder, "download.zip")
        subprocess.run([*command, "course", course, "--seed", seed], check=True, stdout=sys.stderr)
        with zipfile.ZipFile(download, "w") as archive:
            for number in range(count):
                work = Work(course, "ps1").answer(review=f"Review number {number}.")
                for place, task in enumerate(tasks):
                    answers = task.model, task.model, task.near_miss or task.model, task.starter
                    work.answer(**{task.name: answers[(number + place * (number // 4)) % 4]})
                if number % 5 == 1:
                    work.duplicate(tasks[1].name, marks={})
                if number % 20 == 3:
                    work.add(tasks[0].name, "while True:\n    pass")
                archive.writestr(f"student{number}_{number + 100}_7_ps1.ipynb", bytes(work))
        yield "Run", "Students", "Seconds", "Processor seconds outside the sandbox"
        for run in ("First", "Again, with nothing new"):
            start, used = time.monotonic(), _processor_seconds()
            subprocess.run([*command, "grade", course, "ps1", download], stdout=sys.stderr)
            graded = sum(bool(row["score"]) for row in sheet(course, "ps1").values())
            yield run, graded, round(time.monotonic() - start), round(_processor_seconds() - used)


def _processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
