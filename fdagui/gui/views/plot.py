"""A Plot with its title, legend and caption."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMenu, QWidget

from fdagui.data import Dataset, Indices, Target
from fdagui.gui import exports
from fdagui.gui.theme import theme
from fdagui.gui.views.canvas import Canvas
from fdagui.gui.views.colours import legend
from fdagui.gui.views.variables import VariableChoices
from fdagui.gui.widgets import Elided, button, column, holding, label, row, say, styled, tip, tool
from fdagui.plugin import Bundle, Plot, Points, styling
from fdagui.plugin.picker import Picker
from fdagui.plugin.scatter import Scatter
from fdagui.workspace.selection import CurveSelection

_PICK = " Click or drag on the plot to run again with another value."


class PlotView(QWidget):
    """`bare` leaves out the legend, the caption and Save, for a panel that has its own."""

    def __init__(self, selection: CurveSelection, bare: bool = False) -> None:
        super().__init__()
        self.canvas = Canvas(selection)
        self.title, self._caption = Elided(role="title"), label(role="muted", wrap=True)
        self._legend = Legend(selection)
        self._bare = bare
        self._data: Dataset | None = None
        self.variables: VariableChoices | None = None
        self._choices = row(None)
        self.enlarge_button = tool("arrow-expand", "Enlarge this plot", self.enlarge)
        save = [] if bare else [tool("tray-arrow-down", "Save this figure", self.save)]
        for each in (*save, self.enlarge_button):
            styled(each, "small").setIconSize(QSize(15, 15))
        self.heading = holding(row(self.title, None, *save, self.enlarge_button, spacing=4))
        layout = column(
            self.heading, self._choices, self._legend, self.canvas, self._caption, spacing=1
        )
        layout.setStretchFactor(self.canvas, 1)
        self.setLayout(layout)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._offer_menu)
        theme().changed.connect(self._repaint)

    def draw(self, plot: Plot, data: Dataset | None = None) -> None:
        """`data` is what it was drawn from."""
        self._data = data
        if isinstance(plot, Scatter) and not self._bare and not self.variables:
            self.variables = VariableChoices(plot, self._show_other_variables)
            self._choices.insertWidget(0, self.variables)
        self.canvas.draw(plot)
        self.title.setText(plot.title)
        self._legend.explain([] if self._bare else [plot])
        picks = plot.picks if isinstance(plot, Picker) else ()
        say(self._caption, "" if self._bare else plot.caption + _PICK * bool(picks))

    def save(self) -> None:
        exports.save_figure(self, self.canvas.plot, self._data, self.canvas.limits)

    def save_numbers(self) -> None:
        exports.save_numbers(self, self.canvas.plot, self._data)

    def enlarge(self) -> None:
        """Show the plot over the whole window. Its selection stays linked."""
        window, large = self.window(), PlotView(self.canvas.selection)
        large.enlarge_button.hide()
        large.canvas.wheel_zooms = True
        large.draw(self.canvas.plot, self._data)
        if limits := self.canvas.limits:
            large.canvas.box.setRange(xRange=limits[:2], yRange=limits[2:], padding=0)
        dialog = QDialog(window)
        dialog.setWindowTitle(self.canvas.plot.title)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.finished.connect(large.canvas.stop)
        close = button("Close", dialog.reject, "Escape closes it too")
        dialog.setLayout(
            column(holding(column(large, margin=10), "panel"), row(None, close), margin=8)
        )
        dialog.resize(window.size() * 0.92)
        dialog.open()

    def height_around_canvas(self, width: int) -> int:
        """What the heading, the legend and the caption take."""
        texts = (text for text in (self._legend, self._caption) if text.text())
        return (
            self.heading.sizeHint().height()
            + self._choices.sizeHint().height()
            + 2
            + sum(t.heightForWidth(width) + 2 for t in texts)
        )

    def _repaint(self) -> None:
        self.draw(self.canvas.plot, self._data)

    def _show_other_variables(self, plot: Plot) -> None:
        self.draw(
            styling.styled(replace(plot, palette=()), self._data) if self._data else plot,
            self._data,
        )
        self.canvas.fit()

    def _offer_menu(self, place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Show all", self.canvas.fit)
        menu.addAction("Enlarge", self.enlarge)
        menu.addAction("Copy picture", lambda: QApplication.clipboard().setPixmap(self.grab()))
        menu.addAction("Save figure…", self.save)
        menu.addAction("Save the numbers…", self.save_numbers)
        menu.popup(self.canvas.mapToGlobal(place))


class Legend(QLabel):
    """Wraps above the plots, so that it never hides data. Clicking a class selects it."""

    def __init__(self, selection: CurveSelection) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setMinimumWidth(1)
        self._selection = selection
        self._plots: list[Plot] = []
        self.linkActivated.connect(self._select_class)
        self.linkHovered.connect(self._name_class)
        theme().changed.connect(self._repaint)

    def explain(self, plots: list[Plot]) -> None:
        self._plots = plots
        self._repaint()

    def _repaint(self) -> None:
        say(self, legend(self._plots))

    def _coloured(self) -> list[tuple[Target, Indices | None]]:
        layers = (layer for plot in self._plots for layer in plot.layers)
        return [
            (layer.colour, layer.rows)
            for layer in layers
            if isinstance(layer, Bundle | Points) and isinstance(layer.colour, Target)
        ]

    def _name_class(self, code: str) -> None:
        names = [
            name for target, _ in self._coloured() if code for name in target.classes[int(code) :]
        ]
        self.setToolTip(tip(f"{names[0]}\nClick to select." if names else ""))

    def _select_class(self, code: str) -> None:
        members = [
            rows[target.values == int(code)]
            for target, rows in self._coloured()
            if rows is not None
        ]
        self._selection.choose(np.concatenate([np.arange(0), *members]))
