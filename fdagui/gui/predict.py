"""A model's own window: drop new files on it, and read its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QStatusTipEvent
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from fdagui.data import Dataset
from fdagui.gui import exports
from fdagui.gui.activity import ActivityBar
from fdagui.gui.commands.reading import Reading, data_filter
from fdagui.gui.dialogs.files import ask_files, ask_folder
from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.drops import Drops
from fdagui.gui.views.sections import SectionTabs
from fdagui.gui.widgets import (
    Choice,
    Elided,
    button,
    column,
    form,
    holding,
    label,
    placeholder,
    row,
    say,
)
from fdagui.gui.worker import Latest
from fdagui.plugin import Answers, Model, Text
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import Section
from fdagui.predict.model.quantities import UnmatchedChannels, with_channels
from fdagui.workspace.selection import CurveSelection

_INVITATION = "Drop new files or a folder here, or paste a table."
_MOST_LINES = 7


class PredictWindow(QDialog):
    """`models` by name: one, or the two that an early decision offers."""

    def __init__(self, parent: QWidget, models: Mapping[str, Model]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Predict")
        self._models = models
        self._data: Dataset | None = None
        self._jobs = Latest(self)
        self.prediction: Answers | None = None
        self.activity = ActivityBar()
        self._reading = Reading(self, self.activity, keep_grids=True)
        self.choice = Choice("Model", lambda _: self._assess())
        self.choice.offer((name, name) for name in models)
        self.choice.setMinimumContentsLength(26)
        self.choice.setVisible(len(models) > 1)
        self._title, self._about = Elided(role="headline"), Elided(role="muted")
        self.card = label(wrap=True)
        self.doubts, self.cautions = (label(role="warning", wrap=True) for _ in range(2))
        self.verdict, self.fault = label(role="title", wrap=True), label(role="error", wrap=True)
        self.tabs = SectionTabs()
        self._invitation_text = placeholder()
        self._invitation = holding(column(self._invitation_text), "drop")
        self._results = holding(column(self.verdict, self.cautions, self.tabs, margin=10), "panel")
        self.choose = button("Choose files…", self._choose_files, role="primary")
        self.export = button(
            "Export…", self._export, "Save the predictions as CSV or XLSX", symbol="tray-arrow-down"
        )
        folder = button("Folder…", lambda: self.predict(ask_folder(self, "Curves to predict")))
        layout = column(
            row(self._title, None, self.choice, self.choose, folder, self.export),
            self.card,
            self._about,
            self.doubts,
            self.fault,
            self._invitation,
            self._results,
            self.activity,
            margin=12,
        )
        for stretching in (self._invitation, self._results):
            layout.setStretchFactor(stretching, 1)
        self.setLayout(layout)
        Drops(self, self.predict)
        QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)
        self.finished.connect(self._stop)
        self._assess()
        self.resize(980, 620)
        self.show()

    @property
    def model(self) -> Model:
        return self._models[self.choice.currentData()]

    def predict(self, paths: Sequence[Path]) -> None:
        if paths:
            self._show(None)
            self._reading.files(paths, self._take, skip_bad=True, like=self.model.reading)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent):
            self.activity.announce(event.tip())
        return super().event(event)

    def _choose_files(self) -> None:
        self.predict(ask_files(self, "Curves to predict", data_filter()))

    def _paste(self) -> None:
        self._show(None)
        self._reading.pasted(QApplication.clipboard().text(), self._take)

    def _take(self, data: Dataset) -> None:
        self._data = data
        self._assess()

    def _assess(self) -> None:
        model, data, card = self.model, self._data, self.model.card
        self._title.setText(f"Predict {card.predicts if card else ''}".strip())
        say(self.card, f"{card.facts} {card.validation}" if card else "")
        say(self.doubts, _warned([caution["text"] for caution in card.warnings] if card else []))
        self._about.setText(f"{self.choice.currentData()}  ·  {model.description}")
        self._show(None)
        if data is None:
            return

        def work(monitor: Monitor) -> Answers:
            answers = monitor.run(lambda: model.assess(data), patience=0)
            _ = answers.sections
            return answers

        def fail(error: Exception) -> None:
            self._show(None)
            if isinstance(error, UnmatchedChannels) and len(error.given) >= len(error.wanted):
                self._ask_channels(data, error)
            else:
                say(self.fault, f"{data.name}: {explained(error)[0]}")

        self._jobs.start(work, self._show, fail)
        self._invitation_text.setText("Predicting…")

    def _ask_channels(self, data: Dataset, question: UnmatchedChannels) -> None:
        choices = {name: Choice(name or "The curve", lambda _: None) for name in question.wanted}
        for choice, suggested in zip(choices.values(), question.given, strict=False):
            choice.offer(((name, name) for name in question.given), suggested)

        def apply() -> None:
            chosen = {name: choice.currentData() for name, choice in choices.items()}
            self._take(replace(data, curves=with_channels(data.curves, chosen)))

        FormDialog(
            self,
            "Match the channels",
            f"The channels of {data.name} have other names than the model's. Choose one for each.",
            form(*choices.values()),
            verb="Predict",
            on_accept=apply,
        )

    def _show(self, prediction: Answers | None) -> None:
        """With None, clear earlier answers, so that they are never taken for the new files'."""
        self.prediction = prediction
        self._jobs.drop()
        self._invitation_text.setText(_INVITATION)
        say(self.fault, "")
        self._invitation.setVisible(prediction is None)
        self._results.setVisible(prediction is not None)
        self.export.setEnabled(prediction is not None)
        if prediction:
            self.verdict.setText(f"{prediction.data.name}: {prediction.verdict}")
            say(self.cautions, _warned([caution["text"] for caution in prediction.overview]))
            notes = Text("On the new curves", "\n\n".join(prediction.notes))
            extra = [Section(f"Notes ({len(prediction.notes)})", (notes,))] * bool(prediction.notes)
            self.tabs.show_sections(
                [*prediction.sections, *extra], CurveSelection(prediction.data.ids)
            )

    def _export(self) -> None:
        if self.prediction:
            exports.save_table(self, self.prediction.table)

    def _stop(self) -> None:
        self._reading.importer.cancel()


def _warned(texts: Sequence[str]) -> str:
    more = [f"And {len(texts) - _MOST_LINES:,} more."] if len(texts) > _MOST_LINES else []
    return "\n".join([*(f"⚠ {text}" for text in texts[:_MOST_LINES]), *more])
