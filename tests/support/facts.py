"""Holds the passes' facts against a run: the interpreter gives the values, and z3 the helpers."""

from collections import Counter
from contextlib import suppress

import z3

import affine_lessons as al
from affine_lessons.kernel.polynomials import Poly
from affine_lessons.program.definitions import define
from affine_lessons.program.interpreter import call
from affine_lessons.program.intervals import Intervals
from affine_lessons.program.machine import Machine
from affine_lessons.program.memory import Buffer
from affine_lessons.program.operations import prepare
from affine_lessons.program.refs import Ref
from affine_lessons.program.scope import Scope
from affine_lessons.program.walking import visit
from affine_lessons.prover.facts import Fact
from support.programs import random_inputs, random_program


def claims(module):
    """For each op with no regions: what is said to hold once it has run, and each value's form."""
    scope, found = Scope(), {}
    for op in visit(module.ops, scope):
        if not op.regions and op.results:
            define(scope, op)
            loops = filter(None, map(scope.loop, scope.parents))
            values = [*op.results, *(axis.counter for loop in loops for axis in loop.axes)]
            forms = {value: scope.value(value) for value in values if scope.bits(value.type)}
            mentions = [Fact(form, "") for form in forms.values()]
            clauses = scope.knowledge.around(mentions + scope.path)[len(mentions) :]
            for value, form in forms.items():
                low, high = Intervals(scope, scope.intervals).of(Ref(value))
                clauses += [Fact(form - low, ""), Fact(-form + high, "")]
            found[op] = clauses, forms, scope.tests.get(op.result), scope.definitions.get(op.result)
    return found


def can_hold(clauses, frame):
    """Are there values for the helpers, such as a loop's trip number, that make all these true?"""
    free = {}

    def atom_value(atom):
        if isinstance(atom, Ref):
            known = frame.get(atom.value)
            return known if type(known) is int else free.setdefault(atom, z3.FreshInt())
        p, q = number(atom.p), number(atom.q)
        return p // q if type(p) is type(q) is int else (z3.IntVal(0) + p) / q

    def number(poly):
        total = 0
        for monomial, product in poly.terms.items():
            for atom in monomial:
                product = product * atom_value(atom)
            total = total + product
        return total

    def truth(clause):
        if isinstance(clause, Fact):
            return number(clause.poly) >= 0
        return z3.Or([z3.And(list(map(truth, option))) for option in clause.options])

    solver = z3.SimpleSolver()
    solver.add(*map(truth, clauses))
    return solver.check() != z3.unsat


def check_run(module, said, arguments, visits_per_op=2):
    """Returns how many visits were checked."""
    visits = Counter()

    def watch(op, frame):
        if op not in said or visits[op] == visits_per_op or type(frame[op.result]) is not int:
            return
        visits[op] += 1
        clauses, forms, test, definition = said[op]
        clauses = [*clauses, *(test.given(frame[op.result]) if test else ())]
        for value, form in forms.items():
            clauses += [Fact(form - frame[value], ""), Fact(Poly.of(frame[value]) - form, "")]
        assert can_hold(clauses, frame), (op, arguments)
        if definition and not definition.only_if:
            point = {value.name: frame[value] for value in op.operands}
            if all(type(number) is int for number in point.values()):
                values = [al.evaluate(expr, **point) for expr in definition.exprs]
                assert (max if definition.kind == "max" else min)(values) == frame[op.result], op

    entry = module.functions()["f"]
    memory = Buffer("%mem", (64,), initial=lambda at: at[0] * 7 % 11)
    machine = Machine(module, prepare, 500, watch=watch)
    with suppress(al.Error):
        call(machine, entry, [*arguments, memory][: len(entry.body.arguments)])
    return visits.total()


def holds_on_every_run(seed):
    module = al.parse(random_program(seed))
    said = claims(module)
    return sum(check_run(module, said, arguments) for arguments in random_inputs(seed, 2))
