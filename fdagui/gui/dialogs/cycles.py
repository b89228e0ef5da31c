"""Cutting recordings into cycles, with the marks and the cycles in view."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from fdagui.data import Dataset, InputError
from fdagui.data.edits import included
from fdagui.gui.dialogs.previewing import Preview, PreviewDialog
from fdagui.gui.views.canvas import Tool
from fdagui.gui.widgets import Choice, form
from fdagui.plugin import Bundle, Plot, Points, Value
from fdagui.plugin.task import Monitor
from fdagui.recipes.text import validated
from fdagui.running.cycles.cutting import Cutting, Marked, cycles_of, find_marks, signals

_MARKS_IN_VIEW, _MOST_DRAWN = 14, 300


class CyclesDialog(PreviewDialog):
    def __init__(self, parent: QWidget, data: Dataset, on_apply: Callable[[Dataset], object]):
        self._data, self._zoomed_for = data, ""
        help = Cutting.parameters()["signal"].help
        signal = Choice("Marks from", lambda name: self.change(signal=name), help)
        own = "the first channel" if data.curves.channels > 1 else "each curve itself"
        signal.offer([(own, None), *((name, name) for name in signals(data))])
        self._recording = Choice("Show", lambda _: self.change(), "The recording in the picture")
        self._recording.offer([(data.ids[row], k) for k, row in enumerate(included(data)[:500])])
        choices = [each for each in (signal, self._recording) if each.count() > 1]
        super().__init__(
            parent,
            "Cut into cycles",
            "Each beat or stride becomes a curve. Drag the recording along to check its marks.",
            "Cut",
            Cutting,
            {},
            on_apply,
            [form(*choices)],
            hidden=["signal"],
        )
        self.views[0].canvas.use_tool(Tool.PAN)
        self.change()

    def work(self, settings: dict[str, Value]) -> Callable[[Monitor], Preview]:
        shown = self._recording.currentData() or 0
        return partial(_preview, self._data, validated(Cutting, settings), shown)

    def shown(self, preview: Preview) -> None:
        """A long recording opens on its first marks, since all of them would be a blur."""
        if preview.plots and isinstance(marks := preview.plots[0].layers[-1], Points):
            box = self.views[0].canvas.box
            if len(marks.x) <= _MARKS_IN_VIEW:
                box.enableAutoRange()
            elif preview.plots[0].title != self._zoomed_for or all(box.autoRangeEnabled()):
                box.setXRange(2 * marks.x[0] - marks.x[1], marks.x[_MARKS_IN_VIEW], padding=0)
            self._zoomed_for = preview.plots[0].title


def _preview(data: Dataset, cutting: Cutting, shown: int, monitor: Monitor) -> Preview:
    marked = find_marks(data, cutting)
    recording = _recording(marked, min(shown, len(marked.marks) - 1))
    monitor.check()
    try:
        cycles = cycles_of(marked, cutting)
    except InputError as error:
        return Preview([recording], str(error), None)
    axes, rows = cycles.curves.axes, included(cycles)
    drawn = Bundle(cycles.curves[rows[:: -(-len(rows) // _MOST_DRAWN)]], marked.channel, colour=0)
    overlay = Plot("The cycles, on top of each other", axes.x_label, axes.y_label, (drawn,))
    return Preview([recording, overlay], " ".join(cycles.notes[len(data.notes) :]), cycles)


def _recording(marked: Marked, row: int) -> Plot:
    curves, marks = marked.recordings.curves, marked.marks[row]
    x, values = curves.curve(row)
    seen = ~np.isnan(y := values[marked.channel])
    heights = np.interp(marks, x[seen], y[seen]) if seen.any() else np.zeros(len(marks))
    layers = (
        Bundle(curves[row : row + 1], marked.channel, colour=0),
        Points(marks, heights, "marks", 4),
    )
    return Plot(marked.recordings.ids[row], curves.axes.x_label, curves.axes.y_label, layers)
