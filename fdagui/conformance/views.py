"""Whether a view can be drawn."""

import numpy as np

from fdagui.conformance.checking import require
from fdagui.data import Indices, Target
from fdagui.plugin.views import Bundle, Image, Layer, Marks, Plot, Points, Table, View


def check_view(view: View, curves: int) -> None:
    require(isinstance(view, View), f"A {type(view).__name__} is no Plot, Table or Text.")
    require(view.title, "A view has no title.")
    if isinstance(view, Plot):
        for layer in view.layers:
            require(isinstance(layer, Layer), f"'{view.title}' holds a {type(layer).__name__}.")
            _check_layer(layer, f"{type(layer).__name__} in '{view.title}'", curves)
    if isinstance(view, Table):
        for row in view.cells:
            require(len(row) == len(view.header), f"A row of '{view.title}' misfits its header.")
        for links in view.rows:
            for rows in links:
                _check_rows(rows, f"'{view.title}'", curves)


def _check_layer(layer: Layer, where: str, curves: int) -> None:
    if isinstance(layer, Image):
        shape = len(layer.y), len(layer.x)
        require(layer.values.shape == shape, f"{where} is {layer.values.shape}, not {shape}.")
        return
    count = len(layer.curves if isinstance(layer, Bundle) else layer.x)
    for name, value in vars(layer).items():
        array = value.values if isinstance(value, Target) else value
        if name in ("x", "y", "low", "high", "heights") or isinstance(array, np.ndarray):
            require(isinstance(array, np.ndarray), f"{where}: {name} is not an array.")
            require(array.shape == (count,), f"{where}: {name} is {array.shape}, not ({count},).")
    if isinstance(layer, Marks):
        require(len(layer.texts) in (0, count), f"{where} needs one text for each mark, or none.")
    if isinstance(layer, Bundle):
        require(0 <= layer.channel < layer.curves.channels, f"{where} names a missing channel.")
    if isinstance(layer, Points | Bundle):
        _check_rows(layer.rows, where, curves)


def _check_rows(rows: Indices | None, where: str, curves: int) -> None:
    if rows is not None:
        require(np.isin(rows, np.arange(curves)).all(), f"{where} has rows beyond the curves.")
