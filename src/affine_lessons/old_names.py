"""Modules that have moved since a release. Learners keep their notebooks, so old paths work."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "course.lesson00": "lessons.reading_ir.exercises",
    "views.lesson00": "lessons.reading_ir.figures",
    "course.lesson01": "lessons.min_folding.exercises",
    "views.lesson01": "lessons.min_folding.figures",
    "course.lesson02": "lessons.semi_affine.exercises",
    "views.lesson02": "lessons.semi_affine.figures",
    "course.lesson03": "lessons.flattening.exercises",
    "views.lesson03": "lessons.flattening.figures",
    "course.lesson04": "lessons.uplift.exercises",
    "views.lesson04": "lessons.uplift.figures",
    "course.lesson05": "lessons.raising.exercises",
    "views.lesson05": "lessons.raising.figures",
    "course.lesson06": "lessons.review.exercises",
    "views.lesson06": "lessons.review.figures",
}
_PREFIX = "affine_lessons."


class OldNames:
    """Answers an import of an old path with the module that is now at the new one."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        moved = name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in MOVED
        return ModuleSpec(name, self) if moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes an empty module, which `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        home = _PREFIX + MOVED[module.__name__.removeprefix(_PREFIX)]
        sys.modules[module.__name__] = importlib.import_module(home)
