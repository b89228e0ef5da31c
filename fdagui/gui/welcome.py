"""The empty window: a place to drop files, the samples, and recent files."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QWidget

from fdagui.gui.settings import recent_files
from fdagui.gui.theme import ICONS
from fdagui.gui.widgets import (
    Elided,
    button,
    column,
    holding,
    label,
    named,
    placeholder,
    row,
    scrolling,
)

if TYPE_CHECKING:
    from fdagui.storage.samples import Sample

_WIDTH = 820
_MOST_ENTRIES = 5


class Welcome(QWidget):
    def __init__(
        self, on_command: Callable[[str], object], on_open: Callable[[list[Path]], object]
    ) -> None:
        super().__init__()
        logo = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        logo.setPixmap(QIcon(str(ICONS / "app.svg")).pixmap(52, 52))
        title = label("Drop your curves here", "headline")
        title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        kinds = placeholder(
            "Spectra, signals or process curves: a table, a workbook, instrument files or a "
            "whole folder.\nProjects and saved models open here too."
        )
        kinds.setMargin(2)
        self.open = button("Open files…", partial(on_command, "open"), role="primary")
        others = [
            button(text, partial(on_command, key))
            for key, text in (("open_folder", "Open a folder…"), ("paste", "Paste a table"))
        ]
        drop = holding(
            column(logo, title, kinds, row(None, self.open, *others, None), spacing=9, margin=22),
            "drop",
        )
        self.samples: list[QPushButton] = []
        self._samples = column(label("TRY A SAMPLE", "heading"), None, spacing=5)
        self.recent = [
            _entry(path.name, str(path.parent), partial(on_open, [path]))
            for path in map(Path, recent_files()[:_MOST_ENTRIES])
        ]
        nothing = (
            [] if self.recent else [label("Files that you open will be listed here.", "muted")]
        )
        recent = column(label("RECENT", "heading"), *self.recent, *nothing, None, spacing=5)
        lists = holding(_halves(self._samples, recent))
        # Room for the samples, which arrive with the engine, so that nothing jumps.
        lists.setMinimumHeight(
            _MOST_ENTRIES * (_entry_height(self) + 5) + self.fontMetrics().height()
        )
        page = holding(column(drop, lists, spacing=18))
        page.setMaximumWidth(_WIDTH)
        centred = row(None, page, None)
        centred.setStretchFactor(page, 100)
        self.setLayout(column(scrolling(column(None, centred, None, margin=10))))

    def offer_samples(
        self,
        samples: Iterable["Sample"],
        on_choose: Callable[["Sample"], object],
        on_simulate: Callable[[], object],
    ) -> None:
        self.samples = [
            _entry(each.title, each.description, partial(on_choose, each), each.credit)
            for each in samples
        ]
        self.samples.append(
            _entry("Simulated curves…", "Made-up curves whose truth is known", on_simulate)
        )
        for position, entry in enumerate(self.samples, 1):
            self._samples.insertWidget(position, entry)


def _halves(left: QBoxLayout, right: QBoxLayout) -> QBoxLayout:
    both = row(left, right, spacing=18)
    both.setStretch(0, 1)
    both.setStretch(1, 1)
    return both


def _entry_height(widget: QWidget) -> int:
    return 2 * widget.fontMetrics().height() + 16


def _entry(title: str, detail: str, on_click: Callable[[], object], help: str = "") -> QPushButton:
    entry = named(button("", on_click), title, help or detail)
    lines = Elided(title, "title"), Elided(detail, "muted")
    for line in lines:
        line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    layout = column(*lines, spacing=0)
    layout.setContentsMargins(11, 6, 11, 6)
    entry.setLayout(layout)
    entry.setFixedHeight(_entry_height(entry))
    return entry
