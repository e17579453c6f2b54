"""Answers to a proof exercise that take no idea."""

from affine_lessons.expr import Division, nodes
from affine_lessons.proofs import MOVES


def lazy_proofs(exercise):
    """The claim as its own proof, by each move: alone, and after a `let` for every division."""
    heading = [
        line for line in exercise.source.splitlines() if line.startswith(("given", "loop", "claim"))
    ]
    claim = heading[-1].removeprefix("claim ")
    if exercise.theorem.loop:
        heading.insert(-1, f"invariant {claim}")
        yield "\n".join(heading)
        return
    statement = exercise.theorem.statement
    every = [node for each in (*statement.givens, *statement.claims) for node in nodes(each)]
    lets = [
        f"let c{k} = {node}\n{node.lhs} <= ({node.rhs})*c{k} < {node.lhs} + {node.rhs} by divide"
        if node.word == "ceildiv"
        else f"let q{k}, r{k} = divide({node.lhs}, {node.rhs})"
        for k, node in enumerate(dict.fromkeys(n for n in every if isinstance(n, Division)))
    ]
    for start in ([], lets):
        yield "\n".join([*heading, *start, "0 == 0 by algebra"])
        for move in MOVES:
            yield "\n".join([*heading, *start, f"{claim} by {move}"])
