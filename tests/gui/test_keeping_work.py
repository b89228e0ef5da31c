import runpy
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from fdagui.gui import autosave
from fdagui.gui.app import report_unexpected
from fdagui.plugin.registry import registry, turn_off


def test_a_project_reopens_as_it_was_left_without_its_source(new_user, lines, tmp_path):
    first = new_user()
    first.open(lines)
    first.workspace.selection.choose([4])
    first.command("exclude")
    first.choose(first.ask("run").shared.target, "height")
    first.choose(first.panels.curves.picture, "Class means")
    result = first.run("snv | pls")
    first.run("pls(components=2)")
    first.panels.runs.tree.setCurrentItem(first.panels.runs.tree.topLevelItem(1))
    first.workspace.set_notes("From <the> lab")
    first.picks(tmp_path / "work")
    first.command("save")
    assert not first.window.isWindowModified() and first.window.close()
    lines.unlink()

    second = new_user()
    second.click(second.window.welcome.recent[0])
    workspace = second.workspace
    assert [entry.name for entry in workspace.entries] == ["SNV, PLS", "PLS with 2 components"]
    assert (
        workspace.shown.result.metrics == result.metrics
        and str(workspace.inquiry.recipe) == "snv | pls"
    )
    assert (workspace.data.excluded, workspace.notes) == ((4,), "From <the> lab")
    assert second.ask("run").shared.target.currentText() == "height"
    assert second.panels.curves.grid.views[0].canvas.plot.title == "Class means"
    assert workspace.selection.rows.tolist() == [4]
    assert "earlier data" not in second.panels.results.warning.text() and not workspace.unsaved


def test_unsaved_work_is_prompted_for_and_survives_a_failed_save(user, lines, samples, tmp_path):
    user.open(lines)
    user.run("fpca | lda")
    user.drop(user.window, samples / "gunpoint.csv")
    user.answer("Cancel")
    assert user.workspace.data.name == "lines.csv"

    assert not user.window.close()
    user.picks(tmp_path / "no such folder" / "work.fdaproject")
    user.answer("Save")
    assert "no such folder" in user.dialog.text() and user.window.isVisible()
    user.answer("OK")

    assert not user.window.close()
    user.picks(tmp_path / "work.fdaproject")
    user.answer("Save")
    assert not user.window.isVisible() and (tmp_path / "work.fdaproject").is_file()


def test_work_is_offered_back_after_a_crash_but_not_while_its_window_lives(
    new_user, lines, monkeypatch
):
    monkeypatch.setattr(autosave, "DELAY_SECONDS", 0)
    first = new_user()
    first.open(lines)
    result = first.run("fpca | lda")
    copy = first.bench.documents.autosave.copy
    first.wait_for(copy.path.exists)
    assert list(autosave.orphans()) == []
    copy.release()  # As when its process dies.

    second = new_user()
    second.answer("Recover")
    assert second.workspace.shown.result.metrics == result.metrics and second.workspace.unsaved
    second.window.close()
    second.answer("Don't save")
    assert not copy.path.exists()


@pytest.mark.parametrize("name", ["bad.fdaproject", "bad.fdamodel", "missing.csv"])
def test_a_bad_file_is_named_and_changes_nothing(user, lines, tmp_path, name):
    user.open(lines)
    if name.startswith("bad"):
        (tmp_path / name).write_bytes(b"not a zip")
    user.open(tmp_path / name)
    assert name in user.dialog.text() and user.workspace.data.name == "lines.csv"


def test_an_unexpected_error_gives_details_to_copy(user, lines, caplog):
    user.open(lines)
    report_unexpected(user.window, KeyError("<b>"))
    assert user.dialog.textFormat() == Qt.TextFormat.PlainText
    user.answer("Copy details")
    assert "KeyError: '<b>'" in QApplication.clipboard().text()
    assert "KeyError" in caplog.text and len(user.workspace.data) == 24


def test_a_plugin_can_be_turned_off_and_its_results_stay(user, lines):
    user.open(lines)
    result = user.run("rkvs | lda")
    try:
        user.command("plugins")
        [item] = user.field("Plugins").findItems("selectors", Qt.MatchFlag.MatchEndsWith)
        item.setCheckState(0, Qt.CheckState.Unchecked)
        user.answer("OK")
        assert "rkvs" not in registry().methods and not user.panels.analysis.run.isEnabled()
        assert user.workspace.shown.result is result
    finally:
        turn_off([])


def test_the_layout_is_remembered_and_can_be_reset(new_user, lines):
    first = new_user()
    first.open(lines)
    across = first.panels.splitters["across"]
    usual = across.sizes()
    across.moveSplitter(usual[0] + 80, 1)
    second = new_user()
    second.open(lines)
    assert second.panels.splitters["across"].sizes() == across.sizes() != usual
    second.command("reset_layout")
    assert second.panels.splitters["across"].sizes() == usual


def test_a_short_run_of_random_actions(user, tmp_path):
    script = Path(__file__).parents[2] / "benchmarks" / "random_actions.py"
    monkey = runpy.run_path(str(script))["RandomUser"](user.window, tmp_path, seed=1)
    assert monkey.act(120) == []
    assert monkey.done["run"] > 3
