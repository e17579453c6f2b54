"""For each seed, an original and the pairs that passes and damage make of it."""

import random
import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import affine_lessons as al
from affine_lessons.mlir.ops import Module
from campaign.damage import damaged
from campaign.inputs import is_lively, seem_to_differ
from campaign.native import opt_each
from campaign.originals import originals
from support.nests import in_function
from support.programs import PASSES

ASSUMPTIONS = ("no-overflow", "no-alias")
ANY_PIPELINES = [
    "canonicalize",
    "cse,loop-invariant-code-motion",
    "lower-affine,scf-for-loop-peeling",
]
AFFINE_PIPELINES = [
    "lower-affine",
    "affine-loop-unroll{unroll-factor=2}",
    "affine-loop-tile{tile-size=3}",
    "affine-scalrep,affine-loop-invariant-code-motion",
    "affine-loop-fusion{mode=greedy maximal=true},affine-scalrep",
    "affine-loop-normalize,affine-parallelize",
]
# Damage that changes nothing cannot show a false proof, so little of what seems to be so is kept.
SHARE_OF_HARMLESS = 0.15
MOST_LINES = 40  # Of what MLIR makes. Longer programs take the judge's time, and find no more.


class Pair(NamedTuple):
    name: str  # The seed, and the pair's number within it.
    source: str
    damage: str
    before: Module
    after: Module
    assume: tuple[str, ...]

    def __str__(self):
        flags = "".join(f" --assume {each}" for each in self.assume)
        head = f"// {self.source}; damage: {self.damage or 'none'}\n// flags:{flags}"
        return f"{head}\n{self.before}\n// -----\n{self.after}\n"


def _by_mlir(programs):
    """What one of MLIR's pipelines makes of each. One that changes the program is preferred."""
    wanted, made = defaultdict(list), defaultdict(list)
    for seed, program in programs.items():
        rng = random.Random(seed)
        affine = rng.sample(AFFINE_PIPELINES, 2) if program.walk("affine.for") else []
        for pipeline in ["", *affine, *rng.sample(ANY_PIPELINES, 2)]:
            wanted[pipeline].append(seed)
    outputs = {}
    for pipeline, seeds in wanted.items():
        flags = ["--mlir-print-local-scope", *[in_function(pipeline)] * bool(pipeline)]
        texts = opt_each([str(programs[seed]) for seed in seeds], *flags)
        outputs[pipeline] = dict(zip(seeds, texts, strict=True))
    for pipeline in [*AFFINE_PIPELINES, *ANY_PIPELINES]:
        for seed, text in outputs.get(pipeline, {}).items():
            if text and text != outputs[""][seed] and text.count("\n") <= MOST_LINES:
                made[seed].append(re.fullmatch(r"module \{\n(.*)\}", text, re.DOTALL)[1])
    return {seed: texts[0] for seed, texts in made.items()}


def _by_our_passes(seed, program, assume):
    for each in random.Random(seed).sample(PASSES, len(PASSES)):
        program = each(program, assume=list(assume)).program
    return al.parse(str(program))


def _assumed(seed):
    return ASSUMPTIONS if seed % 5 == 0 else ()


def _lively_original(seed):
    programs = map(al.parse, originals(random.Random(seed)))
    return next(program for program in programs if is_lively(program, _assumed(seed)))


def _pairs_of(seed, before, by_mlir):
    rng, assume = random.Random(f"damage {seed}"), _assumed(seed)
    rewrites = {"our passes": _by_our_passes(seed, before, assume)}
    if not assume:  # What is right only under them must not be proved.
        bolder = _by_our_passes(seed, before, ASSUMPTIONS)
        if str(bolder) != str(rewrites["our passes"]):
            rewrites["our passes, assuming more"] = bolder
    if by_mlir:
        with suppress(al.Error):  # MLIR prints `- -9223372036854775808`, which is past our limit.
            rewrites["MLIR's passes"] = al.parse(by_mlir)
    rewrites = {source: after for source, after in rewrites.items() if str(after) != str(before)}
    found = [(source, "", before, after) for source, after in rewrites.items()]

    def is_kept(old, new):
        return rng.random() < SHARE_OF_HARMLESS or seem_to_differ(old, new, assume)

    for source, after in [("itself", before)] * 6 + [*rewrites.items()] * 4:
        if (made := damaged(rng, after)) and is_kept(before, made[1]):
            found.append((source, made[0], before, made[1]))
    # A rewrite may lean on a flag or a guard. Only damage to the original takes that from it.
    for source, after in rewrites.items():
        made = damaged(rng, before)
        if made and is_lively(made[1], assume) and is_kept(made[1], after):
            found.append((f"{source}, original damaged", made[0], made[1], after))
    distinct = {(str(each[2]), str(each[3])): each for each in found}
    return [Pair(f"{seed}-{k}", *each, assume) for k, each in enumerate(distinct.values())]


def pairs(seeds):
    programs = {seed: _lively_original(seed) for seed in seeds}
    by_mlir = _by_mlir(programs)
    return [pair for seed in seeds for pair in _pairs_of(seed, programs[seed], by_mlir.get(seed))]
