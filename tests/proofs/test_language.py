"""Written proofs: right ones are accepted however they are spelled, and wrong ones never."""

import itertools
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

import affine_lessons as al
from affine_lessons.cli import main
from affine_lessons.proofs.verification import settles, theorem_texts
from affine_lessons.views import notebook
from affine_lessons.views.view import show

BEGINNERS = Path(__file__).with_name("beginners.txt").read_text("utf-8").split("=====\n")
MANUAL = (Path(__file__).parents[2] / "book/reference/proofs.md").read_text("utf-8")
RIGHT = [*BEGINNERS, *theorem_texts().values(), *re.findall(r"```proof\n(.*?)```", MANUAL, re.S)]
CLAIM = "claim (x*n + y) floordiv n == x + y floordiv n\n"
LET = "let q, r = divide(y, n)\n"
MERGE = "claim (x // a) // b == x // (a*b)\nlet q, r = divide(x, a)\nlet p, s = divide(q, b)\n"
ORDER = "given x <= y\nclaim x // n <= y // n\nlet q, r = divide(x, n)\nlet p, s = divide(y, n)\n"
SUM = """claim (x + y) // n >= x // n + y // n
let q, r = divide(x, n)
let p, s = divide(y, n)
case r + s < n:
    (x + y) // n == q + p by quotient
case r + s > n:
    (x + y) // n == q + p + 1 by quotient
"""
NAMED = "given t == x ceildiv n, x == n*k - a*b, 0 < a, 0 < b, a*b < n\n"


@pytest.mark.parametrize("text", RIGHT, ids=range(len(RIGHT)))
def test_a_right_proof_is_accepted(text):
    proof = al.verify(text)
    assert proof and proof.status == "proved" and proof.text == text, proof
    assert al.verify("\ufeff" + text.replace("\n", "\r\n").replace("    ", "\t"))


def is_false(statement, rng):
    def value(expr, point):
        try:
            return al.evaluate(expr, **point)
        except al.Undefined:
            return None

    for _ in range(150):
        point = {
            var.name: rng.choice((-5, -2, -1, 0, 1, 1, 2, 2, 3, 4, 6)) for var in statement.names
        }
        applies = all(value(given, point) for given in statement.givens)
        if applies and all(value(left, point) is not None for left in statement.defined):  # noqa: SIM102
            if not all(value(claim, point) for claim in statement.claims):
                return True
    return False


def mutated(text, rng):
    swaps = [("+", "-"), ("-", "+"), ("<=", "<"), (" < ", " <= "), (">=", ">"), (" > ", " >= ")]
    swaps += [("1", "2"), ("0", "1"), ("floordiv", "ceildiv"), ("min", "max"), ("*", "+")]
    old, new = rng.choice([swap for swap in swaps if swap[0] in text] or swaps)
    lines = text.split("\n")
    givens = [at for at, line in enumerate(lines) if line.startswith("given")]
    if givens and rng.random() < 0.2:
        del lines[rng.choice(givens)]
        return "\n".join(lines)
    if rng.random() < 0.4:  # The same slip throughout, so that the lines still fit each other.
        return re.sub(rf"(?<!^)(?<!from ){re.escape(old)}", new, text, flags=re.M)
    at = rng.choice([found.start() for found in re.finditer(re.escape(old), text)] or [0])
    return text[:at] + new + text[at + len(old) :]


def test_no_mutated_proof_of_a_false_claim_is_accepted():
    rng, false = random.Random(0), 0
    for text in itertools.islice(itertools.cycle(RIGHT), 200):
        proof = al.verify(wrong := mutated(text, rng))
        if proof.statement and is_false(proof.statement, rng):
            false += 1
            assert not proof, wrong
    assert false > 40


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("", "unfinished", "no claim"),
        (CLAIM, "unfinished", "no steps"),
        ("claim x == x", "unfinished", "no steps"),
        (CLAIM + LET + "...", "unfinished", "y == n * q + r"),
        (CLAIM + LET, "unfinished", "left to show"),
        (CLAIM + LET + "1. x*n + y == n*(x + q)", "refused", "Line 1 is false. At x = "),
        (CLAIM + "1. " + CLAIM[6:], "refused", "let q, r = divide(y, n)"),
        ("given 4*k > 8\nclaim k >= 3\n1. k >= 3 by algebra", "refused", "by `round`"),
        ("given a > 0, a*b > 0\nclaim b > 0\n1. b > 0 by multiply", "refused", "by `cancel`"),
        ("given a > 0, b > 0\nclaim a*b > 0\n1. a*b > 0 by round", "refused", "by `multiply`"),
        ("claim x mod n < n\n1. x mod n < n by algebra", "refused", "too far"),
        ("claim min(a, b) <= a\n1. min(a, b) <= a by algebra", "refused", "too far"),
        (MERGE + "1. x // (a*b) == p by quotient", "refused", "`0 <= a * s + r`"),
        ("claim x == (x*n) // n\n1. (x*n) // n == x by quotient", "refused", "claim is false"),
        ("claim (x % (a*b)) % a == x % a\nlet q, r = divide(x, b)", "refused", "`b > 0`"),
        ("claim x*x >= 0\ncase x > 0:\n  x*x >= 0 by multiply\nby cases", "refused", "`x <= 0`"),
        ("claim x // 4 == x // 4\n1. x // 4 == 0 by small", "refused", "is false"),
        ("given x > 0, x < 0\nclaim 1 == 2\n1. 1 == 2", "refused", "contradict"),
        ("claim x > 0\n1. x > 0 from 2\n2. x >= 1 from 1", "refused", "is false"),
        ("claim x > 0\nsuppose x > 0:\n  1. x > 0\n2. x > 0 from 1", "refused", "is false"),
        ("theorem loop\nclaim x > 0\n1. x > 0 by loop", "unreadable", "no move or proved theorem"),
        (CLAIM + "1. xn == 3", "unreadable", "2:4: error: there is no name xn here; for a product"),
        (CLAIM + "1. x == x by algbra", "unreadable", "did you mean algebra"),
        (CLAIM + "1. x / n == x", "unreadable", "2:6: error: integers have no '/'"),
        (CLAIM + "1. x == x from 7", "unreadable", "no line 7"),
        (CLAIM + "let x, r = divide(y, n)", "unreadable", "taken"),
        ("claim x > 1\nsuppose x > 2:\n  given x > 2\n  1. x > 1", "unreadable", "inside a case"),
        ("claim bx == bx - by\n1. bx == bx", "refused", "claim is false"),
        ("claim x*n == x*n // n for n > 0\n1. x == x", "unreadable", "found 'for'"),
        ("given x*x < 0\nclaim x == 7\n1. x*x >= 0 by multiply", "refused", "contradict"),
        ("given 4*q <= 11\nclaim q <= 2\n1. q <= 2.75", "unreadable", "is an integer"),
        (ORDER + "1. n*q <= n*p", "refused", "gives only `n + n * p > n * q`"),
        (SUM + "by cases", "refused", "the case `r + s == n`"),
        (CLAIM + "by small", "refused", "No way was found"),
        ("claim (x ceildiv b)*b*b >= x*b by multiply", "refused", "about `x ceildiv b`"),
        (NAMED + "claim t == k by quotient", "refused", "x by n, rounded up, to be k"),
        ("clam x == x", "unreadable", "did you mean 'claim'"),
        ("claim " + "(" * 500 + "x", "unreadable", "brackets"),
    ],
)
def test_what_the_writer_is_told(text, status, words):
    proof = al.verify(text)
    assert not proof and proof.status == status and words in repr(proof), proof
    assert "<div" in show(proof).html


def test_a_divisor_under_a_claims_or_is_said_to_be_taken_positive():
    assert "taking n > 0" in repr(al.verify("claim n > 0 or x mod n == 77 by algebra"))
    assert not al.check("x*y", "y", assume="x == 0 or y mod x == 0, x <= 1")
    assert "taking" not in repr(al.verify(BEGINNERS[1]))


def test_a_refusal_says_nothing_that_does_not_help():
    false = al.verify("claim x == (x*n) // n\n1. (x*n) // n == x by quotient")
    assert "claim is false" in false.message and "is true" not in false.message
    early = al.verify("claim (x % (a*b)) % a == x % a\nlet q, r = divide(x, b)")
    assert early.known == ("a * b > 0", "a > 0")


def test_the_numbers_break_the_line():
    at = al.verify(CLAIM + LET + "1. x*n + y == n*(x + q)").counterexample
    assert at["n"] > 0 and (at["q"], at["r"]) == divmod(at["y"], at["n"]) and at["r"] != 0


def test_a_proof_settles_only_its_own_statement():
    statement = "given a mod b == 0\nclaim (x mod a) mod b == x mod b"
    assert settles(BEGINNERS[1], statement, forbid="all") and settles(BEGINNERS[4], statement)
    assert "given `x == 0`" in settles("given x == 0\n" + BEGINNERS[1], statement).reason
    assert "something else" in settles(BEGINNERS[0], statement).reason
    assert not settles(statement, statement) and not settles(None, statement)
    lemma = al.verify(f"theorem mine\n{statement} by mod_of_mod")
    borrowed = al.verify(f"{statement} by mine", using=[lemma])
    assert settles(borrowed, statement, "all", allow=["mod_of_mod"])
    assert "mod_of_mod" in settles(borrowed, statement, ["mod_of_mod"]).reason
    # A divisor on the left is given to be positive, so turning a claim round may weaken it.
    assert not settles("claim (x*n) // n == x by quotient", "claim x == (x*n) // n")
    assert not settles(BEGINNERS[0] + "claim 1 // y == 1 // y", CLAIM)


@pytest.mark.parametrize(("text", "status"), [(BEGINNERS[0], 0), (CLAIM, 1), ("claim x +", 2)])
def test_the_commands_status(text, status, tmp_path):
    (tmp_path / "a.proof").write_text(text, "utf-8")
    assert main(["verify", str(tmp_path / "a.proof")]) == status


def test_the_cell_binds_its_name_and_never_raises():
    shell = InteractiveShell.instance()
    notebook.install(shell)
    claim = "claim (2*x + 1) floordiv 2 == x"
    cells = {
        "a": f"theorem odd\n{claim} by quotient",
        "b": f"{claim} by odd",
        "c": "<b> ?",
        "d": " ",
    }
    for name, text in cells.items():
        assert shell.run_cell(f"%%proof {name}\n{text}\n").success
    assert [bool(shell.user_ns[name]) for name in cells] == [True, True, False, False]
    assert "&lt;b&gt; ?" in show(shell.user_ns["c"]).html


def test_a_right_proof_needs_no_solver():
    code = "import sys, affine_lessons as al; print(al.verify(sys.argv[1]) and 'z3' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, BEGINNERS[1]], capture_output=True, text=True
    )
    assert done.stdout == "False\n", done.stderr
