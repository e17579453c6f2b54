"""Checks what no single op can: SSA order, terminators, calls, and valid dims and symbols."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.expr import advice
from affine_lessons.mlir import types
from affine_lessons.mlir.dialects import KNOWN, scf
from affine_lessons.mlir.dialects.syntax import Syntax, require_types, types_of
from affine_lessons.mlir.ops import TERMINATORS, Module, Op, Value, applied_maps, require
from affine_lessons.mlir.roles import Role, Roles

_PARENTS = {"func.func": "builtin.module", "func.return": "func.func"}  # Where each must stand.


def verify(module: Module) -> Roles:
    """Raise an error at the first fault. Return the roles that were worked out on the way."""
    verifier = _Verifier()
    verifier.check_ops(module.ops, None, set())
    return verifier.roles


def verify_op(op: Op, visible: set[Value], roles: Roles, module: Module) -> None:
    """The same for one new op, among values whose roles are known."""
    verifier = _Verifier()
    verifier.roles = roles
    verifier.functions = {f.attributes["name"].strip('"'): f for f in module.walk("func.func")}
    verifier.check_op(op, visible)


class _Verifier:
    """`if ...: require(False, ...)` saves building a message for each op that is fine."""

    def __init__(self) -> None:
        self.roles = Roles()
        self.functions: dict[str, Op] = {}
        self.knows_roles = True  # An unknown op may make symbols of all that stands outside it.
        self.well_formed: set[tuple[object, ...]] = set()

    def check_ops(self, ops: Sequence[Op], parent: Op | None, visible: set[Value]) -> None:
        outer_functions = self.functions
        is_module = parent is None or parent.name == "builtin.module"
        if is_module or "func.func" in [op.name for op in ops]:
            self.functions = _functions(ops)
        added: list[Value] = []
        for op in ops:
            if op.name in TERMINATORS:
                require(op is ops[-1] and not is_module, op, "must be the last op of a body")
            if op.name in _PARENTS and parent and parent.name in KNOWN:
                require(parent.name == _PARENTS[op.name], op, f"cannot stand in {parent.name}")
            self.check_op(op, visible)
            if op.results:
                self.roles.define(op, parent)
            for value in op.results:
                if value not in visible:
                    added.append(value)
                    visible.add(value)
        visible.difference_update(added)
        self.functions = outer_functions

    def check_op(self, op: Op, visible: set[Value]) -> None:
        for value in op.operands:
            if value not in visible:
                require(False, op, f"uses {value}, which is not defined before it in this function")
        if syntax := KNOWN.get(op.name):
            self._check_form(op, syntax)
            if "maps" in op.attributes and self.knows_roles:
                self._check_roles(op)
        if op.name == "scf.parallel":
            steps = [self.roles.constants.get(each.step, 1) for each in scf.ranges(op)]
            require(min(steps) > 0, op, "needs positive steps")
        if op.name == "func.call":
            self._check_call(op)
        if op.regions:
            outer, is_function = self.knows_roles, op.name == "func.func"
            self.knows_roles = is_function or (outer and op.name in KNOWN)
            self._check_regions(op, set() if is_function else visible)
            self.knows_roles = outer

    def _check_form(self, op: Op, syntax: Syntax) -> None:
        """Repeated lines share their attributes. If they share their types too, one check does."""
        its_types = [value.type for value in op.operands + op.results]
        form = op.name, id(op.attributes), op.regions, len(op.results), *its_types
        if form not in self.well_formed:
            _check_counts(op, syntax)
            if "maps" in op.attributes:
                _check_map_operands(op)
            syntax.verify(op)
            self.well_formed.add(form)

    def _check_regions(self, op: Op, visible: set[Value]) -> None:
        for region in op.regions:
            own = [value for block in region for value in block.arguments]
            if len(region) > 1 or op.name not in KNOWN:
                # Branches, or a meaning that we do not know, decide what runs first.
                own += [value for block in region for inner in block.ops for value in inner.results]
            visible.update(own)
            for block in region:
                self.roles.enter(op, block)
                self.check_ops(block.ops, op, visible)
            visible.difference_update(own)

    def _check_call(self, op: Op) -> None:
        name = op.attributes["callee"]
        callee = self.functions.get(name.strip('"'))
        require(callee, op, f"names @{name}, which is neither defined nor declared")
        assert callee
        require_types(op, "arguments", op.operands, types_of(callee.attributes["inputs"]))
        require_types(op, "results", op.results, types_of(callee.attributes["outputs"]))

    def _check_roles(self, op: Op) -> None:
        for found, operands in applied_maps(op):
            for number, value in enumerate(operands):
                wanted_role = "dim" if number < len(found.dims) else "symbol"
                if not may_stand_as(wanted_role, self.roles[value], op.name):
                    reason = self.roles.reason(value)
                    require(False, op, f"cannot use {value} as a {wanted_role}: it {reason}")


def may_stand_as(position: str, role: Role, op_name: str) -> bool:
    """Does MLIR accept a value with this role as a "dim" or a "symbol" of this op?"""
    if op_name in ("affine.min", "affine.max"):
        return True
    if role is Role.NEITHER:
        return op_name == "affine.apply"
    return position == "dim" or role is not Role.DIM


def _check_counts(op: Op, syntax: Syntax) -> None:
    if len(op.operands) < syntax.least_operands:
        require(False, op, f"needs {syntax.least_operands} operand(s)")
    if syntax.result_count not in (None, len(op.results)):
        require(False, op, f"needs {syntax.result_count} result(s)")
    if syntax.region_count not in (None, len(op.regions)):
        require(False, op, f"needs {syntax.region_count} region(s)")


def _check_map_operands(op: Op) -> None:
    wanted = sum(len(each.inputs) for each in op.attributes["maps"])
    # Before the maps' operands come the memref, any stored value, or any initial values.
    own = {"affine.load": 1, "affine.store": 2, "affine.for": len(op.results)}.get(op.name, 0)
    require(len(op.operands) == wanted + own, op, f"needs {wanted + own} operand(s)")
    for _, operands in applied_maps(op):
        require_types(op, "map operands", operands, [types.INDEX] * len(operands))


def _functions(ops: Sequence[Op]) -> dict[str, Op]:
    found: dict[str, Op] = {}
    for op in ops:
        if op.name == "func.func":
            name = op.attributes["name"].strip('"')
            require(name not in found, op, f"@{name} is defined twice; {advice.SPLIT_INPUT}")
            found[name] = op
    return found
