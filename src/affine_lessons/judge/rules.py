"""Judges a rule: for all values if it is stated, and on examples if it is a function."""

from __future__ import annotations

import inspect
import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import CodeType

from affine_lessons.expr import (
    Assume,
    Condition,
    Const,
    Error,
    Expr,
    divisors,
    limits,
    nodes,
    read_conditions,
    substitute,
    variables,
)
from affine_lessons.judge.expressions import ExpressionJudge, NeverDefined
from affine_lessons.judge.generate import random_expression
from affine_lessons.judge.verdict import Verdict
from affine_lessons.progress import seconds_left
from affine_lessons.simplifier import Rule, StatedRule, Step

RULE_TRIALS = 4_000  # Random expressions that a rule is offered.
NEAR_MISSES = 200  # Of each example that is given.
MOST_FIRINGS = 150  # That are judged, besides the given examples and the edges.
MOST_UNPROVED = 3  # After this many firings with no proof, z3 is spared the rest.
MOST_NUMBERS = 12  # Of a rule's source, the largest.
MOST_OBJECTS = 1_000  # That are looked through for those numbers.
# An edge is a constant next to a number in the rule's source, where a `<` for a `<=` would show.
FIRINGS_AN_EDGE = 8
COMMON_CONSTANT = 2  # An edge this near to zero is met by chance anyway.
RANDOM_DEPTHS = (2, 3, 4)
# An edge is put into the smallest shapes that fired, and the smallest parts of some random ones.
FIRED_SHAPES, OTHER_SHAPES, EDGE_TRIALS = 40, 400, 300


def check_rule(rule: Rule, examples: Sequence[Expr], assume: Assume) -> Verdict:
    if isinstance(rule, StatedRule):
        return _for_all_values(rule, assume)
    return _on_examples(rule, examples, assume)


def _blamed(verdict: Verdict, rule: Rule, before: Expr, after: Expr) -> Verdict:
    step = Step(rule.name, before, after, (rule.statement,))
    return replace(verdict, detail=f"{rule.name} turns {before} into {after}", step=step)


def _for_all_values(rule: StatedRule, assume: Assume) -> Verdict:
    shapes, after, guard = rule.pattern
    conditions = [*map(str, guard), *map(str, read_conditions(assume))]
    names = variables(*shapes, after, *guard)
    verdicts = [ExpressionJudge(shape, after, conditions, more=names).verdict() for shape in shapes]
    for shape, verdict in zip(shapes, verdicts, strict=True):
        if not verdict:
            return _blamed(verdict, rule, shape, after)
    if tested := [verdict for verdict in verdicts if verdict.status == "tested"]:
        return tested[0]
    # If any shape has no written proof, the rule has none.
    weakest = next((verdict for verdict in verdicts if not verdict.write_proof), verdicts[0])
    return replace(weakest, detail=f"for all values, {weakest.detail}")


def _on_examples(rule: Rule, given: Sequence[Expr], assume: Assume) -> Verdict:
    tried = dict.fromkeys(node for expr in _trials(given) for node in nodes(expr))
    fired = {node: answer for node in tried if isinstance(answer := rule(node), Expr)}
    ordered = sorted(fired, key=lambda node: node.size)
    edges = _at_edges(rule, ordered)
    fired |= edges
    # Judge the smallest uses, and as many again that are spread over all sizes.
    spread = ordered[:: max(1, 2 * len(ordered) // MOST_FIRINGS)]
    chosen = dict.fromkeys(
        [*ordered[: MOST_FIRINGS // 2], *spread, *edges, *(e for e in given if e in fired)]
    )
    conditions, counts = read_conditions(assume), {"proved": 0, "tested": 0}
    for node in chosen:
        if not seconds_left() and any(counts.values()):
            break
        try:
            judge = ExpressionJudge(node, fired[node], _about(conditions, node))
            verdict = judge.verdict(use_z3=node in given or counts["tested"] < MOST_UNPROVED)
        except NeverDefined:
            continue
        if not verdict:
            return _blamed(verdict, rule, node, fired[node])
        counts[verdict.status] += 1
    if not sum(counts.values()):
        raise Error(
            f"{rule.name} never fired on {len(tried):,} expressions, so there is nothing to judge; "
            "give it some that it should fire on: check(rule, [...])"
        )
    done = f"{counts['proved']} proved, {counts['tested']} tested"
    done += "" if seconds_left() else "; the time limit left no room for more"
    return Verdict("tested", f"right in each of the {sum(counts.values())} uses tried ({done})")


def _about(conditions: Sequence[Condition], expr: Expr) -> list[str]:
    names = {var.name for var in variables(expr)}
    return [str(condition) for condition in conditions if names.issuperset(condition.names)]


def _trials(given: Sequence[Expr]) -> Iterator[Expr]:
    """The examples, near misses of them, and random expressions."""
    rng = random.Random(0)
    yield from given
    for expr in given:
        for _ in range(NEAR_MISSES):
            part = rng.choice(nodes(expr))
            is_number = isinstance(part, Const)
            other = Const(rng.randint(-4, 9)) if is_number else random_expression(rng, 1)
            if (changed := substitute(expr, {part: other})).is_writable:
                yield changed
    for depth in itertools.islice(itertools.cycle(RANDOM_DEPTHS), RULE_TRIALS):
        yield random_expression(rng, depth)


def _numbers(function: object) -> list[int]:
    """The integers that a function's code holds or names."""
    if not inspect.isfunction(function):
        return []
    named = inspect.getclosurevars(function)
    found = [function.__code__, *named.globals.values(), *named.nonlocals.values()]
    found += function.__defaults__ or ()
    for each in itertools.islice(found, MOST_OBJECTS):  # The list grows on the way.
        if isinstance(each, CodeType | tuple | frozenset):
            found += each.co_consts if isinstance(each, CodeType) else each
    numbers = {abs(n) for n in found if type(n) is int and abs(n) < limits.LARGEST_LITERAL // 2}
    return sorted(numbers)[-MOST_NUMBERS:]


def _at_edges(rule: Rule, fired: Sequence[Expr]) -> dict[Expr, Expr]:
    """Uses of the rule with a constant on either side of each number in its source."""
    rng = random.Random(0)
    found: dict[Expr, Expr] = {}
    parts = {node: None for _ in range(EDGE_TRIALS) for node in nodes(random_expression(rng, 2))}
    shapes = [*fired[:FIRED_SHAPES], *sorted(parts, key=lambda node: node.size)[:OTHER_SHAPES]]
    places = [(e, c) for e in shapes for c in nodes(e) if isinstance(c, Const)]
    for number in _numbers(rule.function):
        for edge in (number - 1, number, number + 1, 2 * number, 1 - number, -number, -1 - number):
            if abs(edge) <= COMMON_CONSTANT:
                continue
            moved = (substitute(e, {c: Const(edge)}) for e, c in places)
            uses = (
                (e, new)
                for e in moved
                if all(map(_may_be_positive, divisors(e))) and isinstance(new := rule(e), Expr)
            )
            found.update(itertools.islice(uses, FIRINGS_AN_EDGE))
    return found


def _may_be_positive(divisor: Expr) -> bool:
    return not isinstance(divisor, Const) or divisor.value > 0
