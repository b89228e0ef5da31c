"""Small builders that several views share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fdagui.data import AnyCurves, Array, Axes, Curves, Indices, Target
from fdagui.plugin.views import Bundle, Cell, Layer, Line, Plot, Points, Table, View

MOST_CURVES = 150
_MOST_VALUES = 300_000
_MOST_CHANNELS = 8
_PLACES = 8


def representative(target: Target, most: int) -> Indices:
    """Ascending positions of up to `most` curves, spread evenly over the target's values."""
    if len(target) <= most:
        return np.arange(len(target))
    picks = np.argsort(target.values, kind="stable")[
        np.linspace(0, len(target) - 1, most).astype(int)
    ]
    rare = np.unique(target.values, return_index=True)[1] if target.classes else picks
    return np.union1d(picks, rare)


def bundle(
    curves: AnyCurves, channel: int, target: Target, rows: Indices, always: Indices | None = None
) -> Bundle:
    """Enough of the curves to show their spread, and few enough to store with every result."""
    points = len(curves.curve(0)[0]) * curves.channels
    chosen = representative(target, min(MOST_CURVES, max(12, _MOST_VALUES // max(points, 1))))
    chosen = chosen if always is None else np.union1d(chosen, always)
    if len(chosen) < len(curves):
        chosen = np.union1d(chosen, _extremes(curves, channel))
    shown = curves if len(chosen) == len(curves) else curves[chosen]
    return Bundle(shown, channel, colour=target[chosen], rows=rows[chosen])


def _extremes(curves: AnyCurves, channel: int) -> Indices:
    """The curves with the highest and lowest values, and those outermost at a few places."""
    if not isinstance(curves, Curves):
        order = np.argsort(curves.values[channel])[: np.isfinite(curves.values[channel]).sum()]
        return np.searchsorted(curves.offsets, np.concatenate([order[:1], order[-1:]]), "right") - 1
    values = curves.values[:, channel]
    ends = (reduce(values, axis=1) for reduce in (np.fmax.reduce, np.fmin.reduce))
    measures = np.column_stack([*ends, values[:, :: 1 + len(curves.x) // _PLACES]])
    measures = measures[:, np.isfinite(measures).any(axis=0)]
    return np.union1d(np.nanargmax(measures, axis=0), np.nanargmin(measures, axis=0))


def shown_channels(curves: AnyCurves) -> range:
    return range(min(curves.channels, _MOST_CHANNELS))


def in_channel(title: str, axes: Axes, channel: int) -> str:
    return f"{title}: {axes.channels[channel]}" if len(axes.channels) > 1 else title


def along_x(x: Array, values: Array, axes: Axes) -> tuple[Layer, ...]:
    """One line for each channel of a figure that has a value at every point."""
    rows = values.reshape(-1, len(x))
    return tuple(
        Line(x, row, axes.channels[k] if len(rows) > 1 else "", k) for k, row in enumerate(rows)
    )


class Probabilities(list[Cell]):
    """Marks a column for `table_of`."""


def table_of(
    title: str,
    columns: Mapping[str, Sequence[Cell]],
    rows: Indices,
    caption: str = "",
    key: str = "",
) -> Table:
    """A table with one row for each of some curves."""
    links = tuple((row,) for row in rows[:, None]) if len(rows) <= 2_000 else ()
    cells = tuple(zip(*columns.values(), strict=True))
    shares = tuple(k for k, each in enumerate(columns.values()) if isinstance(each, Probabilities))
    return Table(title, tuple(columns), cells, caption, rows=links, key=key, probabilities=shares)


def relinked(view: View, rows: Indices) -> View:
    """A step's view, with its positions among the training curves turned into Dataset rows."""
    if isinstance(view, Table):
        links = tuple(
            tuple(None if cell is None else rows[cell] for cell in row) for row in view.rows
        )
        return replace(view, rows=links)
    if isinstance(view, Plot):
        layers = tuple(
            replace(layer, rows=rows[layer.rows])
            if isinstance(layer, Points | Bundle) and layer.rows is not None
            else layer
            for layer in view.layers
        )
        return replace(view, layers=layers)
    return view


def within_own_ends(curves: AnyCurves, channel: int, rows: Indices, x: Array) -> Array:
    """Each curve's points joined by lines at x, and NaN beyond its own ends."""
    values = np.full((len(rows), len(x)), np.nan)
    for position, row in enumerate(rows):
        own_x, own = curves.curve(row)
        if (seen := ~np.isnan(own[channel])).any():
            values[position] = np.interp(x, own_x[seen], own[channel, seen], np.nan, np.nan)
    return values
