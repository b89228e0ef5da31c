"""Records can be renamed and reshaped, and what was stored before still opens."""

import json
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

import fdagui
from fdagui.data.record import RECORD_TYPES, UPGRADES
from fdagui.plugin import IMPORTANCE, Note, Record, upgrade
from fdagui.report import as_command

simulated = runpy.run_path(str(Path(__file__).with_name("make_stored_files.py")))["simulated"]


@pytest.fixture(autouse=True)
def forgetting_new_types():
    yield
    ours = f"{__name__.partition('.')[0]}."
    for name in [name for name in RECORD_TYPES if name in {ours + n for n in ("Old", "First")}]:
        del RECORD_TYPES[name]
    for key in [key for key in UPGRADES if key[0] == f"{ours}Old"]:
        del UPGRADES[key]


def saved(value, path):
    fdagui.save_project(fdagui.Project(simulated(), state={"value": value}), path)


def test_a_record_is_renamed_and_upgraded_twice(tmp_path):
    class Old(Record):
        width: float

    saved(Old(3.0), path := tmp_path / "old.fdaproject")
    del RECORD_TYPES[Old.saved_as]

    class New(Record, saved_as="Old", version=3):
        radius: float

    # Until there are upgrades, it is kept as it is.
    assert fdagui.load_project(path).missing_plugins
    upgrade(New.saved_as, to=3)(lambda fields: {"radius": fields["diameter"] / 2})
    upgrade(New.saved_as, to=2)(lambda fields: {"diameter": fields["width"]})
    project = fdagui.load_project(path)
    assert (type(project.state["value"]), project.state["value"].radius) == (New, 1.5)
    assert not project.warnings


def test_two_records_cannot_share_a_name():
    class First(Record):
        pass

    with pytest.raises(TypeError, match="both be saved as"):

        class Second(Record, saved_as="First"):
            pass


def test_a_note_keeps_its_code(tmp_path):
    saved(Note("cropped", "They were cropped."), path := tmp_path / "note.fdaproject")
    note = fdagui.load_project(path).state["value"]
    assert (note, note.code) == ("They were cropped.", "cropped")


@pytest.fixture(scope="module")
def as_released(files):
    """What version 0.1 itself made of its stored files."""
    return json.loads((files / "version1_answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["classification", "regression", "irregular", "stopping"])
def test_a_version_1_model_predicts_as_it_did(name, files, as_released):
    model = fdagui.load_model(files / "formats" / "version1" / f"{name}.fdamodel")
    outputs = model.assess(simulated(seed=1)).outputs
    np.testing.assert_allclose(outputs, as_released["models"][name], atol=1e-5)


def test_a_version_1_project_opens_whole_and_saves_again(files, as_released, tmp_path):
    first = fdagui.load_project(files / "formats" / "version1" / "study.fdaproject")
    fdagui.save_project(first, tmp_path / "again.fdaproject")
    for project in (first, fdagui.load_project(tmp_path / "again.fdaproject")):
        assert project.warnings == ()
        for run, then in zip(project.runs, as_released["runs"], strict=True):
            result = run.result
            assert result.headline == then["headline"]
            assert result.methods_text == then["methods_text"]
            assert [[view.title for view in s.views] for s in result.sections] == then["views"]
            assert [child.headline for child in result.children] == then["candidates"]
            assert set(shlex.split(then["command"])) <= set(shlex.split(as_command(result)))
            outputs = result.model.assess(simulated(seed=1)).outputs
            np.testing.assert_allclose(outputs, then["outputs"], atol=1e-5)
        assert IMPORTANCE in [section.key for section in project.runs[0].result.sections]
