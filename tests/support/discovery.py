"""Find every widget or exercise, so that a new one is tested without being listed anywhere."""

import importlib
import pkgutil
import random
from itertools import product
from math import prod

import pytest

from affine_lessons import lessons


def every(kind: type) -> list:
    """A pytest parameter for each `kind` at the top level of a module in `lessons`."""
    found = {}
    for package in (lessons,):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for name, value in vars(importlib.import_module(module.name)).items():
                if isinstance(value, kind):
                    found.setdefault(value, f"{module.name.removeprefix('affine_lessons.')}.{name}")
    return [pytest.param(value, id=name) for value, name in found.items()]


def sweep(widget):
    """Every setting if they are few. Else each control's range, the corners and a sample."""
    ranges = {name: control.values for name, control in widget.controls.items()}
    if prod(map(len, ranges.values())) <= 500:
        combinations = list(product(*ranges.values()))
    else:
        yield from ({name: value} for name, values in ranges.items() for value in values)
        pick = random.Random(0).choice
        combinations = list(product(*((values[0], values[-1]) for values in ranges.values())))
        combinations += [[pick(values) for values in ranges.values()] for _ in range(200)]
    yield from (dict(zip(ranges, values, strict=True)) for values in combinations)
