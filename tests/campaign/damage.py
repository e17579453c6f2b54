"""One change to the text of a program, as the printer writes it: an op to a line."""

import re
from functools import partial

import affine_lessons as al

TRIES = 30
USE = r"%[\w#]+(?![\w#]|:| =)"
NAMES = [
    "arith.addi arith.subi arith.muli arith.shli",
    "arith.andi arith.ori arith.xori arith.addi",
    "arith.minsi arith.maxsi arith.minui arith.maxui",
    "arith.divsi arith.divui arith.floordivsi arith.ceildivsi arith.ceildivui",
    "arith.remsi arith.remui",
    "arith.shrsi arith.shrui arith.divsi",
    "arith.extsi arith.extui",
    "arith.index_cast arith.index_castui",
    "affine.min affine.max",
    "floordiv ceildiv mod",
    "+ -",
]
PREDICATES = [
    "slt sle ult ne",
    "sgt sge ugt ne",
    "ule ult sle",
    "uge ugt sge",
    "eq ne sle",
    ">= ==",
]
# A pattern, and what may take its place.
FLAGS = [
    (r" overflow<[^>]*>| exact\b| disjoint\b", [""]),
    (r"(?<=overflow<)[^>]*", ["nsw", "nuw", "nsw, nuw"]),
    (
        r"arith\.(add|sub|mul|shl)i %\S+ %\S+(?= :)",
        [r"\g<0> overflow<nsw>", r"\g<0> overflow<nuw>"],
    ),
    (r"arith\.(div|shr)[su]i %\S+ %\S+(?= :)", [r"\g<0> exact"]),
    (r"linearize_index(?= \[)", [r"\g<0> disjoint"]),
]
ATTRIBUTES = [
    (r" \{llvm\.noalias[^}]*\}| unsigned\b", [""]),
    (r"%\w+: memref<[^>]*>(?=,)", [r"\g<0> {llvm.noalias}"]),
    (r"scf\.for(?= %)", [r"\g<0> unsigned"]),
]
NUMBER = r"(?<![\w#%<^.-])-?\d+\b"


def _put(text, spot, new):
    return text[: spot.start()] + new + text[spot.end() :]


def _spots(pattern, text, lines=""):
    """The pattern's matches, in those lines that match `lines`."""
    chosen = [line for line in re.finditer(".+", text) if re.search(lines, line[0])]
    return [spot for line in chosen for spot in re.compile(pattern).finditer(text, *line.span())]


def _operand(rng, text, program, lines=r"^(?! *(func\.func|\^))"):
    values = [value for op in program.walk() for value in (*op.results, *op.block_arguments)]
    type_of = {value.name: value.type for value in values}
    spot = rng.choice(_spots(USE, text, lines))
    others = [name for name, type_ in type_of.items() if type_ == type_of.get(spot[0])]
    return _put(text, spot, rng.choice([name for name in others if name in text[: spot.start()]]))


def _bypass(rng, text, program):
    """In place of a value, one that it was made from: a fold that may hold on most inputs."""
    sources = {op.results[0].name: op.operands for op in program.walk() if op.results}
    spots = _spots(USE, text)
    spot = rng.choice([spot for spot in spots if sources.get(spot[0])])
    name = rng.choice(sources[spot[0]]).name
    if sources.get(name):
        name = rng.choice([name, sources[name][0].name, sources[name][0].name])
    return _put(text, spot, name)


def _number(rng, text, program, lines=""):
    spot = rng.choice(_spots(NUMBER, text, lines))
    old = int(spot[0])
    new = rng.choice([old + 1, old - 1] * 3 + [0, -old, 2 * old, old + 2**32, old + 2**62])
    return _put(text, spot, str(new))


def _bound(rng, text, program):
    return rng.choice([_operand, _number])(rng, text, program, r"\.(for|parallel|while) ")


def _word(families, rng, text, program):
    spots = [
        (spot, family.split())
        for family in families
        for spot in _spots(rf"(?<= )({'|'.join(map(re.escape, family.split()))})(?=[ ,])", text)
    ]
    spot, words = rng.choice(spots)
    return _put(text, spot, rng.choice(words))


def _mark(table, rng, text, program):
    found = [(spots, news) for pattern, news in table if (spots := _spots(pattern, text))]
    spots, news = rng.choice(found)
    spot = rng.choice(spots)
    return _put(text, spot, spot.expand(rng.choice(news)))


def _ops(lines):
    """The first line and the line after the last of each op inside a function."""
    for start, line in enumerate(lines):
        if re.match(r" +(?!func\.func)(%|\w+\.)", line):
            end, depth = start + 1, line.count("{") - line.count("}")
            while depth:
                depth += lines[end].count("{") - lines[end].count("}")
                end += 1
            yield start, end


def _position(how, rng, text, program):
    lines = text.splitlines()
    ops = list(_ops(lines))
    start, end = rng.choice([op for op in ops if "arith.constant" not in lines[op[0]]])
    op, around = lines[start:end], [(a, b) for a, b in ops if a < start and end < b]
    if how == "delete":
        return "\n".join(lines[:start] + lines[end:])
    if how == "repeat":
        return "\n".join(lines[:end] + op + lines[end:])
    following = [b for a, b in ops if a == end]
    places = {
        "swap": following,
        "hoist": [a for a, _ in around],
        # Out of the end of a region, or into the start of the next.
        "sink": [b for _, b in around] + [end + 1 for b in following if b > end + 1],
    }
    to = rng.choice(places[how])
    if to < start:
        return "\n".join(lines[:to] + op + lines[to:start] + lines[end:])
    return "\n".join(lines[:start] + lines[end:to] + op + lines[to:])


KINDS = {
    "operand": _operand,
    "bypass": _bypass,
    "constant": _number,
    "bound": _bound,
    "op name": partial(_word, NAMES),
    "predicate": partial(_word, PREDICATES),
    "flag": partial(_mark, FLAGS),
    "attribute": partial(_mark, ATTRIBUTES),
    **{how: partial(_position, how) for how in ("swap", "hoist", "sink", "delete", "repeat")},
}
WEIGHTS = {"operand": 2, "bypass": 2, "bound": 2, "swap": 5, "hoist": 5, "sink": 3, "delete": 2}


def damaged(rng, program):
    """The kind of damage and the damaged program, or None if none that was tried is valid."""
    text = str(program)
    for kind in rng.choices(list(KINDS), [WEIGHTS.get(kind, 1) for kind in KINDS], k=TRIES):
        try:
            changed = KINDS[kind](rng, text, program)
        except IndexError:  # The program has no place for this kind.
            continue
        try:
            if changed != text:
                return kind, al.parse(changed)
        except al.Error:
            continue
    return None
