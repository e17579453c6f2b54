"""The two sides of grading, which share nothing but JSON.

The student's side runs the student's cells, and is not trusted. The judge runs the checks. When
one needs a name that the handout does not give, the judge asks the other side for its value.
"""

from __future__ import annotations

import builtins
import copy
import functools
import json
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from affine_lessons.course import grading
from affine_lessons.course.session import Report, Session
from affine_lessons.course.values import Written, packed, unpacked
from affine_lessons.passes import Pattern
from affine_lessons.proofs import Checked
from affine_lessons.simplifier import Rule


class Judge:
    def __init__(self, ask: Callable[[str], Report]) -> None:
        self.session, self.task = Session(self._answer), ""
        self.ask = functools.cache(ask)  # So that no answer is one thing here and another there.

    def run(self, kind: str, task: str, source: str) -> Report:
        if task != self.task:
            self.task = task
            self.ask.cache_clear()
            self.answers: dict[str, object] = {}
        return self.session.run(source)

    def _answer(self, name: str) -> object:
        if name not in self.answers:
            kind, value = self._request("fetch", name)
            if kind == "missing":
                raise KeyError(name)
            function = functools.partial(self._request, "call", name)
            rule = Rule(name, "the student's", function)
            self.answers[name] = {"function": function, "rule": rule}.get(kind, value)
        return self.answers[name]

    def _request(self, *words: object, **named: object) -> Any:
        reply = self.ask(json.dumps(packed([words, named])))
        grading.require("failed" not in reply, str(reply.get("failed")))
        with grading.located():
            return unpacked(reply["value"])


class Student:
    def __init__(self) -> None:
        self.own = Session()
        self.handout = Session(self.own.names.__getitem__)
        self.task, self.answers = "", ""  # The text of the answers that have run.
        self.fixed: set[str] = set()  # The names that this task gives.

    def run(self, kind: str, task: str, source: str) -> Report:
        if task != self.task and kind != "scratch":
            self.task, self.fixed = task, set()
        if kind == "given":
            before = dict(self.handout.names)
            self.handout.run(source)
            for name, value in self.handout.names.items():
                if name not in before or before[name] is not value:
                    self.own.names[name] = _copy(value)
                    self.fixed.add(name)
            return {}
        self.answers += "" if kind == "scratch" else f"\n{source}"
        self._put_back()
        report = self.own.run(source)
        if kind == "answer":  # What the answer itself rebinds, it means to.
            self.fixed -= self._rebound().keys()
        return report

    def reply(self, request: str) -> Report:
        """To the judge, which fetches an answer by its name, or calls it."""
        (verb, name, *arguments), named = unpacked(json.loads(request))
        self._put_back()
        try:
            with grading.located():
                if verb == "fetch":
                    return {"value": packed(self._fetch(name))}
                return {"value": packed(grading.call(self.own.names[name], *arguments, **named))}
        except grading.Failed as failed:
            return {"failed": failed.message}

    def _fetch(self, name: str) -> tuple[str, object]:
        if name not in self.own.names:
            return "missing", None
        value = self.own.names[name]
        if isinstance(value, Checked):  # The judge takes its text, and checks that again.
            proved = [each for each in self.own.names.values() if isinstance(each, Checked)]
            value = Written((*self.own.proofs, *((p.name, p.text) for p in (*proved, value))))
        if callable(value) or isinstance(value, Pattern):
            return "rule" if isinstance(value, Rule) else "function", None
        return "value", value

    def _rebound(self) -> dict[str, Any]:
        """The names of Python's or the handout's that now mean something else, as they were."""
        meant, own = vars(builtins) | self.handout.names, self.own.names
        shared = [name for name in own if name in meant and not name.startswith("_")]
        return {name: meant[name] for name in shared if not _is_same(meant[name], own[name])}

    def _put_back(self) -> None:
        """Undo a passing `lb = 3`. After `min = 3`, an answer that calls `min` means Python's."""
        for name, meant in self._rebound().items():
            if _is_tool(meant):
                use = rf"(?<![\w.]){name}" + (r"\(" if callable(meant) else r"\.")
                if not _is_tool(self.own.names[name]) and re.search(use, self.answers):
                    self.own.names[name] = meant
            elif name in self.fixed:
                self.own.names[name] = _copy(meant)


def _is_tool(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _is_same(one: object, other: object) -> bool:
    return one is other or (type(one) is type(other) in (list, dict, set) and one == other)


def _copy(value: object) -> object:
    return copy.copy(value) if type(value) in (list, dict, set) else value
