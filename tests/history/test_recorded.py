import json

import pytest

import affine_lessons as al
from affine_lessons.course.workspace import lessons
from affine_lessons.history.recorded import RECORDINGS, recorded_tools, tool_answers
from affine_lessons.judge.real_mlir import run_tool
from affine_lessons.lessons.patch_to_test.audit import PASS
from support.notebooks import read


@pytest.mark.parametrize("file", sorted(RECORDINGS.glob("*.json")), ids=lambda file: file.stem)
def test_a_recording_is_what_the_real_tool_says(file, need, monkeypatch):
    monkeypatch.setenv("MLIR_OPT", need("mlir-opt-22"))
    kept = json.loads(file.read_text(encoding="utf-8"))
    status, output = run_tool("mlir-opt", kept["input"], tuple(kept["flags"]), 60)
    assert kept["version"].startswith("22.")
    assert status == kept["status"]
    assert status == "crashed" or output == kept["output"]


@pytest.mark.slow
def test_the_recorded_audit_is_whole_and_is_what_the_real_tools_say(need, monkeypatch):
    monkeypatch.setenv("MLIR_OPT", need("mlir-opt-22"))
    monkeypatch.setattr("affine_lessons.history.recorded.run_tool", None)
    asked = set()

    def both(*question):
        asked.add(question[:3])
        assert (answer := recorded_tools(*question)) == run_tool(*question)
        return answer

    (cell,) = [each for each in read(lessons()[8]).cells if each.source.startswith("tests = ")]
    found = al.audit(cell.source.split('"""')[1], PASS, assume="no-overflow", tools=both)
    assert al.report(found.refuted[0]).is_confirmed
    assert len(asked) == len(tool_answers())
