"""A model's own window: drop new files on it or watch a folder, and read a growing list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QStatusTipEvent
from PySide6.QtWidgets import QApplication, QDialog, QSplitter, QWidget

from fdagui.data import Dataset, InputError, counted, listing
from fdagui.gui.activity import ActivityBar
from fdagui.gui.commands.reading import Reading, data_filter
from fdagui.gui.dialogs.channels import ask_channels
from fdagui.gui.dialogs.files import ask_destination, ask_files, ask_folder
from fdagui.gui.dialogs.limits import ask_specification
from fdagui.gui.dialogs.messages import ask, explained, show_error
from fdagui.gui.drops import Drops
from fdagui.gui.importing.attempt import Request, first_attempt, in_window_words
from fdagui.gui.importing.memory import remembered
from fdagui.gui.log_list import SampleList
from fdagui.gui.views.plot import PlotView
from fdagui.gui.views.sections import SectionTabs
from fdagui.gui.widgets import (
    Choice,
    Elided,
    button,
    column,
    holding,
    label,
    placeholder,
    row,
    say,
)
from fdagui.gui.worker import Job, Latest
from fdagui.plugin import Answers, Model, Plot, Table, Text
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import Section
from fdagui.predict.model.quantities import UnmatchedChannels, with_channels
from fdagui.report import table_formats
from fdagui.running.routine.log import POLL_SECONDS, Log
from fdagui.running.routine.measurements import Arrival
from fdagui.running.routine.specification import Specification
from fdagui.running.routine.watching import WatchedFolder
from fdagui.workspace.selection import CurveSelection

_INVITATION = "Drop new files or a folder here, paste a table, or watch a folder."
_MOST_LINES = 7


class PredictWindow(QDialog):
    """`models` by name: one, or the two that an early decision offers. Each has its own list."""

    def __init__(self, parent: QWidget, models: Mapping[str, Model]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Predict")
        self._logs = {name: Log(model, name=name) for name, model in models.items()}
        for log in self._logs.values():
            log.specification = Specification.remembered(log.checksum) or log.specification
        self._unsaved: dict[Log, object] = {}
        self._data: Dataset | None = None
        self._channels: dict[tuple[str, ...], dict[str, str]] = {}
        self._reads: list[Callable[[], None]] = []
        self._busy = False
        self._listing = Latest(self)
        self.prediction: Answers | None = None
        """The answers for the latest files."""
        self.watched: WatchedFolder | None = None
        self.activity = ActivityBar()
        self._reading = Reading(self, self.activity, keep_grids=True)
        self._reading.importer.finished.connect(lambda: setattr(self, "_busy", False))
        self._lay_out()
        Drops(self, self.predict)
        QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)
        self.finished.connect(self._stop)
        self._turn_to_model()
        self.resize(1120, 680)
        self.show()

    def _lay_out(self) -> None:
        self.choice = Choice("Model", lambda _: self._turn_to_model())
        self.choice.offer((name, name) for name in self._logs)
        self.choice.setMinimumContentsLength(26)
        self.choice.setVisible(len(self._logs) > 1)
        self._title, self._about = Elided(role="headline"), Elided(role="muted")
        self.card, self.watching = label(wrap=True), label(role="muted", wrap=True)
        self.doubts, self.cautions = (label(role="warning", wrap=True) for _ in range(2))
        self.tally, self.verdict = label(role="title"), label(wrap=True)
        self.fault, self.specification = label(role="error", wrap=True), Elided(role="muted")
        self.list, self.chart, self.tabs = SampleList(), PlotView(CurveSelection()), SectionTabs()
        self._invitation = holding(column(placeholder(_INVITATION)), "drop")
        self._latest = holding(column(self.verdict, self.cautions, self.tabs, spacing=4))
        self._results = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._below = holding(row(self.chart, self._latest, spacing=16, margin=10), "panel")
        self._results.addWidget(holding(column(self.tally, self.list, margin=10), "panel"))
        self._results.addWidget(self._below)
        self._results.setSizes([290, 270])
        for half in (self.chart, self._latest):
            self._below.layout().setStretchFactor(half, 1)  # type: ignore[union-attr]
        self.choose = button("Choose files…", self._choose_files, role="primary")
        folder = button("Folder…", lambda: self.predict(ask_folder(self, "Curves to predict")))
        self.watch_button = button("Watch a folder…", self._toggle, "Predict each file that comes")
        self.limits = button("Limits…", self._ask_limits, "What passes, and what replicates are")
        self.export = button(
            "Export…", self._export, "Save the log as CSV or XLSX", symbol="tray-arrow-down"
        )
        buttons = self.choose, folder, self.watch_button, self.limits, self.export
        layout = column(
            row(self._title, None, self.choice, *buttons),
            *(self.card, self._about, self.specification, self.doubts, self.watching, self.fault),
            self._invitation,
            self._results,
            self.activity,
            spacing=4,
            margin=12,
        )
        for stretching in (self._invitation, self._results):
            layout.setStretchFactor(stretching, 1)
        self.setLayout(layout)

    @property
    def log(self) -> Log:
        return self._logs[self.choice.currentData()]

    @property
    def model(self) -> Model:
        return self.log.model

    @property
    def must_ask(self) -> bool:
        """Whether closing now would lose part of a list, or leave a folder unwatched."""
        return bool(self._unsaved or self.watched)

    def predict(self, paths: Sequence[Path]) -> None:
        if paths:
            like = self.model.reading
            self._read_in_turn(
                lambda: self._reading.files(paths, self._take, skip_bad=True, like=like)
            )

    def _read_in_turn(self, *reads: Callable[[], None]) -> None:
        """A new read would cancel the one before, whose curves belong in the list too."""
        self._reads += reads
        if self._reads and (self._busy or self._reading.importer.dialog):
            QTimer.singleShot(100, self, self._read_in_turn)
        elif self._reads:
            self._reads.pop(0)()
            self._busy = True

    def watch(self, folder: Path | None) -> None:
        """With None, stop."""
        model, choices = self.model, remembered()

        def read(path: Path) -> Dataset:
            request = Request((path,), {"keep_grids": True, "like": model.reading})
            attempt = first_attempt(request, Monitor(), False, choices)
            if attempt.data is None:
                raise InputError(in_window_words(str(attempt.error)))
            return self._matched(attempt.data)

        self.watched = WatchedFolder(folder, model, read) if folder else None
        self.watch_button.setText("Stop watching" if folder else "Watch a folder…")
        self._took_a_look(self.watched, [], 0)

    def before_closing(self, then: Callable[[], object]) -> None:
        def leave() -> None:
            self.done(0)
            then()

        answers: dict[str, Callable[[], object]] = {"Close": leave, "Cancel": lambda: None}
        if log := next(iter(self._unsaved), None):
            question = f"Export the list of {counted(len(log), 'curve')} first?"
            export = partial(self._export, log, partial(self.before_closing, then))
            answers = {"Export…": export, "Don't export": leave, "Cancel": lambda: None}
            ask(self, f"{question}\n\nOtherwise it is lost.", answers)
        elif self.watched:
            ask(self, f"Stop watching {self.watched.folder.name}, and close?", answers)
        else:
            leave()

    def reject(self) -> None:
        self.before_closing(lambda: None)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent):
            self.activity.announce(event.tip())
        return super().event(event)

    def _choose_files(self) -> None:
        self.predict(ask_files(self, "Curves to predict", data_filter()))

    def _paste(self) -> None:
        paste = partial(self._reading.pasted, text := QApplication.clipboard().text(), self._take)
        if text.strip():
            self._read_in_turn(paste)
        else:
            paste()  # It says that there is nothing to paste.

    def _toggle(self) -> None:
        if self.watched:
            self.watch(None)
        elif folders := ask_folder(self, "The folder that new files come to"):
            self.watch(folders[0])

    def _turn_to_model(self) -> None:
        model, card = self.model, self.model.card
        self._title.setText(f"Predict {card.predicts if card else ''}".strip())
        say(self.card, f"{card.facts} {card.validation}" if card else "")
        say(self.doubts, _warned([caution["text"] for caution in card.warnings] if card else []))
        self._about.setText(f"{self.log.name}  ·  {self.log.checksum}  ·  {model.description}")
        self.watch(self.watched.folder if self.watched else None)
        self._show_latest(None)
        self._refresh()
        if self._data is not None:
            self._take(self._data)

    def _matched(self, data: Dataset) -> Dataset:
        chosen = self._channels.get(data.curves.axes.channels)
        return replace(data, curves=with_channels(data.curves, chosen)) if chosen else data

    def _take(self, data: Dataset) -> None:
        self._data, log = data, self.log

        def work(monitor: Monitor) -> Arrival:
            answers = monitor.run(lambda: log.model.assess(self._matched(data)), patience=0)
            _ = answers.sections
            return Arrival.of(answers, log.model.targets, data.name)

        def again(chosen: dict[str, str]) -> None:
            self._channels[data.curves.axes.channels] = chosen
            self._take(data)

        def fail(error: Exception) -> None:
            if isinstance(error, UnmatchedChannels) and len(error.given) >= len(error.wanted):
                ask_channels(self, data, error, again)
            else:
                self._record(log, [Arrival.failed(data.name, reason := explained(error)[0])])
                say(self.fault, f"{data.name}: {reason}")

        self._show_latest(None)
        self.activity.announce(f"Predicting {data.name}…")
        Job(self, work, lambda arrival: self._record(log, [arrival]), fail)

    def _took_a_look(
        self, watched: WatchedFolder | None, arrivals: list[Arrival], pause: float = POLL_SECONDS
    ) -> None:
        if watched is not self.watched:
            return
        say(self.watching, _watching(watched) if watched else "")
        if arrivals:
            self._record(self.log, arrivals)
        if watched:
            look = partial(Job, self, watched.poll, partial(self._took_a_look, watched), self._halt)
            QTimer.singleShot(int(1000 * pause), self, lambda: watched is self.watched and look())

    def _halt(self, error: Exception) -> None:
        self.watch(None)
        say(self.fault, f"The folder is no longer watched. {explained(error)[0]}")

    def _record(self, log: Log, arrivals: list[Arrival]) -> None:
        if added := sum(len(log.record(arrival)) for arrival in arrivals):
            self._unsaved[log] = object()
        self.activity.announce("" if added else "Those curves are in the list already.")
        if log is self.log:
            self._show_latest(arrivals[-1].answers)
            self._refresh()

    def _refresh(self) -> None:
        log = self.log.snapshot()

        def show(views: tuple[Table, str, Plot | None]) -> None:
            table, tally, chart = views
            self.list.fill(table)
            self.tally.setText(tally)
            self.chart.setVisible(chart is not None)
            if chart:
                self.chart.canvas.selection.reset(tuple(each.id for each in log.measurements))
                self.chart.draw(chart)
                self.chart.canvas.fit()
            self._invitation.setVisible(not log)
            self._results.setVisible(bool(log))

        limits = log.specification.limits_text
        self.specification.setText(f"Limits  ·  {limits}" if limits else "No limits are set.")
        self.export.setEnabled(bool(log))
        if log:
            self._listing.start(
                lambda _: (log.listed(log.samples[::-1]), log.verdict, log.chart), show
            )
        else:
            self._listing.drop()
            show((log.listed([]), "", None))

    def _ask_limits(self) -> None:
        def apply(specification: Specification) -> None:
            self.log.specification = specification
            if self.log:
                self._unsaved[self.log] = object()
            self._refresh()
            specification.remember(self.log.checksum)

        ask_specification(self, self.log, apply)

    def _show_latest(self, prediction: Answers | None) -> None:
        """With None, clear earlier answers, so that they are never taken for the new files'."""
        self.prediction = prediction
        say(self.fault, "")
        self._latest.setVisible(prediction is not None)
        if prediction:
            self.verdict.setText(f"{prediction.data.name}: {prediction.verdict}")
            # The list gives each curve's own cautions, so those on the batch come first here.
            cautions = (*prediction.batch_cautions, *prediction.overview)
            texts = list(dict.fromkeys(caution["text"] for caution in cautions))
            say(self.cautions, _warned(texts[:1]))
            notes = Text("On the new curves", "\n\n".join([*texts[1:], *prediction.notes]))
            count = len(texts[1:]) + len(prediction.notes)
            extra = [Section(f"Notes ({count})", (notes,), "notes")] * bool(count)
            self.tabs.show_sections(
                [*prediction.sections, *extra], CurveSelection(prediction.data.ids)
            )

    def _export(self, log: Log | None = None, then: Callable[[], object] = lambda: None) -> None:
        log = log or self.log
        stem = f"{Path(log.name).stem} log {datetime.now():%Y-%m-%d %H%M}"
        if not (path := ask_destination(self, "Export the log", stem, table_formats())):
            return
        state, copy = self._unsaved.get(log), log.snapshot()

        def saved(_: None) -> None:
            if self._unsaved.get(log) is state:
                self._unsaved.pop(log, None)
            self.activity.announce(f"Saved {path}")
            then()

        Job(self, lambda _: copy.save(path), saved, partial(show_error, self))

    def _stop(self) -> None:
        self._unsaved.clear()
        self._reads.clear()
        self.watched = None
        self._reading.importer.cancel()


def _watching(watched: WatchedFolder) -> str:
    parts = (
        f"Watching {watched.folder}.",
        watched.fault and f"⚠ {watched.fault} It will be tried again.",
        watched.waiting and f"Waiting for {listing(watched.waiting, 3)}.",
        watched.foreign and f"Of a kind that cannot be opened: {listing(watched.foreign, 3)}.",
    )
    return " ".join(part for part in parts if part)


def _warned(texts: Sequence[str]) -> str:
    more = [f"And {len(texts) - _MOST_LINES:,} more."] if len(texts) > _MOST_LINES else []
    return "\n".join([*(f"⚠ {text}" for text in texts[:_MOST_LINES]), *more])
