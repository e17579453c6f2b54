import os


def pytest_runtest_setup(item):
    """On a slow machine a cell would show its progress, and nbval would count that as an output."""
    if item.path.suffix == ".ipynb":
        os.environ["AFFINE_LESSONS_MEDIUM"] = "compared"
    else:
        os.environ.pop("AFFINE_LESSONS_MEDIUM", None)
