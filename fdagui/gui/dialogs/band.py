"""Measuring a band of the curves, as a new column or as a step of the recipe."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QWidget

from fdagui.data import InputError, listing
from fdagui.data.edits import included
from fdagui.figures.geometry import extent
from fdagui.gui.dialogs.previewing import Preview, PreviewDialog
from fdagui.gui.views.canvas import Tool
from fdagui.gui.widgets import Choice, form, named
from fdagui.plugin import Band, Bundle, Layer, Plot, Points, Predictor, Step, Target, Value
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.recipes.applying import curve_steps
from fdagui.recipes.text import Recipe, RecipeStep
from fdagui.running.processing import process
from fdagui.workspace.workspace import Workspace

_MOST_DRAWN = 200


class BandDialog(PreviewDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, span: tuple[float, float] | None):
        self._workspace, self._data = workspace, workspace.data
        self._method = registry().find(registry().defaults().measuring, Step)
        self._first = curve_steps(workspace.inquiry.recipe)
        self._processed = named(QCheckBox("After the recipe's steps"), "After the recipe's steps")
        self._processed.setChecked(workspace.display.stage != "raw")
        self._processed.toggled.connect(lambda: self.change())
        self._dragging = Choice("Dragging sets", lambda _: None, "What a drag on the curves does")
        self._dragging.offer(
            [("the band", "band"), ("the band to divide by", "over"), ("a further band", "more")]
        )
        super().__init__(
            parent,
            "Measure a band",
            "Drag over the curves to choose the band. Each curve gets a number.",
            "Add as a column",
            self._method,
            {},
            partial(workspace.edit, "measure a band"),
            [*[self._processed] * bool(self._first), form(self._dragging)],
        )
        for name, field in self.form.fields.items():
            if isinstance(field, QLineEdit):
                field.setPlaceholderText("the end" if name in ("start", "stop") else "none")
        self._use = self.buttons.addButton(
            "Use in the recipe", QDialogButtonBox.ButtonRole.ActionRole
        )
        self._use.clicked.connect(self._use_in_recipe)
        self._use.setVisible(workspace.inquiry.recipe_field is not None)
        self.views[0].canvas.use_tool(Tool.RANGE)
        self.views[0].canvas.range_dragged.connect(self._dragged)
        self._dragged(*span) if span else self.change()

    def work(self, settings: dict[str, Value]) -> Callable[[Monitor], Preview]:
        return partial(self._measured, self._steps(settings), self._workspace.target)

    def shown(self, preview: Preview) -> None:
        self._use.setEnabled(preview.data is not None)

    def _steps(self, settings: dict[str, Value]) -> tuple[RecipeStep, ...]:
        step = RecipeStep(self._method, {name: (value,) for name, value in settings.items()})
        return *(self._first if self._processed.isChecked() else ()), step

    def _dragged(self, low: float, high: float) -> None:
        # A hand is no steadier than this, and longer numbers would clutter the column's name.
        digits = 2 - int(np.log10(high - low) // 1) if high > low else 6
        low, high = round(float(low), digits - 1), round(float(high), digits - 1)
        what = self._dragging.currentData()
        if what == "band":
            self.change(start=low, stop=high)
        else:
            earlier = self.given.get("more", "") if what == "more" else ""
            self.change(**{what: f"{earlier} {low:.12g}..{high:.12g}".strip()})

    def _use_in_recipe(self) -> None:
        """In the place of any other step that gives features."""
        predictor = (
            s for s in self._workspace.inquiry.recipe.steps if issubclass(s.method, Predictor)
        )
        self._workspace.inquiry.set_recipe(Recipe((*self._steps(self.given), *predictor)))
        self.reject()

    def _measured(
        self, steps: tuple[RecipeStep, ...], target: Target | None, monitor: Monitor
    ) -> Preview:
        data, rows = self._data, included(self._data)
        before = (
            process(data, str(Recipe(steps[:-1])), monitor=monitor)
            if steps[1:]
            else data.take(rows)
        )
        some = np.arange(0, len(rows), -(-len(rows) // _MOST_DRAWN))
        curves, axes = before.curves[some], before.curves.axes
        layers: list[Layer] = [
            Bundle(curves, colour=None if target is None else target[rows[some]])
        ]
        title = f"Curves: {axes.channels[0]}" if curves.channels > 1 else "Curves"
        plot = Plot(title, axes.x_label, axes.y_label, tuple(layers), reverse_x=axes.drawn_reversed)
        try:
            measured = process(data, str(Recipe(steps)), monitor=monitor)
        except InputError as error:
            return Preview([plot], str(error), None)
        box = extent(curves, 0)
        low, high = np.full(2, box.bottom), np.full(2, box.top)
        for shade, (label, ranges) in zip(
            (4, None), steps[-1].settings()[0].ranges().items(), strict=True
        ):
            layers[:0] = (
                Band(np.clip(ends, box.left, box.right), low, high, label, shade) for ends in ranges
            )
        names = [name for name in measured.columns if name not in data.columns]
        values = measured.columns[names[0]][rows]
        x, x_label = rows + 1.0, "row in the data"
        if target is not None and not target.classes:
            x, x_label = target.values[rows], target.name
        colour = target[rows] if target is not None and target.classes else 0
        numbers = Plot("Each curve's number", x_label, names[0], (Points(x, values, "", colour),))
        text = " ".join([f"Adds: {listing(names, 4)}.", *measured.notes[len(data.notes) + 1 :]])
        return Preview([replace(plot, layers=tuple(layers)), numbers], text, measured)
