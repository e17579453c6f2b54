"""Programs before and after a rewrite, each with the truth in its header."""

import re
import shlex

import affine_lessons as al
from affine_lessons.judge import function_judges
from affine_lessons.judge.proving import NoProof, prove
from support import mlir


def status(before, after, **options):
    try:
        return al.check(before, after, **options).status
    except al.Error as error:
        if "cannot tell" not in str(error) and "could not be compared" not in str(error):
            raise
        return (
            "never defined"
            if re.search("could not be compared(?!.*cannot follow)", str(error))
            else "cannot tell"
        )


def has_proof(before, after):
    """By the proof alone, where `check` would test first."""
    (judge,) = function_judges(al.parse(before), al.parse(after), ())
    try:
        return bool(prove(judge.prover, *judge.versions))
    except NoProof:
        return False


def every(folder="pairs", assume=("no-overflow", "no-alias")):
    """For each name: the two programs, the options for `check`, and the statuses that are right."""
    found = {}
    for path in sorted(mlir.public_inputs(folder).glob("*.mlir")):
        text = path.read_text()
        flags = shlex.split("".join(re.findall("// flags: (.*)", text)))
        facts = [fact for flag, fact in zip(flags, flags[1:], strict=False) if flag == "--assume"]
        right = {"refuted"} if "// truth: differs" in text else {"proved", "tested"}
        right |= {"cannot tell"} if "// outside the IR" in text else set()
        options = {"assume": [*assume, *facts], "exact_index": "--exact-index" in flags}
        found[path.stem] = (*text.split(mlir.BREAK), options, right)
    return found
