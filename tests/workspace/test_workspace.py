import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fdagui
from fdagui.data import edits
from fdagui.plugin import CURVES
from fdagui.recipes.text import Recipe
from fdagui.workspace.jobs import Inbox
from fdagui.workspace.projects import as_project, restore
from fdagui.workspace.run_queue import RunQueue
from fdagui.workspace.runs import RunState
from fdagui.workspace.workspace import Workspace


def two_classes():
    classes = np.arange(24) % 2
    values = np.random.default_rng(0).normal(size=(24, 12)) + 4 * classes[:, None]
    return fdagui.Dataset.from_arrays(values, columns={"class": np.array(["a", "b"])[classes]})


@pytest.fixture
def workspace():
    workspace = Workspace()
    workspace.open(two_classes())
    return workspace


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
def queue(workspace, inbox):
    return RunQueue(workspace, inbox.deliver)


def run(workspace, queue, recipe):
    workspace.inquiry.choose_question("run")
    workspace.inquiry.set_recipe(Recipe.parse(recipe))
    queue.ask()
    return workspace.entries[-1]


def test_the_workspace_imports_no_qt():
    program = (
        "import sys, fdagui.workspace.projects, fdagui.workspace.run_queue;"
        "assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["undo", "redo"]) | st.integers(0, 23), max_size=20))
def test_undo_and_redo_walk_along_the_edits(moves):
    workspace = Workspace()
    workspace.open(two_classes())
    states, place = [workspace.data], 0
    for move in moves:
        if move == "undo":
            workspace.undo()
            place = max(place - 1, 0)
        elif move == "redo":
            workspace.redo()
            place = min(place + 1, len(states) - 1)
        elif move not in workspace.data.excluded:
            states[place + 1 :] = [edits.exclude(workspace.data, [move])]
            place += 1
            workspace.edit("exclude", states[place])
        assert workspace.data is states[place]


def test_runs_keep_their_order_and_the_data_that_they_were_asked_with(workspace, queue, inbox):
    first, second = run(workspace, queue, "fpca | lda"), run(workspace, queue, "centroid")
    assert (first.state, second.state) == (RunState.RUNNING, RunState.QUEUED)
    workspace.edit("exclude", edits.exclude(workspace.data, [0]))
    inbox.wait()
    assert workspace.finished == [first, second] and not second.result.data.excluded
    assert workspace.is_stale(second)
    workspace.undo()
    assert not workspace.is_stale(second)


def test_a_cancelled_run_goes_and_the_next_starts(workspace, queue, inbox, endless):
    run(workspace, queue, "endless | lda")
    second = run(workspace, queue, "fpca | lda")
    assert endless.wait(60)
    queue.cancel()
    inbox.wait()
    assert workspace.entries == workspace.finished == [second]


def test_a_saved_workspace_reopens_as_it_was(workspace, queue, inbox, tmp_path):
    entry = run(workspace, queue, "fpca | lda")
    inbox.wait()
    workspace.rename(entry, "Mine", "Looks right")
    workspace.selection.choose([3, 5])
    assert workspace.unsaved
    path, other = tmp_path / "work.fdaproject", Workspace()
    fdagui.save_project(as_project(workspace), path)
    restore(other, fdagui.load_project(path), path)
    assert (other.shown.entry.name, other.shown.entry.comment) == ("Mine", "Looks right")
    assert other.shown.result.headline == entry.result.headline
    assert other.selection.rows.tolist() == [3, 5] and not other.unsaved


def test_a_run_under_way_follows_renamed_axes_into_its_project(workspace, queue, inbox, tmp_path):
    run(workspace, queue, "fpca | lda")
    axes = replace(workspace.data.curves.axes, x_name="shift", x_unit="1/cm")
    workspace.edit("name axes", edits.name_axes(workspace.data, axes))
    inbox.wait()
    fdagui.save_project(as_project(workspace), path := tmp_path / "work.fdaproject")
    [saved] = fdagui.load_project(path).runs
    [section] = [each for each in saved.result.sections if each.key == CURVES]
    assert (section.views[0].x_label, section.views[0].reverse_x) == ("shift (cm⁻¹)", True)


def test_a_version_1_project_opens_with_its_runs(files):
    workspace, path = Workspace(), files / "formats" / "version1" / "study.fdaproject"
    project = fdagui.load_project(path)
    restore(workspace, project, path)
    assert [entry.result for entry in workspace.finished] == [run.result for run in project.runs]
    assert workspace.shown.result.sections and workspace.plan.target in workspace.data.columns
