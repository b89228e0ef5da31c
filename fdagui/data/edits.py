"""Changes made by hand. Each gives a new Dataset, with a note that reaches the report."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

import numpy as np

from fdagui.data.cells import spelling_key
from fdagui.data.columns import Column, as_column, is_missing, is_numeric, texts
from fdagui.data.curves import AnyCurves, Axes, Curves, IrregularCurves, within
from fdagui.data.dataset import Dataset
from fdagui.data.errors import InputError, counted, listing
from fdagui.data.record import Indices
from fdagui.data.remarks import coded
from fdagui.data.tidy import average_runs

Rows = Indices | Sequence[int]

_COLOUR = re.compile("#[0-9a-fA-F]{6}")


def exclude(data: Dataset, rows: Rows) -> Dataset:
    """Leave curves out of analyses. They stay in the data, and every result lists them."""
    return replace(data, excluded=tuple(np.union1d(data.excluded, rows).astype(int).tolist()))


def include(data: Dataset, rows: Rows) -> Dataset:
    return replace(data, excluded=tuple(np.setdiff1d(data.excluded, rows).astype(int).tolist()))


def included(data: Dataset) -> Indices:
    return np.flatnonzero(~np.isin(np.arange(len(data)), data.excluded))


def relabel(data: Dataset, rows: Rows, name: str, value: str) -> Dataset:
    """Give some curves a value in one column. An empty value means that it is not known."""
    name, value = data.column_name(name), value.strip()
    column, chosen = data.columns[name], np.isin(np.arange(len(data)), rows)
    number, others = parse_number(value), column[~chosen & ~is_missing(column)]
    numeric = is_numeric(column) or not len(others)
    if numeric and (number is not None or not value):
        whole = column.dtype.kind == "i" and number is not None and number.is_integer()
        new = np.nan if number is None else int(number) if whole and abs(number) < 2**53 else number
        column = np.where(chosen, new, column if is_numeric(column) else np.nan)
    elif is_numeric(column) and len(others):
        raise InputError(f"'{name}' holds numbers, and '{value}' is not one.")
    else:
        column = np.where(chosen, value, texts(column))
    which = f"{counted(len(rows), 'curve')} ({data.named(rows)})"
    note = f"The value of '{name}' was set to '{value}' for {which}."
    return _edited(data, note, columns={**data.columns, name: column})


def add_column(data: Dataset, name: str) -> Dataset:
    """An empty column, for `relabel` to fill."""
    name = _free_name(data, name)
    columns = {**data.columns, name: np.full(len(data), "")}
    return _edited(data, f"The column '{name}' was added.", columns=columns)


def add_columns(data: Dataset, columns: Mapping[str, Column], origin: str) -> Dataset:
    """Columns that an analysis gave. One whose name is taken gets a number."""
    merged = dict(data.columns)
    for name, column in columns.items():
        taken = {"id", *map(str.casefold, merged)}
        numbered = (name if k == 1 else f"{name} {k}" for k in count(1))
        merged[next(each for each in numbered if each.casefold() not in taken)] = column
    added = listing([f"'{name}'" for name in merged if name not in data.columns])
    return _edited(data, f"Added from “{origin}”: {added}.", columns=merged)


def cut_into_classes(data: Dataset, name: str, limits: Sequence[float], new_name: str) -> Dataset:
    """Classes from a column of numbers. A value that equals a limit joins the class above it."""
    column, new_name = data.column(name), _free_name(data, new_name)
    if not is_numeric(column):
        raise InputError(f"'{name}' does not hold numbers.")
    if not len(limits):
        raise InputError("Give at least one value to cut at.")
    edges = np.unique(np.array(limits, dtype=float))
    words = texts(edges)
    between = (f"{low} to under {high}" for low, high in pairwise(words))
    names = np.array([f"under {words[0]}", *between, f"{words[-1]} or more"])
    classes = np.where(is_missing(column), "", names[np.searchsorted(edges, column, "right")])
    note = f"The column '{new_name}' was made by cutting '{name}' at {listing(words, 20)}."
    return _edited(data, note, columns={**data.columns, new_name: classes})


def crop(data: Dataset, low: float, high: float) -> Dataset:
    """Keep the part of every curve from `low` to `high`."""
    low, high = sorted((low, high))
    curves, asked = within(data.curves, low, high), data.curves.axes.between(low, high)
    if curves is data.curves:
        return data
    if len(np.unique(curves.x)) < 2:
        raise InputError(f"There are fewer than two points from {asked}. Choose a wider range.")
    if isinstance(curves, IrregularCurves) and not (sizes := np.diff(curves.offsets)).all():
        names = data.named(np.flatnonzero(sizes == 0))
        raise InputError(f"These curves have no point from {asked}: {names}. Choose a wider range.")
    note = f"The curves were cropped to {curves.axes.between(*curves.span)}."
    return _edited(data, note, curves=curves)


def name_axes(data: Dataset, axes: Axes) -> Dataset:
    """Names and units change no number, so the data can still be read again from their files."""
    return replace(data, curves=replace(data.curves, axes=axes))


def colour_classes(data: Dataset, name: str, colours: Mapping[str, str]) -> Dataset:
    """Give the classes of a column their colours, as #rrggbb. The others keep the usual ones."""
    if bad := [colour for colour in colours.values() if not _COLOUR.fullmatch(colour)]:
        raise InputError(f"Write a colour as #rrggbb, such as #0072b2, not '{bad[0]}'.")
    return replace(data, colours={**data.colours, data.column_name(name): dict(colours)})


def average_replicates(data: Dataset, name: str) -> Dataset:
    """One mean curve for each value of a column. Excluded curves have no part in it.

    Other columns keep a value on which the replicates agree. Where they differ, measurements are
    averaged, and anything else is left empty.
    """
    members: dict[str | int, list[int]] = {}
    keys = texts(data.column(name))
    for row in included(data).tolist():
        members.setdefault(spelling_key(keys[row].strip()) or row, []).append(row)
    groups = [np.array(rows) for rows in members.values()]
    if all(len(rows) == 1 for rows in groups):
        raise InputError(f"No two included curves have the same '{name}': there are no replicates.")
    kept = counted(sum(map(len, groups)), "curve")
    notes = [f"Replicates with the same '{name}' were averaged: {kept} became {len(groups):,}."]
    if data.excluded:
        notes.append(f"Excluded before averaging: {data.named(data.excluded, most=100)}.")
    columns = {}
    for other, column in data.columns.items():
        columns[other], disputed = _merged(column, groups, other == name)
        if disputed:
            notes.append(
                f"Replicates differ in '{other}': left empty for {counted(disputed, 'sample')}."
            )
    return _edited(
        data,
        *notes,
        curves=_mean_curves(data.curves, groups),
        ids=tuple(keys[rows[0]] or data.ids[rows[0]] for rows in groups),
        columns=columns,
        excluded=(),
    )


def parse_number(text: str) -> float | None:
    """A finite number, typed with a decimal point or a decimal comma."""
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _merged(column: Column, groups: list[Indices], is_key: bool) -> tuple[Column, int]:
    known = ~is_missing(column)
    measured = is_numeric(column) and bool((column[known] % 1).any())
    cells: list[object] = []
    disputed = 0
    for rows in groups:
        values = column[rows[known[rows]]]
        agree = len(values) and (is_key or (values == values[0]).all())
        if agree or (measured and len(values)):
            cells.append(values[0].item() if agree else float(values.mean()))
        else:
            cells.append(None if is_numeric(column) else "")
            disputed += bool(len(values))
    return as_column(np.array(cells, dtype=object) if None in cells else np.array(cells)), disputed


def _mean_curves(curves: AnyCurves, groups: list[Indices]) -> AnyCurves:
    if isinstance(curves, Curves):
        first = np.zeros(1, dtype=np.intp)
        means = [average_runs(np.moveaxis(curves.values[rows], 0, -1), first) for rows in groups]
        return curves.with_values(np.array(means)[..., 0])
    xs, values = [], []
    for rows in groups:
        pooled = curves[rows]
        order = np.argsort(pooled.x, kind="stable")
        x, starts = np.unique(pooled.x[order], return_index=True)
        xs.append(x)
        values.append(average_runs(pooled.values[:, order], starts))
    offsets = np.cumsum([0, *map(len, xs)])
    return IrregularCurves(np.concatenate(xs), np.hstack(values), offsets, curves.axes)


def _free_name(data: Dataset, name: str) -> str:
    if not (name := name.strip()):
        raise InputError("Give the new column a name.")
    if name.casefold() in {"id", *map(str.casefold, data.columns)}:
        raise InputError(f"There is already a column '{name}'. Choose another name.")
    return name


def _edited(data: Dataset, *notes: str, **changes: Any) -> Dataset:
    return replace(data, **changes, source=None).noting(*coded(notes, "edit"))
