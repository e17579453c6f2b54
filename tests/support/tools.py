"""Outside programs that some tests use. A user may lack them, but CI must not skip a test."""

import os
import shutil
from typing import NoReturn

import pytest


def need(*names: str) -> str:
    """The path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or missing(" or ".join(names))


def missing(what: str) -> NoReturn:
    """Skip the running test for want of something, or fail it in CI."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")
