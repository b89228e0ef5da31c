"""Plots that fill a space together, under one legend, and zoom together."""

from math import ceil

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from fdagui.data import Dataset
from fdagui.gui.views.canvas import Tool
from fdagui.gui.views.plot import Legend, PlotView
from fdagui.gui.widgets import column, discard, label, say, scrolling
from fdagui.plugin import Bundle, Plot
from fdagui.workspace.selection import CurveSelection

_NARROWEST, _LOWEST, _USUAL = 240, 150, 205


class PlotGrid(QWidget):
    range_dragged = Signal(float, float)

    def __init__(self, selection: CurveSelection) -> None:
        super().__init__()
        self.views: list[PlotView] = []
        self.tool = Tool.SELECT
        self._selection = selection
        self._plots: list[Plot] = []
        self._data: Dataset | None = None
        self._drawn, self._paired = 0, False
        self._legend, self._caption = Legend(selection), label(role="muted", wrap=True)
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._area = scrolling(self._grid)
        layout = column(self._legend, self._area, self._caption, spacing=1)
        layout.setStretchFactor(self._area, 1)
        self.setLayout(layout)
        self._next = QTimer(self, singleShot=True, interval=1)
        self._next.timeout.connect(self._draw_next)

    def draw(self, plots: list[Plot], data: Dataset | None, paired: bool = False) -> None:
        """`paired` keeps each two plots side by side."""
        self._plots, self._drawn, self._paired = plots, 0, paired
        self._data = data
        self._legend.explain(plots)
        say(self._caption, plots[-1].caption if plots else "")
        while len(self.views) > len(plots):
            self.views[-1].canvas.stop()
            discard(self.views.pop())
        self._next.start()

    def use_tool(self, tool: Tool) -> None:
        self.tool = tool
        for view in self.views:
            view.canvas.use_tool(tool)

    def fit(self) -> None:
        for view in self.views:
            view.canvas.fit()

    def save_figure(self) -> None:
        """The plot that was last clicked, or else the first."""
        for view in sorted(self.views, key=lambda view: not view.canvas.hasFocus())[:1]:
            view.save()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _draw_next(self) -> None:
        """One plot at a time, so that many channels do not hold the window up."""
        if self._drawn == len(self._plots):
            return
        if self._drawn == len(self.views):
            self.views.append(self._new_view())
        view, plot = self.views[self._drawn], self._plots[self._drawn]
        self._drawn += 1
        if not _same_frame(view.canvas.plot, plot):
            view.canvas.fit()
        view.draw(plot, self._data)
        view.heading.setVisible(len(self._plots) > 1)
        self._arrange()
        self._next.start()

    def _new_view(self) -> PlotView:
        view = PlotView(self._selection, bare=True)
        view.canvas.use_tool(self.tool)
        view.canvas.range_dragged.connect(self.range_dragged)
        view.canvas.moved.connect(lambda: self._follow(view))
        return view

    def _follow(self, leader: PlotView) -> None:
        box = leader.canvas.box
        for canvas in (view.canvas for view in self.views if view is not leader):
            if all(box.autoRangeEnabled()):
                canvas.fit()
            elif canvas.plot.x_label == leader.canvas.plot.x_label:
                canvas.box.setXRange(*box.viewRange()[0], padding=0)

    def _arrange(self) -> None:
        count = max(len(self._plots), 1)
        columns = ceil(count / ceil(count / min(max(1, self.width() // _NARROWEST), 4)))
        if self._paired and count > 1:
            columns = max(2, columns // 2 * 2)
        for position in range(max(self._grid.columnCount(), columns)):
            self._grid.setColumnStretch(position, int(position < columns))
        fits = count <= columns or ceil(count / columns) * (_USUAL + 25) < self.height() - 30
        # With more rows than fit, one row is seen whole.
        height = (
            _LOWEST if count <= columns else max(_LOWEST, min(self._area.height() - 22, _USUAL))
        )
        for position, view in enumerate(self.views):
            self._grid.removeWidget(view)
            self._grid.addWidget(view, *divmod(position, columns))
            view.canvas.setMinimumHeight(height)
            view.canvas.wheel_zooms = fits


def _same_frame(before: Plot, after: Plot) -> bool:
    """Whether a zoom that suited one plot still suits the other."""
    first, second = (next(iter(plot.layers), None) for plot in (before, after))
    return (
        isinstance(first, Bundle)
        and isinstance(second, Bundle)
        and first.channel == second.channel
        and np.may_share_memory(first.curves.values, second.curves.values)
    )
