"""Axis names, units, direction and class colours. They belong to the data, so can be undone."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QPushButton, QWidget

from fdagui.data import InputError, edits
from fdagui.data.target import evident_goal
from fdagui.gui.dialogs.form import FormDialog, text_field
from fdagui.gui.widgets import Choice, button, clear, column, form, scrolling
from fdagui.plugin.views import PALETTE
from fdagui.workspace.workspace import Workspace

_AXIS_FIELDS = {
    "x_name": "x is",
    "x_unit": "Unit of x",
    "y_name": "Values are",
    "y_unit": "Unit of the values",
}
_DIRECTIONS = (
    ("as is usual for the unit", None),
    ("from low to high", False),
    ("from high to low", True),
)
_MOST_CLASSES = 60


def ask_axes(parent: QWidget, workspace: Workspace) -> None:
    axes = workspace.data.curves.axes
    fields = {key: text_field(name, getattr(axes, key)) for key, name in _AXIS_FIELDS.items()}
    direction = Choice("x runs", lambda _: None, "Wavenumbers usually run from high to low")
    direction.offer(_DIRECTIONS, axes.reverse_x)

    def apply() -> None:
        names: dict[str, Any] = {key: field.text().strip() for key, field in fields.items()}
        named = replace(axes, **names, reverse_x=direction.currentData())
        workspace.edit("name axes", edits.name_axes(workspace.data, named))

    explanation = "Such as wavelength in nm. Every plot, run and report follows."
    FormDialog(
        parent, "Name the axes", explanation, form(*fields.values(), direction), on_accept=apply
    )


def reverse_x(workspace: Workspace) -> None:
    axes = workspace.data.curves.axes
    turned = replace(axes, reverse_x=not axes.drawn_reversed)
    workspace.edit("reverse x", edits.name_axes(workspace.data, turned))


def ask_colours(parent: QWidget, workspace: Workspace) -> None:
    data = workspace.data
    classes = {
        name: data.target(name, "classification").classes[:_MOST_CLASSES]
        for name, cells in data.columns.items()
        if evident_goal(cells) == "classification"
    }
    if not classes:
        raise InputError("There is no column of classes to colour.")
    chosen = {name: dict(data.colours.get(name, {})) for name in classes}
    swatches = column(spacing=3)

    def list_classes(*_: object) -> None:
        clear(swatches)
        name = which.currentData()
        for position, each in enumerate(classes[name]):
            colour = QColor(chosen[name].get(each, PALETTE[position % len(PALETTE)]))
            swatches.addWidget(_swatch(each, colour, partial(pick, name, each, colour)))

    def pick(name: str, each: str, present: QColor) -> None:
        picker = QColorDialog(present, dialog)
        picker.colorSelected.connect(lambda colour: chosen[name].update({each: colour.name()}))
        picker.accepted.connect(list_classes)
        picker.finished.connect(picker.deleteLater)
        picker.open()

    def use_usual() -> None:
        chosen[which.currentData()].clear()
        list_classes()

    def apply() -> None:
        coloured = workspace.data
        for name, colours in chosen.items():
            if colours != coloured.colours.get(name, {}):
                coloured = edits.colour_classes(coloured, name, colours)
        workspace.edit("colour classes", coloured)

    which = Choice("Column", list_classes)
    which.offer(
        [(name, name) for name in classes], workspace.display.colour or workspace.plan.target
    )
    list_classes()
    dialog = FormDialog(
        parent,
        "Colours of the classes",
        "Click a class to change its colour. Every plot, run and report follows.",
        form(which),
        scrolling(column(swatches, None)),
        button(
            "Use the usual colours", use_usual, "They are safe for colour-blind readers", "link"
        ),
        on_accept=apply,
        height=380,
    )


def _swatch(name: str, colour: QColor, on_click: Any) -> QPushButton:
    made, square = button(name, on_click, role="field"), QPixmap(16, 16)
    square.fill(colour)
    made.setIcon(QIcon(square))
    return made
