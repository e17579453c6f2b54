"""True rules, and near misses of them that Python's own integers show to be false."""

import functools
import itertools
import random
import re
from pathlib import Path

import affine_lessons as al

NAME = re.compile(r"\b[a-z]\b")
SLIPS = [
    (" < ", " <= "),
    (" <= ", " < "),
    (" >= ", " > "),
    (" > ", " >= "),
    (" == 0", " <= 1"),
    (" - 1", ""),
    (" + 1", ""),
    ("0 <= ", "-1 <= "),
    ("min(", "max("),
    ("a % b", "b % a"),
    ("b % a", "a % b"),
    (" + ", " - "),
    ("*", " + "),
]


def true_rules():
    """Each as `(before, after, guard)`."""
    lines = Path(__file__).with_name("true_rules.txt").read_text().splitlines()
    found = [re.fullmatch(r"(.*) -> (.*?)(?: if (.*))?", line) for line in lines if line[0] != "#"]
    return [(rule[1], rule[2], rule[3] or "") for rule in found]


class Integer(int):
    """Python's integers, except that a divisor must be positive."""


def _lifted(name):
    def method(self, other):
        divisor = self if name in ("rfloordiv", "rmod") else other
        if name.endswith(("floordiv", "mod")) and divisor <= 0:
            raise ZeroDivisionError
        return Integer(getattr(int, f"__{name}__")(self, other))

    return method


for _name in ("add", "sub", "mul", "floordiv", "mod"):
    for _side in ("", "r"):
        setattr(Integer, f"__{_side}{_name}__", _lifted(_side + _name))
Integer.__neg__ = lambda self: 0 - self


def breaks(rule, point):
    """Is the rule wrong at this point?"""
    before, after, guard = rule
    names = {name: Integer(number) for name, number in point.items()}
    names["up"] = lambda a, b: -(-a // b)
    try:
        old = eval(compiled(before), names)
        if guard and not all(eval(compiled(f"[{guard}]"), names)):
            return False
    except ZeroDivisionError:
        return False
    try:
        return old != eval(compiled(after), names)
    except ZeroDivisionError:
        return True


@functools.cache
def compiled(text):
    return compile(text, "<rule>", "eval")


def is_false(rule, tries=3_000):
    rng, names = random.Random(0), sorted(set(NAME.findall(" ".join(rule))))
    numbers = [-7, -3, -2, -1, 0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 9, 12]
    return any(breaks(rule, {name: rng.choice(numbers) for name in names}) for _ in range(tries))


def near_misses(rule):
    """The rule with a slip in its guard, with a part of its guard left out, or a slip after."""
    before, after, guard = rule
    parts = re.split(r", (?![^(]*\))", guard) if guard else []
    guards = [guard.replace(old, new, 1) for old, new in SLIPS] + [" or ".join(parts)]
    guards += [", ".join(parts[:at] + parts[at + 1 :]) for at in range(len(parts))]
    afters = [after.replace(old, new, 1) for old, new in SLIPS[5:]] + [f"{after} + 1"]
    misses = [(before, after, each) for each in guards] + [(before, each, guard) for each in afters]
    names = set(NAME.findall(after)) - set(NAME.findall(before))
    return [m for m in misses if m != rule and names <= set(NAME.findall(m[2]))]


def false_rules(rules, each=1):
    return [
        m for rule in rules for m in itertools.islice(filter(is_false, near_misses(rule)), each)
    ]


def stated(rule):
    before, after, guard = (part.replace("up(", "ceildiv(") for part in rule)
    return al.rule("rule", before=before, after=after, guard=guard)


def disguised_rules(count, seed=0):
    """True rules with expressions put for their names, and wrapped in more. So they stay true."""
    rng, rules = random.Random(seed), true_rules()
    values = [
        "{} + p",
        "{} - p",
        "-{}",
        "{}*p",
        "{} // p",
        "{} % p",
        "2*{} + 1",
        "{}*p + q",
        "min({}, p)",
    ]
    constants = ["{}*p", "2*{}", "{} + 1", "4", "6"]
    wrappers = ["{}", "{}", "({}) // w", "({}) % w", "({} + v) // w", "({})*w + v", "max({}, v)"]
    for _ in range(count):
        rule = rng.choice(rules)
        name = rng.choice(NAME.findall(rule[0]))
        new = rng.choice(values if name in "xyzijk" else constants).format(name)
        before, after, guard = (re.sub(rf"\b{name}\b", f"({new})", part) for part in rule)
        wrapper = rng.choice(wrappers)
        yield wrapper.format(before), wrapper.format(after), guard
