import subprocess
import sys

import pytest


@pytest.fixture
def cli(tmp_path):
    def call(*words, stdin="", status=0):
        command = [sys.executable, "-m", "affine_lessons", *words]
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return call
