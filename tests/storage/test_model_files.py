import io
import json
import runpy
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fdagui
from fdagui import InputError
from fdagui.storage import archive

STORED = runpy.run_path(str(Path(__file__).with_name("make_stored_files.py")))
simulated = STORED["simulated"]

PREDICT_ALL = """
import sys, pathlib, numpy, fdagui
folder = pathlib.Path(sys.argv[1])
new = fdagui.load_project(folder / "new.fdaproject").data
for path in folder.glob("*.fdamodel"):
    said = fdagui.load_model(path).assess(new)
    numpy.save(path.with_suffix(".npy"), numpy.column_stack([said.outputs, said.unusual]))
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.fdamodel"
    fdagui.fit(simulated(), "amount", "pls(components=2)").save(path)
    return path


def rewritten(path, folder, change):
    """A copy in which `change(name, content)` has been through every member."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(folder / "new.fdamodel", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return folder / "new.fdamodel"


def as_npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_every_method_predicts_the_same_in_a_new_process(tmp_path):
    data, new = simulated(), simulated(seed=1)
    models = {
        f"{recipe} for {goal}": model
        for goal in STORED["TARGETS"]
        for recipe, model in STORED["every_model"](goal).items()
    }
    models["auto"] = fdagui.fit(data, "amount")
    models["stopping"] = fdagui.early(data, "class", "lda", repeats=4).stopping_model
    fdagui.save_project(fdagui.Project(new), tmp_path / "new.fdaproject")
    for number, model in enumerate(models.values()):
        model.save(tmp_path / f"{number}.fdamodel")
    subprocess.run([sys.executable, "-c", PREDICT_ALL, tmp_path], check=True)
    for number, (name, model) in enumerate(models.items()):
        before, after = model.assess(new), np.load(tmp_path / f"{number}.npy")
        np.testing.assert_allclose(after[:, :-1], before.outputs, 1e-10, 1e-12, err_msg=name)
        assert (after[:, -1] == before.unusual).all(), name


def test_the_files_of_every_format_version_still_open(files):
    new = simulated(seed=1)
    for folder in (files / "formats").iterdir():
        for name in ("classification", "irregular", "stopping"):
            predicted = fdagui.load_model(folder / f"{name}.fdamodel").predict(new)
            assert np.mean(predicted == new.columns["class"]) > 0.8
        predicted = fdagui.load_model(folder / "regression.fdamodel").predict(new)
        assert np.corrcoef(predicted, new.columns["amount"])[0, 1] > 0.9
        project = fdagui.load_project(folder / "study.fdaproject")
        assert (project.notes, project.warnings) == ("Some notes", ())
        assert project.runs[0].result.candidates
        assert all(run.result.sections and run.result.verdict for run in project.runs)
        aged = replace(new, columns={**new.columns, "age": np.arange(len(new)) % 7.0})
        for path in folder.glob("*.fdamodel"):
            assert np.mean(fdagui.load_model(path).assess(aged).answered) > 0.8


def test_a_file_holds_only_json_and_plain_arrays(saved):
    with zipfile.ZipFile(saved) as file:
        assert json.loads(file.read("manifest.json"))["version"] == archive.FORMAT_VERSION
        assert json.loads(file.read("state.json"))["records"]
        for name in file.namelist()[2:]:
            assert np.load(io.BytesIO(file.read(name)), allow_pickle=False).dtype.kind in "biufU"


@given(st.data())
def test_damage_is_refused_or_changes_nothing(saved, data):
    content = bytearray(saved.read_bytes())
    position = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        content[position] ^= data.draw(st.integers(1, 255))
    else:
        del content[position:]
    damaged = saved.with_name("damaged.fdamodel")
    damaged.write_bytes(content)
    try:
        model = fdagui.load_model(damaged)
    except InputError as error:
        assert "damaged.fdamodel" in str(error)
    else:
        new = simulated(seed=1)
        assert (model.predict(new) == fdagui.load_model(saved).predict(new)).all()


def test_changed_numbers_fail_the_check_predictions(saved, tmp_path):
    def scaled(name, content):
        if name.endswith(".npy") and (array := np.load(io.BytesIO(content))).shape == (32, 1, 24):
            return as_npy(array * 1.01)
        return content

    with pytest.raises(InputError, match="no longer gives the predictions"):
        fdagui.load_model(rewritten(saved, tmp_path, scaled))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 2', b'"version": 99', "newer version"),
        (b"fdagui.Blend", b"fdagui.Vote", "newer version"),
        (b'"format": "model"', b'"format": "project"', "holds a project"),
        (b"fdagui.Blend", b"this.Blend", "needs a plugin .*: this"),
        (b'"margin"', b'"new_field"', "newer version"),
        (b'"records"', b'"retorts"', "damaged"),
    ],
)
def test_what_cannot_be_understood_is_refused(saved, tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        fdagui.load_model(rewritten(saved, tmp_path, lambda _, text: text.replace(old, new)))
    assert "this" not in sys.modules


def test_pickled_arrays_are_refused(saved, tmp_path):
    pickled = as_npy(np.array([{}], dtype=object))
    changed = rewritten(saved, tmp_path, lambda name, old: pickled if ".npy" in name else old)
    with pytest.raises(InputError, match="damaged"):
        fdagui.load_model(changed)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_JSON_BYTES"])
def test_oversized_files_are_neither_opened_nor_written(saved, tmp_path, monkeypatch, limit):
    model = fdagui.load_model(saved)
    monkeypatch.setattr(archive, limit, 500)
    with pytest.raises(InputError, match="too large"):
        fdagui.load_model(saved)
    with pytest.raises(InputError, match="too large"):
        model.save(tmp_path / "large.fdamodel")
    assert not list(tmp_path.iterdir())


def test_a_loaded_model_meets_new_curves_as_they_come(samples, tmp_path):
    data = fdagui.read(samples / "tecator.csv")
    fitted = fdagui.fit(data.take(range(172)), "class", "savgol(derivative=2) | fpca | lda")
    fitted.save(tmp_path / "m.fdamodel")
    model, x, values = fdagui.load_model(tmp_path / "m.fdamodel"), data.x, data.values[172:]
    batch = model.assess(values)
    for moved in (x.round(2), x + 0.05):
        assert (model.predict(fdagui.Dataset.from_arrays(values, moved)) == batch.values).all()
    for row in (0, 7, 30):
        alone = model.assess(values[row])
        assert (alone.values[0], alone.unusual[0]) == (batch.values[row], batch.unusual[row])
    assert model.assess(np.random.default_rng(0).normal(3, 1, (5, 100))).unusual.all()
    with pytest.raises(InputError, match=r"850 to 1009\.6.* 850 to 1050"):
        model.predict(fdagui.Dataset.from_arrays(values[:, :80], x[:80]))
