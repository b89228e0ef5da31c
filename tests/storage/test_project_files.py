import errno
import os
import subprocess
import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import fdagui
from fdagui import InputError, Project, Run, load_project, save_project
from fdagui.data.record import RECORD_TYPES
from fdagui.plugin import Cancelled, Classifier, PredictorFit, Text
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.storage.samples import SAMPLES

SAVE_FOR_EVER = """
import itertools, sys, numpy, fdagui
data = fdagui.Dataset.from_arrays(numpy.ones((400, 2000)))
for number in itertools.count():
    fdagui.save_project(fdagui.Project(data, notes=str(number)), sys.argv[1])
    print(number, flush=True)
"""


class LevelFit(PredictorFit):
    level: float

    def predict(self, features):
        return np.outer(features[:, -1] - self.level, [-1, 1])

    def views(self, features, target):
        return [Text("The level", "Drawn by a plugin")]


class Level(Classifier):
    """Goes by the last value."""

    id = "level"

    def fit(self, features, target, task):
        return LevelFit(float(features[:, -1].mean()))


@pytest.fixture(scope="module")
def data():
    return fdagui.simulate("gaussian_process", curves=30, points=12)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study Ł.fdaproject"


def test_a_project_reopens_as_it_was_left_without_any_fit(data, path, monkeypatch):
    edited = replace(data, excluded=(3,), ids=("=1+1", "a<b", "Ł\n", *data.ids[3:])).noting(
        "Edited"
    )
    result = fdagui.evaluate(edited, "class", "rkvs | lda")
    state = {"recipe": "fpca | svm", "hidden": (1, 2), "zoom": {"x": float("inf")}}
    save_project(Project(edited, (Run(result, "First", "cm⁻¹"),), "My notes", state), path)

    for id in ("rkvs", "lda", "unusual"):
        monkeypatch.setattr(registry().methods[id], "fit", None)
    project = load_project(path)
    (run,) = project.runs
    assert (run.name, run.comment, project.notes) == ("First", "cm⁻¹", "My notes")
    assert (project.state, project.warnings) == (state, ())
    assert project.data is run.result.data
    assert (project.data.checksum, project.data.excluded) == (edited.checksum, (3,))
    for name in ("metrics", "intervals", "notes", "verdict", "selected", "methods_text"):
        assert getattr(run.result, name) == getattr(result, name)
    assert [s.title for s in run.result.sections] == [s.title for s in result.sections]
    assert (run.result.model.assess(data).outputs == result.model.assess(data).outputs).all()


@pytest.mark.parametrize("changed", [False, True])
def test_a_missing_or_changed_plugin_loses_nothing(data, path, install, monkeypatch, changed):
    install(Level)
    result = fdagui.evaluate(data, "class", "level")
    save_project(Project(data, (Run(result),)), path)
    with monkeypatch.context() as patch:
        if changed:
            patch.setitem(RECORD_TYPES, LevelFit.saved_as, PredictorFit)
        else:
            patch.delitem(RECORD_TYPES, LevelFit.saved_as)
            patch.delitem(registry().methods, "level")
        project = load_project(path)
        (run,) = project.runs
        assert project.missing_plugins == (__name__.partition(".")[0],)
        assert project.missing_plugins[0] in project.warnings[0]
        assert run.result.verdict == result.verdict
        fdagui.write_report(run.result, path.with_suffix(".xlsx"))
        words = openpyxl.load_workbook(path.with_suffix(".xlsx"))["Summary"].values
        assert ("Drawn by a plugin",) in words
        with pytest.raises(InputError, match="plugin"):
            run.result.model.predict(data)
        save_project(replace(project, runs=(replace(run, name="Renamed"),)), path)
    (run,) = load_project(path).runs
    assert run.name == "Renamed"
    assert (run.result.model.predict(data) == result.model.predict(data)).all()


def test_a_changed_method_is_reported_on_every_opening(data, path, install, monkeypatch):
    install(Level)
    save_project(Project(data, (Run(fdagui.evaluate(data, "class", "level"), "Mine"),)), path)
    monkeypatch.setattr(LevelFit, "predict", lambda self, features: features[:, :2])
    save_project(load_project(path), path)
    (warning,) = load_project(path).warnings
    assert "'Mine' no longer gives" in warning


@pytest.mark.parametrize("delay", [0.002, 0.011, 0.03])
def test_killing_a_save_leaves_a_project_that_opens(path, delay):
    command = [sys.executable, "-c", SAVE_FOR_EVER, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as saver:
        saver.stdout.readline()
        time.sleep(delay)
        saver.kill()
    assert load_project(path).data.values.sum() == 400 * 2000


def test_a_full_disk_leaves_the_earlier_file_whole(data, path, monkeypatch):
    def no_space(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    save_project(Project(data, notes="earlier"), path)
    for owner, step in ((np, "save"), (os, "fsync")):
        with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
            patch.setattr(owner, step, no_space)
            save_project(Project(data, notes="later"), path)
        assert load_project(path).notes == "earlier"
        assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs POSIX permissions to bind")
def test_a_read_only_folder_leaves_the_earlier_file_whole(data, path):
    save_project(Project(data, notes="earlier"), path)
    path.parent.chmod(0o555)
    with pytest.raises(InputError, match="Cannot write"):
        save_project(Project(data, notes="later"), path)
    assert load_project(path).notes == "earlier"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")
def test_saving_keeps_links_and_permissions(data, path):
    save_project(Project(data), path)
    path.chmod(0o600)
    link = path.with_name("link.fdaproject")
    link.symlink_to(path)
    save_project(Project(data, notes="later"), link)
    assert link.is_symlink()
    assert (load_project(path).notes, path.stat().st_mode & 0o777) == ("later", 0o600)


def test_cancelling_a_save_changes_nothing(data, path):
    save_project(Project(data, notes="earlier"), path)
    monitor = Monitor(lambda _: monitor.cancel())
    with pytest.raises(Cancelled):
        save_project(Project(data, notes="later"), path, monitor)
    assert load_project(path).notes == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_large_data_are_streamed_without_a_second_copy(path):
    large = fdagui.Dataset.from_arrays(np.zeros((1_000, 10_000)))
    tracemalloc.start()
    try:
        save_project(Project(large), path)
        saving = tracemalloc.get_traced_memory()[1]
        load_project(path)
        opening = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert saving < 0.5 * large.values.nbytes
    assert opening < 1.2 * large.values.nbytes


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file_name)
def test_samples_open_with_their_axes_and_credit(sample):
    data = sample.load()
    assert data.target(sample.target).known.all()
    assert data.curves.axes.x_label == sample.axes.x_label
    assert sample.credit in data.notes
    assert sample.file_name in sample.path.with_name("README.md").read_text("utf-8")
