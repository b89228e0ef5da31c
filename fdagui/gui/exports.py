"""Figures and tables out of the window: to files, and to the clipboard."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QLocale, QObject
from PySide6.QtGui import QStatusTipEvent
from PySide6.QtWidgets import QApplication, QWidget

from fdagui import report
from fdagui.data import Dataset
from fdagui.data.columns import cell_text
from fdagui.data.formulas import escape_formula
from fdagui.figures.geometry import Box
from fdagui.figures.style import FigureStyle
from fdagui.gui.dialogs.figure import FigureDialog
from fdagui.gui.dialogs.files import ask_destination
from fdagui.gui.dialogs.messages import show_error
from fdagui.gui.worker import Job
from fdagui.plugin import Plot, Table
from fdagui.plugin.views import Cell
from fdagui.workspace.workspace import Workspace


def save_figure(widget: QWidget, plot: Plot, data: Dataset | None, view: Box | None) -> None:
    """`view` is what is on screen, with a log axis as its exponents."""
    window, workspace = widget.window(), _workspace(widget)
    logs = plot.log_x, plot.log_x, plot.log_y, plot.log_y
    ends = zip(("x_from", "x_to", "y_from", "y_to"), view or (), logs, strict=False)
    FigureDialog(
        window,
        plot,
        data.ids if data is not None else (),
        {name: 10**end if log else end for name, end, log in ends},
        workspace.figure_style if workspace else FigureStyle(),
        workspace.set_figure_style if workspace else lambda _: None,
        lambda path: QApplication.sendEvent(window, QStatusTipEvent(f"Saved {path}")),
    )


def _workspace(owner: QObject | None) -> Workspace | None:
    """The main window has it as a property."""
    while owner is not None and not isinstance(owner.property("workspace"), Workspace):
        owner = owner.parent()
    return None if owner is None else owner.property("workspace")


def save_table(widget: QWidget, table: Table) -> None:
    _save(widget, table.title, report.table_formats(), lambda path: report.write_table(table, path))


def save_numbers(widget: QWidget, plot: Plot, data: Dataset | None) -> None:
    formats = report.table_formats()
    _save(widget, plot.title, formats, lambda path: report.save_table(plot, path, data))


def _save(
    widget: QWidget, title: str, kinds: Mapping[str, str], write: Callable[[Path], None]
) -> None:
    window = widget.window()
    if path := ask_destination(window, "Save", title, kinds):
        Job(
            window,
            lambda _: write(path),
            lambda _: QApplication.sendEvent(window, QStatusTipEvent(f"Saved {path}")),
            lambda error: show_error(window, error),
        )


def copy_cells(rows: Iterable[Sequence[Cell]]) -> None:
    """As spreadsheets paste them: tabs between cells, numbers in full with the user's decimal."""
    point = QLocale.system().decimalPoint()

    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return escape_formula(cell)
        return "" if cell is None else cell_text(cell).replace(".", point)

    stream = io.StringIO()
    csv.writer(stream, "excel-tab", lineterminator="\n").writerows(map(text, row) for row in rows)
    QApplication.clipboard().setText(stream.getvalue())
