import os
import sysconfig

import pytest

from support import tools

# As if the environment were activated: nbgrader looks for its own helper programs on the PATH.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
collect_ignore_glob = ["*.ipynb"]  # Notebooks here are data for tests, and not for nbval to run.


def pytest_itemcollected(item):
    if item.path.parent.name == "browser":
        item.add_marker("slow")


@pytest.fixture(scope="session")
def need():
    """`need("mlir-opt-22")` is that program's path. Without it a test skips, or fails in CI."""
    return tools.need


@pytest.fixture
def set_medium(monkeypatch):
    """`set_medium("book")` makes outputs as they are made for the book."""
    from affine_lessons.views.view import MEDIUM_VARIABLE

    return lambda medium: monkeypatch.setenv(MEDIUM_VARIABLE, medium)


@pytest.fixture(autouse=True)
def private_jupyter(monkeypatch, tmp_path_factory):
    """Keep the tests out of the user's own Jupyter settings and list of trusted notebooks."""
    home = tmp_path_factory.getbasetemp() / "jupyter"
    home.mkdir(exist_ok=True)
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(home / name.lower()))
