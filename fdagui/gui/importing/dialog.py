"""The import dialog: the readings, the table, the curves, and every guess."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QSplitter, QStackedWidget, QWidget

from fdagui.data import Dataset, InputError, counted, listing
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.importing.attempt import (
    Attempt,
    Attempted,
    attempt,
    in_window_words,
    own_options,
    unmatched,
)
from fdagui.gui.importing.cards import Cards
from fdagui.gui.importing.cells import CellsView, markers
from fdagui.gui.importing.marking import NEEDED, options_for
from fdagui.gui.importing.memory import remember
from fdagui.gui.importing.options import OptionsPanel
from fdagui.gui.views.plot import PlotView
from fdagui.gui.widgets import (
    Choice,
    Elided,
    button,
    column,
    holding,
    label,
    literal,
    named,
    placeholder,
    row,
    say,
    scrolling,
)
from fdagui.gui.worker import Latest
from fdagui.plugin import Ambiguous, Reading, Role, Value
from fdagui.storage.reading import BadFiles
from fdagui.storage.reading.batch import short_name
from fdagui.workspace.selection import CurveSelection

_PAUSE_MS = 300
"""Typing starts no reading until it pauses for this long."""


class ImportDialog(QDialog):
    """Reads again in the background after each change. Once accepted, `outcome` has the data."""

    def __init__(self, outcome: Attempt, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open data")
        self.outcome, self._request = outcome, outcome.request
        self._shape, self._open_when_read = outcome.shape, False
        self._jobs = Latest(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self.summary, self.problem = Elided(role="title"), label(role="warning", wrap=True)
        self.readings = Cards(self._choose)
        self.readings.offer(outcome.shown.readings if outcome.shown else [])
        self.options = OptionsPanel(outcome.request.options, self.change)
        self.open_button = button("Open", self.accept, role="primary")
        self.open_button.setDefault(True)
        self.skip_button = button("", lambda: self.change("skip_bad", True))
        self.labels_button = button("", self._use_as_labels)
        settings = holding(column(scrolling(column(self.options, margin=10))), "panel")
        settings.setFixedWidth(self.fontMetrics().averageCharWidth() * 48)
        buttons = row(
            self.skip_button,
            self.labels_button,
            None,
            button("Cancel", self.reject),
            self.open_button,
        )
        middle = row(settings, self._previews(), spacing=8)
        layout = column(
            self.summary, self.problem, self.readings, middle, buttons, spacing=8, margin=12
        )
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.resize(
            self.screen()
            .availableSize()
            .boundedTo(QSize(1140, 680 + 140 * bool(self.readings.cards)))
        )
        self.open_button.setFocus()
        self._display(outcome)

    def _previews(self) -> QSplitter:
        self.files = Choice("File shown", self._show_file, "The file whose table is shown")
        self.cells, self.markers = CellsView(), markers(self._mark)
        self._hint = label("Drag over cells, and mark them as", "muted")
        self._legend = holding(row(self._hint, *self.markers.values()))
        self._no_cells = placeholder("This kind of file has no table to show.")
        heading = row(self.files, self._legend, spacing=16)
        heading.setStretch(0, 1)
        self._table = holding(column(heading, self.cells, self._no_cells, margin=8), "panel")
        self.plot = PlotView(CurveSelection())
        self._curves = QStackedWidget()
        self._curves.addWidget(placeholder("The curves appear here once the data can be read."))
        self._curves.addWidget(self.plot)
        self.notes = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Notes")
        self.notes.setPlaceholderText("Nothing had to be repaired.")
        self._notes_heading = label(role="heading")
        self._below = below = QSplitter(childrenCollapsible=False, handleWidth=8)
        below.addWidget(holding(column(self._curves, margin=8), "panel"))
        below.addWidget(holding(column(self._notes_heading, self.notes, margin=8), "panel"))
        below.setSizes([480, 320])
        both = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        both.addWidget(self._table)
        both.addWidget(below)
        both.setSizes([280, 320])
        return both

    def change(self, name: str, value: Value) -> None:
        self._change({name: value})

    def accept(self) -> None:
        if self.open_button.isEnabled():
            if self._shape:
                remember(self._shape, self._stated())
            super().accept()

    def done(self, result: int) -> None:
        self._pause.stop()
        self._jobs.drop()
        super().done(result)

    def _stated(self) -> dict[str, Value]:
        return own_options(self._request.options, (self.outcome.shown or Attempted()).reader)

    def _change(self, changes: dict[str, Value]) -> None:
        options = {n: v for n, v in (self._request.options | changes).items() if v is not None}
        self._request, self._open_when_read = replace(self._request, options=options), False
        self._wait()

    def _choose(self, reading: Reading) -> None:
        """Where the dialog is there only to ask this, the answer closes it."""
        self._change(dict.fromkeys(self._stated()) | reading.options)
        self._open_when_read = self._asking
        self.readings.follow(reading.options)
        self._pause.stop()
        self._read()

    def _mark(self, role: Role) -> None:
        if (dragged := self.cells.dragged()) and self.outcome.shown:
            self._change(options_for(role, dragged, self.outcome.shown.preview))
        else:
            say(self.problem, "First drag over the cells, or click the headings of their columns.")

    def _show_file(self, file: str) -> None:
        self._request = replace(self._request, shown=Path(file))
        self._wait()

    def _use_as_labels(self) -> None:
        if isinstance(self.outcome.error, BadFiles):
            self.change("labels", str(next(iter(self.outcome.error.causes))))

    def _wait(self) -> None:
        self._jobs.drop()
        for waiting in (self.open_button, self.skip_button, self.labels_button):
            waiting.setEnabled(False)
        self.summary.setText("Reading…")
        self._pause.start()

    def _read(self) -> None:
        request = self._request
        self._jobs.start(lambda monitor: attempt(request, monitor, True), self._display, self._fail)

    def _fail(self, error: Exception) -> None:
        self._display(replace(self.outcome, data=None, error=InputError(explained(error)[0])))

    def _display(self, outcome: Attempt) -> None:
        self.outcome, shown = outcome, outcome.shown or Attempted()
        self._asking = isinstance(outcome.error, Ambiguous) and bool(self.readings.cards)
        self.options.display(outcome, shown)
        self.readings.follow(self._stated(), outcome.data is not None)
        self._below.setVisible(not self._asking)
        self.open_button.setEnabled(outcome.data is not None)
        self.files.offer(
            ((short_name(f) if shown.files[1:] else f.name, str(f)) for f in shown.files),
            str(shown.file),
        )
        self.cells.display(shown.preview)
        self.cells.setVisible(bool(shown.preview.cells))
        markable = shown.reader and shown.reader.parameters().keys() >= NEEDED
        self._legend.setVisible(bool(shown.preview.cells and markable))
        self._no_cells.setVisible(not shown.preview.cells)
        self._table.setVisible(bool(shown.preview.cells or shown.files[1:]))
        self._curves.setCurrentIndex(int(shown.plot is not None))
        if shown.plot:
            self.plot.draw(shown.plot)
            self.plot.canvas.fit()
        self._offer_remedies(outcome.error, shown)
        if outcome.data is not None:
            self._describe(outcome.data)
            if self._open_when_read and not unmatched(outcome.data.notes):
                self.accept()
        elif outcome.error:
            self._explain(outcome.error)

    def _describe(self, data: Dataset) -> None:
        columns = f"; annotations: {listing(data.columns)}" if data.columns else "; no annotations"
        self.summary.setText(f"{data.name}: {data.summary}{columns}")
        strays = unmatched(data.notes)
        say(self.problem, "Some names do not match. The notes list them." if strays else "")
        self._list("Notes", [*strays, *(note for note in data.notes if note not in strays)])

    def _explain(self, error: InputError) -> None:
        self.summary.setText("The data cannot be opened yet")
        if isinstance(error, BadFiles):
            say(self.problem, str(error).partition(":\n")[0] + ".")
            causes = [f"{short_name(path)}: {cause}" for path, cause in error.causes.items()]
            self._list("Files that could not be read", causes)
        elif isinstance(error, Ambiguous) and self._asking:
            name = (
                self.outcome.shown.file.name
                if self.outcome.shown and self.outcome.shown.file
                else ""
            )
            self.summary.setText(f"How should {name} be read?")
            say(self.problem, f"{error.cause[:400]} Click the right picture, or mark the cells.")
        else:
            say(self.problem, in_window_words(str(error))[:600])
            self._list("Notes", [])
            self.notes.setPlaceholderText("Repairs are listed here once the data can be read.")

    def _list(self, heading: str, lines: list[str]) -> None:
        self._notes_heading.setText(heading)
        self.notes.setPlaceholderText("Nothing had to be repaired.")
        self.notes.setPlainText(in_window_words("\n\n".join(lines[:500])))

    def _offer_remedies(self, error: InputError | None, shown: Attempted) -> None:
        bad = list(error.causes) if isinstance(error, BadFiles) and error.good else []
        self.skip_button.setText(f"Leave out {counted(len(bad), 'file')}")
        # One table among files of curves is most often their labels.
        table = bad == [shown.file] and shown.preview.holds_labels
        table = table and "labels" not in self._request.options
        self.labels_button.setText(literal(f"Use {bad[0].name[:40]} as the labels" if bad else ""))
        for remedy, offered in ((self.skip_button, bool(bad)), (self.labels_button, table)):
            remedy.setAccessibleName(remedy.text())
            remedy.setVisible(offered)
            remedy.setEnabled(offered)
