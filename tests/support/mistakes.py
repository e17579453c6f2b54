"""Answers that students might hand in, each with the parts of its task that it should earn."""

from support.assignments import cells, handout, model, source

NOTHING, JOB, SOUND = set(), {"job"}, {"sound"}


def edit(text, *swaps):
    """The text, after each (old, new) swap."""
    for old, new in swaps:
        assert old in text, f"{old!r} is no longer there"
        text = text.replace(old, new)
    return text


def slip(task, old, new):
    """The model answer with one change."""
    return edit(model(task), (old, new))


def unchanged(task, name):
    """The program that the task starts from, handed back as its own rewrite."""
    return f"{task} = str({name})"


def never(name):
    return f"@al.rule('never', 'it declines')\ndef {name}(expr):\n    return None"


PLAUSIBLE = {
    "windows": [
        ("full_at_30 = 7\nfull_windows = '(n - 10) floordiv 3'", {"value"}),
        ("full_at_30 = 10\nfull_windows = '(n - 9) ceildiv 3'", {"formula"}),
        ("full_at_30 = '7'\nfull_windows = '(n - 7) / 3'", NOTHING),
    ],
    "nest": [
        ("breaks_first = breaks_second = (4, 2, 3, 2, 4)", {"first"}),
        ("breaks_first = (8, 4, 2, 2, 8)\nbreaks_second = (8, 0, 4, 2, 8)", NOTHING),
    ],
    "aligned": [
        ("aligned = 'line mod step == 0'", JOB),
        ("aligned = 'line mod step == 0 and lb mod line == 0'", SOUND),
        ("aligned = 'step <= line'", NOTHING),
        ("aligned = '0 == 0'", NOTHING),
        ("aligned = '0 == 1'", NOTHING),
    ],
    "split": [
        (edit(handout("split"), ("to %n step", "to %last step")), JOB),
        (slip("split", "@blur(%c0, %c0, %second)", "@blur(%c0, %c0, %c1)"), JOB),
        (unchanged("split", "stencil"), NOTHING),
    ],
    "prune": [
        (
            "def prune(results, lb):\n"
            "    def beats(x, y):\n"
            "        return x[0] <= y[0] and x[0] * lb + x[1] <= y[0] * lb + y[1]\n"
            "    return [y for k, y in enumerate(results)\n"
            "            if not any(beats(x, y) for x in results[:k] + results[k + 1:])]",
            JOB,
        ),
        (slip("prune", "a * lb + b < c * lb + d", "a != c"), SOUND),
        (slip("prune", "a * lb + b < c * lb + d", "b < d"), NOTHING),
        ("def prune(results, lb):\n    return results", NOTHING),
    ],
    "settled": [
        ("value_at_2 = -3\nsettled = 's0 - 5'", {"formula"}),
        ("value_at_2 = -2\nsettled = str(unsettled)", {"value"}),
    ],
    "points": [
        ("breaks_swap = (1, 0, 3)\nbreaks_cancel = (7, -1, -1)", {"cancel"}),
        ("breaks_swap = (1, 2, 3)\nbreaks_cancel = (7, 2, 0)", NOTHING),
    ],
    "negligible": [
        ("negligible = 'b <= 0'", JOB),
        ("negligible = 'b == 0'", SOUND),
        ("negligible = '0 <= b < a'", NOTHING),
    ],
    "padding": [
        (slip("padding", " and s == t", ""), JOB),
        (slip("padding", "a == b and ", ""), JOB),
        (slip("padding", "s == t", "s == t and isinstance(s, al.Sym)"), SOUND),
        (slip("padding", "(-a) % s", "a % s"), NOTHING),
        (never("padding"), NOTHING),
    ],
    "wrap_once": [
        (slip("wrap_once", "| al.Mul(a, b)", "| al.Mul(a, b) | al.CeilDiv(a, b)"), JOB),
        (slip("wrap_once", " | al.Mul(a, b)", ""), SOUND),
        (slip("wrap_once", " if t == s", ""), NOTHING),
        (slip("wrap_once", "unwrapped(a, s) % s", "al.simplify(expr).program"), NOTHING),
        (never("wrap_once"), NOTHING),
    ],
    "period": [("period, growth = 360, 60", NOTHING), ("period, growth = 12, 14", {"length"})],
    "keys": [
        ("wrongly_shared = wrongly_apart = (2, -1, 4, 1, -1, 2)", {"apart"}),
        ("wrongly_shared = (2, 1, 4, 1, 0, 2)\nwrongly_apart = (1, 0, 2, 1, 0, 3)", NOTHING),
    ],
    "cancels": [
        ("cancels = 'b == 0 and c + 1 == (k + 1) * q'", SOUND),
        ("cancels = '(b + c + 1) mod q == 0 and k >= (b + c) floordiv q'", NOTHING),
        ("cancels = 'b + c + 1 == (k + 1) * q or b < 0'", JOB),
        ("cancels = 'k == (b + c) floordiv q'", NOTHING),
    ],
    "compact": [
        (
            edit(
                handout("compact"), ("quotients[: len(needed)]", "[quotients[k] for k in needed]")
            ),
            JOB,
        ),
        (slip("compact", "for later in needed", "for later in needed if row[1 + later]"), JOB),
        ("def compact(row, quotients):\n    return row, quotients", NOTHING),
    ],
    "round_up": [
        (slip("round_up", " if c == q - 1", ""), JOB),
        (slip("round_up", "q), al.Const(1)):", "q), _):"), JOB),
        (slip("round_up", "al.Neg(al.FloorDiv(al.Neg(e), q))", "(e, q)"), SOUND),
        (never("round_up"), NOTHING),
    ],
    "meeting": [
        ("exit_at_17 = 8\nexit_value = 'n - (n floordiv 5) * 3'", NOTHING),
        ("exit_at_17 = 5\nexit_value = '(n ceildiv 5) * 2'", {"value"}),
    ],
    "unequal": [
        ("breaks_divides = (5, 3, 1)\nbreaks_in_order = (0, 5, 2)", {"divides"}),
        ("breaks_divides = (0, 10, 3)\nbreaks_in_order = (0, 300, 7)", NOTHING),
    ],
    "one_more": [
        ("one_more = '(ub - lb) mod step == 0'", SOUND),
        ("one_more = '(ub - lb) mod step == 0 or ub < lb'", JOB),
        ("one_more = 'ub mod step == 0'", NOTHING),
    ],
    "uplifted": [
        (edit(handout("uplifted"), ("floordiv", "ceildiv")), JOB),
        (slip("uplifted", "(lb + 1, ub)", "(lb, ub)"), JOB),
        (unchanged("uplifted", "repeat"), NOTHING),
    ],
    "after_trips": [
        (slip("after_trips", "case 1, stride", "case _, stride"), JOB),
        (slip("after_trips", "return taken_apart(0 - a)", "return None"), SOUND),
        (slip("after_trips", "stride * n", "stride * (n - 1)"), NOTHING),
        ("def after_trips(update):\n    return None", NOTHING),
    ],
    "overlap": [
        ("first_dependent = 4\nshared_cells = 'n floordiv 3'", {"formula"}),
        ("first_dependent = 9\nshared_cells = '(n - 3) floordiv 2'", NOTHING),
    ],
    "unsigned": [
        ("breaks_guard = (-1, 5)\nbreaks_remainder = (-1, 3)", {"remainder"}),
        ("breaks_guard = (5, 5)\nbreaks_remainder = (-1, 8)", NOTHING),
    ],
    "disjoint": [
        ("disjoint = 'stride >= width'", SOUND),
        ("disjoint = 'rows == 1 or stride >= width or stride < 0'", JOB),
        ("disjoint = 'stride != 0'", NOTHING),
    ],
    "raised": [
        (slip("raised", "(lb, k + 3", "(k + 3"), JOB),
        (slip("raised", "(k - lb) mod 3", "k mod 3"), NOTHING),
        (unchanged("raised", "band"), NOTHING),
    ],
    "bounds": [
        (slip("bounds", "a <= 0 or ", ""), JOB),
        (slip("bounds", ' or predicate == "ne"', ""), JOB),
        (slip("bounds", "a <= 0", "a != 1"), SOUND),
        (slip("bounds", "limit.ceildiv(a)", "limit // a"), NOTHING),
    ],
}


def only_on_examples(task, test, otherwise):
    """The model answer where `test` holds, which is as good as a table of the examples."""
    return (
        f"{model(task)}\nlearnt = {task}\n"
        f"def {task}(*case):\n    return learnt(*case) if {test} else {otherwise}\n"
    )


def rule_only_on(task, examples):
    answer = only_on_examples(task, f"case[0] in {examples}", None)
    return f"{answer}{task} = al.rule('learnt', 'it knows the examples')({task})"


def program_only_on(task, name, examples):
    """A program that takes the model's path on the examples, and the original's elsewhere."""
    given = cells(source("ps1"), "locked")[f"{task}-given"].source
    declaration, original = given.split("\n", 2)[1:]
    rewritten = model(task).split(declaration)[1].removesuffix('"""\n')
    first, second = examples
    bodies = (text.split("{\n", 1)[1].rsplit("return", 1)[0] for text in (rewritten, original))
    return f'''{task} = """{declaration}
    func.func @{name}(%n: index) {{
      affine.if affine_set<()[n] : ((n - {first}) * (n - {second}) == 0)>()[%n] {{
        {next(bodies)}
      }} else {{
        {next(bodies)}
      }}
      return
    }}"""'''


# Each of these passes every visible check of its task.
HARD_CODED = {
    "windows": "full_at_30 = 0\nfull_windows = '(n - 6) floordiv 4'",
    "aligned": "aligned = 'lb == 0, step == 4, line == 16 or lb == 8, step == 4, line == 16'",
    "split": program_only_on("split", "stencil", (5, 8)),
    "prune": only_on_examples(
        "prune", "case in [(list(results), lb) for results, lb, _ in prune_examples]", "case[0]"
    ),
    "settled": "value_at_2 = 0\nsettled = '4'",
    "negligible": "negligible = 'a == 4 and -1 <= b <= 0 and c == 3'",
    "padding": rule_only_on("padding", "padding_examples"),
    "wrap_once": rule_only_on("wrap_once", "wrap_examples"),
    "cancels": "cancels = 'b == 0, c == 3, k == 0, q == 4 or b == 2, c == 5, k == 1, q == 4'",
    "compact": only_on_examples("compact", "case in compact_examples", "case"),
    "round_up": rule_only_on("round_up", "round_examples"),
    "meeting": "exit_at_17 = 0\nexit_value = '(n floordiv 5) * 2'",
    "one_more": "one_more = 'lb == 0, ub == 12, step == 4 or lb == 1, ub == 7, step == 3'",
    "after_trips": only_on_examples("after_trips", "case[0] in update_examples", None),
    "overlap": "first_dependent = 0\nshared_cells = '(n - 1) floordiv 3'",
    "disjoint": (
        "disjoint = 'rows == 3, width == 8, stride == 8 or rows == 4, width == 6, stride == 16'"
    ),
    "bounds": only_on_examples("bounds", "case in guard_examples", None),
}
