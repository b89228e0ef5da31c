"""The numbers behind a plot, as a table for a spreadsheet."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeAlias

import numpy as np

from fdagui.data import Curves, Indices, Target
from fdagui.plugin.scatter import Scatter
from fdagui.plugin.views import (
    Band,
    Bars,
    Bundle,
    Cell,
    Image,
    Layer,
    Line,
    Marks,
    Plot,
    Points,
    Table,
)

VALUES = "values"
"""The key of a result's table with a row for every curve or point."""

Column: TypeAlias = tuple[str, Sequence[Cell]]


def numbers_behind(plot: Plot, ids: Sequence[str] = ()) -> Table:
    """Each layer's columns, side by side. `ids` are those of the data that `rows` point into."""
    columns: list[Column] = []
    if isinstance(plot, Scatter):
        columns = [("id", plot.names), *((n, each.tolist()) for n, each in plot.variables.items())]
        columns += [column for target in plot.colourings.values() for column in _colours(target)]
    else:
        layers = [(layer, plot.y_label) for layer in plot.layers]
        layers += [(layer, plot.strip.label) for layer in plot.strip.layers] if plot.strip else []
        # What stands for curves comes first, so that their ids lead the table.
        layers.sort(key=lambda pair: getattr(pair[0], "rows", None) is None)
        previous_x = None
        for layer, y_label in layers:
            x, *rest = _columns(layer, plot.x_label, y_label, ids)
            if isinstance(layer, Points) and layer.rows is not None and ids:
                columns += [("id", _named(layer.rows, ids)), x, *rest]
            else:
                columns += rest if x[1] == previous_x and rest else [x, *rest]
            previous_x = x[1]
    cells = tuple(zip_longest(*(values for _, values in columns)))
    return Table(plot.title, tuple(name for name, _ in columns), cells)


def _named(rows: Indices, ids: Sequence[str]) -> list[str]:
    return [ids[row] for row in rows.tolist()]


def _columns(layer: Layer, x_label: str, y_label: str, ids: Sequence[str]) -> list[Column]:
    """The layer's x, then its other numbers."""
    name = ": ".join(filter(None, (layer.label, y_label)))
    match layer:
        case Line():
            rest = [(name, layer.y.tolist())]
        case Points():
            rest = [(name, layer.y.tolist()), *_colours(layer.colour)]
        case Bars():
            rest = [(name, layer.heights.tolist())]
        case Band():
            rest = [(f"{name}, from", layer.low.tolist()), (f"{name}, to", layer.high.tolist())]
        case Marks():
            name = layer.label or next(iter(layer.texts), "marks")
            return [(f"{name}: {x_label}", layer.x.tolist())]
        case Image():
            rows = zip(layer.y.tolist(), layer.values.tolist(), strict=True)
            rest = [(f"{y_label} = {y:g}", values) for y, values in rows]
        case Bundle():
            return _bundle_columns(layer, x_label, name, ids)
    return [(x_label, layer.x.tolist()), *rest]


def _bundle_columns(bundle: Bundle, x_label: str, name: str, ids: Sequence[str]) -> list[Column]:
    curves = bundle.curves
    if bundle.rows is not None and ids:
        names = _named(bundle.rows, ids)
    else:
        names = [f"{bundle.label or 'curve'} {row + 1}" for row in range(len(curves))]
        for target, values in _colours(bundle.colour):
            names = [f"{text} ({target} {each})" for text, each in zip(names, values, strict=True)]
    values = curves.values[..., bundle.channel, :].tolist()
    if isinstance(curves, Curves):
        return [(x_label, curves.x.tolist()), *zip(names, values, strict=True)]
    owners = np.repeat(names, np.diff(curves.offsets)).tolist()
    return [(x_label, curves.x.tolist()), (name, values), ("id", owners)]


def _colours(colour: int | Target | None) -> list[Column]:
    if not isinstance(colour, Target):
        return []
    values = colour.values.tolist()
    return [
        (colour.name, [(*colour.classes, None)[k] for k in values] if colour.classes else values)
    ]
