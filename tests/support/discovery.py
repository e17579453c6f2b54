"""Find every widget or exercise, so that a new one is tested without being listed anywhere."""

import importlib
import pkgutil

import pytest

from affine_lessons import course, views


def every(kind: type) -> list:
    """A pytest parameter for each `kind` at the top level of a module in `views` or `course`."""
    found = {}
    for package in (views, course):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for name, value in vars(importlib.import_module(module.name)).items():
                if isinstance(value, kind):
                    found.setdefault(value, f"{module.name.removeprefix('affine_lessons.')}.{name}")
    return [pytest.param(value, id=name) for value, name in found.items()]
