"""Edits to the data, each of which can be undone."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QWidget

from fdagui.data import Dataset, InputError, counted, edits
from fdagui.data.columns import cell_text, is_missing, is_numeric, texts
from fdagui.gui.activity import ActivityBar
from fdagui.gui.dialogs.form import FormDialog, number_in, text_field
from fdagui.gui.dialogs.messages import tell
from fdagui.gui.widgets import Choice, form, label, named
from fdagui.workspace.annotations import replicate_guess
from fdagui.workspace.workspace import Workspace


class Editing:
    def __init__(self, window: QWidget, workspace: Workspace, activity: ActivityBar) -> None:
        self._window, self._workspace, self._activity = window, workspace, activity

    def exclude(self) -> None:
        self._workspace.edit(
            "exclude", edits.exclude(self._workspace.data, self._workspace.selection.rows)
        )

    def include(self) -> None:
        self._workspace.edit(
            "include", edits.include(self._workspace.data, self._workspace.selection.rows)
        )

    def select_none(self) -> None:
        self._workspace.selection.choose([])

    def invert(self) -> None:
        selection = self._workspace.selection
        selection.choose(np.setdiff1d(np.arange(len(selection.ids)), selection.rows))

    def relabel(self) -> None:
        workspace, rows = self._workspace, self._workspace.selection.rows
        value = text_field("New value", hint="leave empty for “not known”")

        def suggest(name: str) -> None:
            value.setCompleter(
                QCompleter(texts(np.unique(workspace.data.columns[name])[:200]), value)
            )

        name = self._column("Column", list(workspace.data.columns), suggest)

        def apply() -> None:
            workspace.edit(
                "relabel", edits.relabel(workspace.data, rows, name.currentData(), value.text())
            )

        explanation = f"Sets one column for {counted(len(rows), 'selected curve')}."
        FormDialog(self._window, "Relabel", explanation, form(name, value), on_accept=apply)
        value.setFocus()

    def add_column(self) -> None:
        workspace, name = self._workspace, text_field("Name")
        FormDialog(
            self._window,
            "Add a column",
            "It starts empty. Double-click a cell to fill it, or select curves and relabel them.",
            form(name),
            verb="Add",
            on_accept=lambda: workspace.edit(
                "add column", edits.add_column(workspace.data, name.text())
            ),
        )

    def cut(self) -> None:
        workspace = self._workspace
        columns = workspace.data.columns
        numeric = [
            n for n, cells in columns.items() if is_numeric(cells) and not is_missing(cells).all()
        ]
        if not numeric:
            raise InputError("There is no column of numbers to cut.")
        limits, new_name = (
            text_field("Cut at", hint="20, or several: 10; 20; 30"),
            text_field("New column"),
        )
        spread = label(role="muted", wrap=True)

        def suggest(name: str) -> None:
            low, middle, high = np.quantile(columns[name][~is_missing(columns[name])], [0, 0.5, 1])
            spread.setText(f"It runs from {low:.4g} to {high:.4g}, with median {middle:.4g}.")
            limits.setText(f"{middle:.4g}")
            new_name.setText(f"{name} class")

        name = self._column("Number", numeric, suggest)

        def apply() -> None:
            words = limits.text().replace(", ", " ").replace(";", " ").split()
            cuts = [number_in(word, "Each limit") for word in words]
            workspace.edit(
                "cut into classes",
                edits.cut_into_classes(workspace.data, name.currentData(), cuts, new_name.text()),
            )
            workspace.set_plan(target=new_name.text().strip(), goal=None)

        explanation = (
            "Makes a column of classes, and predicts it. Separate several limits with semicolons."
        )
        FormDialog(
            self._window,
            "Cut a number into classes",
            explanation,
            form(name, limits, new_name),
            spread,
            on_accept=apply,
        )

    def average(self) -> None:
        data = self._workspace.data
        name = Choice("Same sample", lambda _: None)
        likely = self._workspace.plan.group or replicate_guess(data, self._workspace.target)
        names = dict.fromkeys((*data.columns, "id"))
        name.offer([("choose a column", ""), *((each, each) for each in names)], likely)

        def apply() -> None:
            if not (key := name.currentData()):
                raise InputError("Choose the column that says which sample a curve is from.")
            self._in_background(
                "average replicates", lambda data: edits.average_replicates(data, key)
            )

        explanation = "Curves with the same value in this column become one mean curve."
        FormDialog(
            self._window,
            "Average replicates",
            explanation,
            form(name),
            verb="Average",
            on_accept=apply,
        )

    def crop(self) -> None:
        curves = self._workspace.data.curves
        low, high = (
            text_field(name, cell_text(x))
            for name, x in zip(("From", "To"), curves.span, strict=True)
        )
        FormDialog(
            self._window,
            "Crop the curves",
            f"Keeps this range of {curves.axes.x_label}. The plot has a crop tool too.",
            form(low, high),
            verb="Crop",
            on_accept=lambda: self.crop_to(
                number_in(low.text(), "From"), number_in(high.text(), "To")
            ),
        )

    def crop_to(self, low: float, high: float) -> None:
        self._in_background("crop", lambda data: edits.crop(data, low, high))

    def write_notes(self) -> None:
        text = named(QPlainTextEdit(self._workspace.notes, tabChangesFocus=True), "Your notes")
        FormDialog(
            self._window,
            "Your notes",
            "They are saved with the project, and printed in reports.",
            text,
            on_accept=lambda: self._workspace.set_notes(text.toPlainText().strip()),
            width=540,
            height=360,
        )

    def _column(self, title: str, names: list[str], on_choose: Callable[[str], None]) -> Choice:
        choice = Choice(title, on_choose)
        choice.offer([(name, name) for name in names], self._workspace.plan.target)
        on_choose(choice.currentData())
        return choice

    def _in_background(self, what: str, change: Callable[[Dataset], Dataset]) -> None:
        """For edits that copy the curves."""
        before = self._workspace.data

        def apply(after: Dataset) -> None:
            if self._workspace.data is before:
                self._workspace.edit(what, after)
            else:
                tell(self._window, f"The data changed meanwhile. Please {what} again.")

        self._activity.start(what.capitalize(), lambda _: change(before), apply)
