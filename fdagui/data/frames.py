"""Curves to and from pandas DataFrames. Only `to_frame` needs pandas to be installed."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np

from fdagui.data.columns import Column, as_column, texts
from fdagui.data.curves import AnyCurves, Axes, Curves, IrregularCurves
from fdagui.data.errors import InputError, listing, unknown
from fdagui.data.record import Array, Indices
from fdagui.data.tidy import tidy_curves

Frame: TypeAlias = Any
Parts: TypeAlias = tuple[AnyCurves, tuple[str, ...], dict[str, Column], tuple[str, ...]]
"""A Dataset's curves, ids, annotations and notes."""


def x_value(heading: Any) -> float | None:
    """The x that a column heading stands for, if it is a number."""
    try:
        value = float(heading)
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) else None


def from_wide(frame: Frame, id: str) -> Parts:
    """One row for each curve. Columns headed by numbers hold its values."""
    headings = [x_value(heading) for heading in frame.columns]
    points = np.array([heading is not None for heading in headings], dtype=bool)
    if not points.any():
        raise InputError(
            "No column is headed by a number. Head the curves' columns with their x values or, "
            "if each row is one point, name the column that holds x: from_pandas(frame, x='time')."
        )
    x = np.array([heading for heading in headings if heading is not None])
    curves, notes = tidy_curves(x, _numbers(frame.loc[:, points])[:, None], Axes())
    columns = _annotations(frame.loc[:, ~points])
    ids = columns.pop(id) if id in columns else _column(frame.index.to_flat_index())
    return curves, tuple(texts(ids)), columns, tuple(notes)


def from_long(frame: Frame, id: str, x: str, channels: Sequence[str] | None) -> Parts:
    """One row for each point. Unless named, the channels are the columns that vary in a curve."""
    frame = frame.reset_index(id) if id in frame.index.names and id not in frame else frame
    columns = _annotations(frame)
    for name in (id, x, *(channels or ())):
        if name not in columns:
            raise unknown("column", name, columns)
    frame = frame.set_axis(list(columns), axis=1)
    owners, _ = frame[id].factorize()
    grid = _numbers(frame[[x]])[:, 0]
    if not len(grid) or (owners < 0).any() or not np.isfinite(grid).all():
        raise InputError(f"There must be rows, each with a value of '{id}' and of '{x}'.")
    order = np.lexsort((grid, owners))
    offsets = np.concatenate([[0], np.cumsum(np.bincount(owners))])
    firsts = order[offsets[:-1]]
    if (twice := (np.diff(grid[order]) == 0) & (np.diff(owners[order]) == 0)).any():
        row = order[twice.argmax()]
        raise InputError(f"Curve {columns[id][row]} has two rows at {x} = {grid[row]:g}.")
    steady = {
        name: column[firsts]
        for name, column in columns.items()
        if name not in (x, *(channels or ()))
        and np.array_equal(column, column[firsts][owners], equal_nan=column.dtype.kind == "f")
    }
    names = list(channels or (name for name in columns if name not in (x, *steady)))
    if not names:
        raise InputError("No column varies within a curve: name the values with channels=[...].")
    axes = Axes(x, channels=tuple(names)) if len(names) > 1 else Axes(x, y_name=names[0])
    curves, notes = _gathered(grid[order], _numbers(frame[names])[order].T, offsets, axes)
    if unused := [name for name in columns if name not in (x, *steady, *names)]:
        notes.append(f"Left out, since they vary within a curve: {listing(unused)}.")
    return curves, tuple(texts(steady.pop(id))), steady, tuple(notes)


def _gathered(x: Array, values: Array, offsets: Indices, axes: Axes) -> tuple[AnyCurves, list[str]]:
    count, points = len(offsets) - 1, offsets[1]
    if len(x) == count * points and (x.reshape(count, points) == x[:points]).all():
        return tidy_curves(x[:points], values.reshape(-1, count, points).swapaxes(0, 1), axes)
    seen = np.isfinite(values).any(axis=0)
    offsets = np.concatenate([[0], np.cumsum(seen)])[offsets]
    if not np.diff(offsets).all():
        raise InputError("Some curves have no values.")
    values = np.where(np.isfinite(values), values, np.nan)
    return IrregularCurves(x[seen], values[:, seen], offsets, axes), []


def to_frame(curves: AnyCurves, ids: Sequence[str], columns: dict[str, Column]) -> Frame:
    """Wide for one channel on one grid, and otherwise long. The ids are the index."""
    import pandas

    index = pandas.Index(ids, name="id")
    cells = pandas.DataFrame(columns, index=index)
    cells = cells.mask(cells == "")
    if isinstance(curves, Curves) and curves.channels == 1:
        values = pandas.DataFrame(curves.values[:, 0], index, curves.x, copy=True)
        return pandas.concat([cells, values], axis=1)
    axes, points = curves.axes, curves.as_irregular() if isinstance(curves, Curves) else curves
    cells = cells.iloc[np.repeat(np.arange(len(ids)), np.diff(points.offsets))]
    names = (axes.x_name, *(axes.channels if curves.channels > 1 else [axes.y_name]))
    values = pandas.DataFrame(np.vstack([points.x, points.values]).T, cells.index, names)
    return pandas.concat([cells, values], axis=1)


def _numbers(frame: Frame) -> Array:
    try:
        return np.array(frame.to_numpy(dtype=np.float64, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"x and the curves' values must be numbers: {error}.") from error


def _annotations(frame: Frame) -> dict[str, Column]:
    names: list[Hashable] = list(frame.columns)
    if len(set(map(str, names))) < len(names):
        repeated = {str(name) for name in names if names.count(name) > 1}
        raise InputError(f"Several columns have the same name: {listing(sorted(repeated))}.")
    return {str(name): _column(frame[name]) for name in names}


def _column(series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return as_column(series.to_numpy())
    cells = series.astype(object).where(series.notna(), None)
    # A MultiIndex gives tuples, each of which is one cell.
    return as_column([str(cell) if isinstance(cell, tuple) else cell for cell in cells])
