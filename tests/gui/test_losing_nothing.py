import threading

import pytest

import fdagui
from fdagui.data import InputError
from fdagui.gui import autosave
from fdagui.plugin import Classifier
from fdagui.storage.reading import write_clean_table


def test_two_windows_do_not_overwrite_each_other_unasked(new_user, lines, tmp_path):
    path = tmp_path / "work.fdaproject"
    fdagui.save_project(fdagui.Project(fdagui.read(lines)), path)
    first, second = new_user(), new_user()
    for user, notes in ((first, "first"), (second, "the second")):
        user.open(path)
        user.workspace.set_notes(notes)
    first.command("save")
    second.command("save")
    assert first.dialog is None and "has changed" in second.dialog.text()
    second.picks(tmp_path / "other.fdaproject")
    second.answer("Save as another file…")
    assert fdagui.load_project(path).notes == "first" and not second.workspace.unsaved

    fdagui.save_project(fdagui.Project(fdagui.read(lines), notes="a third one"), path)
    first.workspace.set_notes("mine")
    first.command("save")
    first.answer("Replace it")
    assert fdagui.load_project(path).notes == "mine"


def test_a_failed_autosave_is_said_once_and_retried(user, lines, monkeypatch):
    attempts = []

    def disk_full_twice(*arguments):
        attempts.append(arguments)
        if len(attempts) <= 2:
            raise InputError("No space left on device.")
        fdagui.save_project(*arguments)

    monkeypatch.setattr(autosave, "save_project", disk_full_twice)
    for name in ("DELAY_SECONDS", "RETRY_SECONDS"):
        monkeypatch.setattr(autosave, name, 0)
    user.open(lines)
    user.workspace.set_notes("unsaved")
    user.wait_for(user.bench.documents.autosave.copy.path.exists)
    assert "No space left" in user.dialog.text()
    user.answer("OK")
    assert user.dialog is None


def test_the_copies_of_two_crashed_windows_are_both_offered(new_user, lines, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "DELAY_SECONDS", 0)
    copies = []
    for notes in ("one", "two"):
        user = new_user()
        user.open(lines)
        user.workspace.set_notes(notes)
        copies.append(user.bench.documents.autosave.copy)
        user.wait_for(copies[-1].path.exists)
    for copy in copies:
        copy.release()  # As when its process dies.
    user = new_user()
    user.answer("Recover")
    user.picks(tmp_path / "kept.fdaproject")
    user.answer("Save as a project…")
    kept = fdagui.load_project(tmp_path / "kept.fdaproject")
    assert {user.workspace.notes, kept.notes} == {"one", "two"}


@pytest.mark.parametrize("leaving", ["quit", "open"])
def test_running_work_is_not_dropped_unasked(install, new_user, lines, samples, leaving):
    started = threading.Event()

    class Endless(Classifier):
        """Runs until it is cancelled."""

        id = "endless"

        def fit(self, features, target, task, /):
            started.set()
            while not threading.Event().wait(0.01):
                task.check()

    install(Endless)
    user = new_user()
    user.open(lines)
    user.run("endless", settle=False)
    user.wait_for(started.is_set)
    if leaving == "quit":
        assert not user.window.close()
    else:
        user.window.open([samples / "gunpoint.csv"])
    user.wait_for(lambda: user.dialog)
    assert "still under way" in user.dialog.text() and user.workspace.data.name == "lines.csv"
    user.answer("Stop it")
    assert not user.window.isVisible() or user.workspace.data.name == "gunpoint.csv"


def test_a_report_does_not_replace_the_source_of_edited_data(user, lines, tmp_path):
    source = tmp_path / "lines.xlsx"
    write_clean_table(fdagui.read(lines), source)
    before = source.read_bytes()
    user.open(source)
    user.workspace.edit("crop", user.workspace.data.take(range(20)))
    user.run("fpca | lda")
    user.picks(source)
    user.command("report")
    assert "one of the inputs" in user.dialog.text() and source.read_bytes() == before
