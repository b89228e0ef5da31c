"""Opening data in the background, with a dialog only where the user has something to decide."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from fdagui.data import Dataset
from fdagui.gui.dialogs.messages import ask, explained
from fdagui.gui.importing.attempt import (
    Attempt,
    Request,
    Scratch,
    first_attempt,
    in_window_words,
    unmatched,
)
from fdagui.gui.importing.dialog import ImportDialog
from fdagui.gui.importing.memory import remembered
from fdagui.gui.worker import Job
from fdagui.plugin.task import Monitor, Progress
from fdagui.storage.reading import join_labels, pasted_file


class Importer(QObject):
    """Each request gives at most one `loaded` or `failed`, and a newer request replaces it.

    `finished` says that no more work is running; a dialog may still be waiting for the user.
    """

    loaded = Signal(Dataset)
    failed = Signal(str)
    progressed = Signal(Progress)
    finished = Signal()

    def __init__(self, parent: QWidget | None = None, keep_grids: bool = False) -> None:
        super().__init__(parent)
        self.dialog: ImportDialog | None = None
        self._window = parent
        self._options = {"keep_grids": True} if keep_grids else {}
        self._job: Job[Any] | None = None

    def open(self, paths: Iterable[str | Path], review: bool = False, **options: Any) -> None:
        """`review` shows the dialog in any case. The options are those of `read`."""
        request = Request(tuple(map(Path, paths)), self._options | options)
        choices = remembered()
        self._start(lambda monitor: first_attempt(request, monitor, review, choices), self._settle)

    def paste(self, text: str, review: bool = False) -> None:
        choices = remembered()

        def work(monitor: Monitor) -> Attempt:
            folder = Scratch()
            request = Request(
                (pasted_file(text, folder.path),), dict(self._options), scratch=folder
            )
            return first_attempt(request, monitor, review, choices)

        self._start(work, self._settle)

    def add_labels(self, data: Dataset, path: str | Path) -> None:
        """`loaded` gives the data with the table's columns added."""

        def confirm(joined: Dataset) -> None:
            strays = unmatched(joined.notes[len(data.notes) :])
            if not strays or self._window is None:
                self.loaded.emit(joined)
                return
            answers = {"Add the labels": lambda: self.loaded.emit(joined), "Cancel": lambda: None}
            ask(self._window, "\n\n".join(["Not all names match.", *strays]), answers)

        self._start(lambda monitor: join_labels(data, path, monitor), confirm)

    def cancel(self) -> None:
        if self.dialog:
            self.dialog.reject()
        if self._job:
            self._job.abandon()
            self._end()

    def _start(self, work: Callable[[Monitor], Any], on_done: Callable[[Any], object]) -> None:
        if self.dialog:
            self.dialog.reject()
        if self._job:
            self._job.abandon()
        self._job = Job(self, work, on_done, self._fail, self.progressed.emit, self._end)

    def _end(self) -> None:
        self._job = None
        self.finished.emit()

    def _fail(self, error: Exception) -> None:
        self.failed.emit(in_window_words(explained(error)[0]))

    def _settle(self, outcome: Attempt) -> None:
        if outcome.shown is not None:
            self.dialog = ImportDialog(outcome, self._window)
            self.dialog.finished.connect(self._close)
            self.dialog.open()
        elif outcome.error:
            self._fail(outcome.error)
        else:
            self.loaded.emit(outcome.data)

    def _close(self, accepted: int) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog:
            dialog.deleteLater()
            if accepted:
                self.loaded.emit(dialog.outcome.data)
