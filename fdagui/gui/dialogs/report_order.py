"""Which runs a report holds, and in what order."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from fdagui.data import InputError
from fdagui.gui.dialogs.form import FormDialog
from fdagui.gui.widgets import column, named, row, tool

_POSITION = Qt.ItemDataRole.UserRole


def ask_order(parent: QWidget, names: Sequence[str], then: Callable[[list[int]], object]) -> None:
    """`then` gets the positions of the runs that stay ticked, as they were arranged."""
    runs = named(QListWidget(), "Runs in the report")
    runs.setDragDropMode(QListWidget.DragDropMode.InternalMove)
    for position, name in enumerate(names):
        item = QListWidgetItem(name, runs)
        item.setData(_POSITION, position)
        item.setCheckState(Qt.CheckState.Checked)
    runs.setCurrentRow(0)

    def move(by: int) -> None:
        if 0 <= (place := runs.currentRow() + by) < runs.count():
            runs.insertItem(place, runs.takeItem(runs.currentRow()))
            runs.setCurrentRow(place)

    def apply() -> None:
        items = map(runs.item, range(runs.count()))
        order = [i.data(_POSITION) for i in items if i.checkState() == Qt.CheckState.Checked]
        if not order:
            raise InputError("Tick at least one run.")
        then(order)

    arrows = (
        tool("arrow-up", "Move up", lambda: move(-1)),
        tool("arrow-down", "Move down", lambda: move(1)),
    )
    explanation = "Each run gets a chapter, in this order. Drag them, or untick those to leave out."
    body = row(runs, column(*arrows, None))
    FormDialog(
        parent,
        "Export the report",
        explanation,
        body,
        verb="Export…",
        on_accept=apply,
        width=520,
        height=340,
    )
