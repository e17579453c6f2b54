import json

import pytest

from affine_lessons.history.recorded import RECORDINGS
from affine_lessons.judge.real_mlir import execute


@pytest.mark.parametrize("file", sorted(RECORDINGS.glob("*.json")), ids=lambda file: file.stem)
def test_a_recording_is_what_the_real_tool_says(file, need):
    kept = json.loads(file.read_text(encoding="utf-8"))
    status, output = execute(need("mlir-opt-22"), kept["input"], tuple(kept["flags"]), 60)
    assert kept["version"].startswith("22.")
    assert status == kept["status"]
    assert status == "crashed" or output == kept["output"]
