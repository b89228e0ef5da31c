"""Reading data through the importer, with its progress and its failures shown."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from fdagui.data import Dataset
from fdagui.gui.activity import Activity, ActivityBar
from fdagui.gui.dialogs.messages import tell
from fdagui.gui.importing import Importer
from fdagui.plugin.task import Progress
from fdagui.storage.reading import file_patterns


def data_filter(*more: str) -> str:
    """For a file dialog. `more` are further suffixes to list."""
    patterns = " ".join([*file_patterns(), *(f"*{suffix}" for suffix in more)])
    return f"Curves{', projects and models' * bool(more)} ({patterns});;All files (*)"


class Reading:
    """One read at a time: a new one replaces the one before."""

    def __init__(self, window: QWidget, bar: ActivityBar, keep_grids: bool = False) -> None:
        self._bar = bar
        self._activity: Activity | None = None
        self._on_loaded: Callable[[Dataset], object] = lambda _: None
        self.importer = Importer(window, keep_grids=keep_grids)
        self.importer.progressed.connect(self._advance)
        self.importer.failed.connect(lambda message: tell(window, message))
        self.importer.loaded.connect(lambda data: self._on_loaded(data))
        self.importer.finished.connect(self._end)

    def files(
        self,
        paths: Sequence[Path],
        on_loaded: Callable[[Dataset], object],
        review: bool = False,
        **options: Any,
    ) -> None:
        self._begin(paths[0].name if len(paths) == 1 else f"{len(paths):,} files", on_loaded)
        self.importer.open(paths, review=review, **options)

    def pasted(self, text: str, on_loaded: Callable[[Dataset], object]) -> None:
        if not text.strip():
            tell(self._bar.window(), "There is no table to paste. Copy it in a spreadsheet first.")
            return
        self._begin("the pasted table", on_loaded)
        self.importer.paste(text)

    def labels(self, data: Dataset, path: Path, on_loaded: Callable[[Dataset], object]) -> None:
        self._begin(path.name, on_loaded)
        self.importer.add_labels(data, path)

    def _begin(self, what: str, on_loaded: Callable[[Dataset], object]) -> None:
        self.importer.cancel()
        self._on_loaded = on_loaded
        self._activity = self._bar.begin(f"Reading {what}", self.importer.cancel)

    def _advance(self, progress: Progress) -> None:
        if self._activity:
            self._bar.advance(self._activity, progress)

    def _end(self) -> None:
        if self._activity:
            self._bar.end(self._activity)
        self._activity = None
