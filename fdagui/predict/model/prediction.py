"""What a model says about new curves."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdagui.data import AnyCurves, Array, Dataset, InputError, Mask, Record, Target, counted
from fdagui.data.cells import cells_with
from fdagui.plugin import Bundle, Plot, Table, View, view_helpers
from fdagui.plugin.views import Cell, Section
from fdagui.predict.validation import metrics, score_views
from fdagui.predict.validation.verdict import headline


class Prediction(Record):
    data: Dataset
    curves: AnyCurves
    """The new curves on the model's x."""
    outputs: Array
    """Probabilities as (curves, classes), or numbers as (curves, 1)."""
    unusual: Mask
    margin: float | None
    examples: AnyCurves
    target: Target
    """The training examples' target."""
    notes: tuple[str, ...]
    stopped_at: Array | None = None
    """For a model that stops early: the x at which each curve was decided; NaN if not yet."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def values(self) -> NDArray[Any]:
        """Each curve's class name, or its number."""
        return (
            np.array(self.classes)[self.outputs.argmax(axis=1)]
            if self.classes
            else self.outputs[:, 0]
        )

    @cached_property
    def held_out(self) -> metrics.HeldOut | None:
        """The predictions beside the truth, if the new curves carry the target."""
        try:
            truth = self.data.target(self.target.name, self.target.goal)
        except InputError:
            return None
        rows = np.flatnonzero(truth.known)
        if not len(rows):
            return None
        truth, outputs = truth[rows], self.outputs[rows]
        if self.classes:
            # A class that the model never saw gets a column of its own, and counts as an error.
            names = list(self.classes)
            names += [name for name in truth.classes if not cells_with(self.classes, name).any()]
            codes = [
                names.index(name) if name in names else cells_with(self.classes, name).argmax()
                for name in truth.classes
            ]
            truth = Target(truth.name, np.array(codes)[truth.values], tuple(names))
            outputs = np.pad(outputs, ((0, 0), (0, len(names) - len(self.classes))))
        return metrics.HeldOut(rows, truth, outputs, rows, overlapping=False)

    @cached_property
    def scores(self) -> dict[str, metrics.Score]:
        return metrics.scores(self.held_out) if self.held_out else {}

    @property
    def metrics(self) -> dict[str, float]:
        return {name: score.value for name, score in self.scores.items()}

    @property
    def verdict(self) -> str:
        text = f"Predicted {self.target.name} for {counted(len(self.data), 'curve')}"
        if marked := int(self.unusual.sum()):
            text += f"; {counted(marked, 'is', 'are')} unlike the training data"
        scored = f" Against the known values: {headline(self.scores)}." if self.scores else ""
        return f"{text}.{scored}"

    @cached_property
    def table(self) -> Table:
        """One row for each curve."""
        columns: dict[str, list[Cell]] = {"id": list(self.data.ids)}
        columns |= score_views.answer_columns(self.outputs, self.classes, self.margin)
        if self.stopped_at is not None:
            columns["decided at"] = [None if x != x else x for x in self.stopped_at.tolist()]
        columns["unusual"] = ["yes" if mark else "no" for mark in self.unusual]
        if self.held_out:
            truth, rows = self.held_out.truth, self.held_out.rows.tolist()
            given = np.array(truth.classes)[truth.values] if truth.classes else truth.values
            observed = dict(zip(rows, given.tolist(), strict=True))
            columns["observed"] = [observed.get(row) for row in range(len(self.data))]
        return view_helpers.table_of("Predictions", columns, np.arange(len(self.data)))

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """Their `rows` are rows of the new data."""
        predicted = self.outputs.argmax(axis=1) if self.classes else self.outputs[:, 0]
        colour = Target(f"predicted {self.target.name}", predicted, self.classes)
        axes = self.examples.axes
        plots: list[View] = [
            Plot(
                view_helpers.in_channel("New curves over the training curves", axes, channel),
                axes.x_label,
                axes.y_label,
                (
                    Bundle(self.examples, channel, "training"),
                    view_helpers.bundle(self.curves, channel, colour, np.arange(len(self.data))),
                ),
            )
            for channel in view_helpers.shown_channels(self.curves)
        ]
        sections = [Section("Predictions", (self.table,)), Section("Curves", tuple(plots))]
        if self.held_out:
            views = score_views.score_table(self.scores), score_views.key_figure(self.held_out)
            sections.append(Section("Scores", views))
        return tuple(sections)
