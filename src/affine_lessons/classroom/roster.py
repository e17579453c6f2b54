"""Who is who: the name in the gradebook for each hand-in, across downloads and sets."""

from __future__ import annotations

import copy
import re
from collections import Counter

from affine_lessons.classroom.engine import ProblemSet
from affine_lessons.classroom.submitted import HandIn, Receipt, digest, receipt_in

LONGEST_NAME = 60


class Roster:
    def __init__(self, problem_set: ProblemSet) -> None:
        filed = {name: receipts(problem_set, name) for name in sorted(problem_set.all_sets())}
        self.here = filed.get(problem_set.name, {})
        self.everyone = [each for found in filed.values() for each in found.items()]

    def enrol(self, hand_ins: list[HandIn]) -> dict[str, HandIn]:
        """Whose each hand-in is. Namesakes get their number after their name."""
        namesakes = Counter(_safe(each.receipt.name).casefold() for each in hand_ins)
        students: dict[str, HandIn] = {}
        for hand_in in hand_ins:
            new = hand_in.receipt
            student = self._known(new) or self._name(new, namesakes[_safe(new.name).casefold()] > 1)
            while student.casefold() in map(str.casefold, students):  # macOS ignores case.
                student += f"_{digest(new.name.encode())}"
            students[student] = hand_in
            self.here.setdefault(student, new)
        return students

    def _known(self, new: Receipt) -> str:
        """By number, whatever has become of the name."""
        origin = new.origin
        for student, old in self.here.items():
            is_same = (old.origin.lms, old.origin.number) == (origin.lms, origin.number)
            is_unmasked = old.origin.is_anonymous and origin.canvas_user
            if origin.lms and (is_same or (is_unmasked and old.origin.upload == origin.upload)):
                return student
        for student, old in self.everyone:
            is_same = old.origin.canvas_user == origin.canvas_user
            if origin.canvas_user and is_same and not self._is_anothers(student, new):
                return student
        return ""

    def _name(self, new: Receipt, is_shared: bool) -> str:
        name = _safe(new.name)
        tagged = f"{name}_{new.number or digest(new.name.encode())}"
        names = {student for student, _ in self.everyone}
        has_namesakes = any(student == f"{name}_{old.number}" for student, old in self.everyone)
        if is_shared or tagged in names or (has_namesakes and new.number):
            return tagged
        name = next((s for s in names if name not in names and s.lower() == name.lower()), name)
        return tagged if self._is_anothers(name, new) else name

    def _is_anothers(self, student: str, new: Receipt) -> bool:
        if student in self.here and new.number and self.here[student].number:
            return self.here[student].number != new.number
        users = {old.origin.canvas_user for each, old in self.everyone if each == student}
        return bool(new.origin.canvas_user and users - {"", new.origin.canvas_user})

    def find(self, name: str) -> str:
        """The one student whom a teacher means by a name or a number, if there is just one."""
        found = [s for s, old in self.here.items() if name in (s, old.name, old.number)]
        return found[0] if name and len(found) == 1 else ""


def receipts(problem_set: ProblemSet, name: str) -> dict[str, Receipt]:
    """Of all who have handed in the set `name` of the same course."""
    other = copy.copy(problem_set)
    other.name = name
    return {each: receipt_in(other.folder("submitted", each), each) for each in other.students()}


def _safe(name: str) -> str:
    """nbgrader puts a student's name into paths and glob patterns as it is."""
    return re.sub(r"[^\w .,'@-]", "_", name)[:LONGEST_NAME].strip(" .") or "unnamed"
