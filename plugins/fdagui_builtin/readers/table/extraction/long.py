"""Curves from a table that has one point in each row."""

import numpy as np

from fdagui.plugin import (
    Array,
    Dataset,
    Indices,
    InputError,
    Note,
    check_size,
    gather_points,
    listing,
    spelling_key,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.extraction.cells import (
    axes_for,
    check_width,
    checked_values,
    dataset_of,
    header_width,
    not_a_number,
)
from fdagui_builtin.readers.table.extraction.naming import with_unit
from fdagui_builtin.readers.table.extraction.wide import curves_on
from fdagui_builtin.readers.table.keys import curve_of, first_rows, varies
from fdagui_builtin.readers.table.layout import Long, lines
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import EMPTY, GAP, NUMBER, TEXT, Sheet, letters
from fdagui_builtin.readers.table.x_values import read_x, resolved


def read_long(sheet: Sheet, layout: Long, options: TableOptions, notes: list[str]) -> Dataset:
    rows = layout.rows
    check_width(sheet, rows, header_width(layout.headers), lines())
    cells = read_x(sheet.T, layout.x, rows)
    if not cells.found.all():
        raise not_a_number(sheet, rows[cells.found.argmin()], layout.x)
    values = checked_values(sheet, rows, lines(*layout.values), options, notes).T
    curve = curve_of(sheet, layout, rows, cells.x)
    first = first_rows(curve)
    x, label, more = resolved(cells, options.dates, curve)
    values, channels = _channels(sheet, layout, values, notes)
    y_label = _label(sheet, layout, layout.values[0]) if len(layout.values) == 1 else ""
    axes = axes_for(sheet, label or _label(sheet, layout, layout.x), y_label, channels)
    annotations = _annotations(sheet, layout, curve, notes)
    parts = [_names(sheet, layout, column, first, notes) for column in layout.ids]
    ids = [" ".join(own) for own in zip(*parts, strict=True)] or [""] * len(first)
    if layout.restarts:
        notes.append(Note("x_starts_again", "A new curve begins wherever x starts again."))
    notes += more
    if layout.channel is None and (grid := _grid(curve, x)) is not None:
        curves = curves_on(x[grid[0]], values[:, grid].swapaxes(0, 1), axes, notes)
    else:
        curves, more = gather_points(curve, x, values, axes)
        notes += more
    return dataset_of(curves, ids, annotations, notes)


def _grid(curve: Indices, x: Array) -> Indices | None:
    """The rows as (curves, points), if every curve has the same x values in the same order."""
    sizes = np.bincount(curve)
    if np.ptp(sizes):
        return None
    grid = np.argsort(curve.astype(np.min_scalar_type(len(sizes))), kind="stable")
    grid = grid.reshape(len(sizes), -1)
    return grid if (x[grid] == x[grid[0]]).all() else None


def _label(sheet: Sheet, layout: Long, column: int) -> str:
    """A column's header, with the unit from a row of units."""
    header = layout.headers[column]
    return with_unit(
        [header, *(cell for cell in sheet.texts(layout.header[1:], column) if cell != header)]
    )


def _channels(
    sheet: Sheet, layout: Long, values: Array, notes: list[str]
) -> tuple[Array, list[str]]:
    """(channels, rows), and the channels' names."""
    own = [layout.headers[column] or letters(column) for column in layout.values]
    if len(own) > 1:
        notes.append(
            Note("channels_found", f"These columns were taken as channels: {listing(own)}.")
        )
    own = own if len(own) > 1 else [""]
    if layout.channel is None:
        return values, own
    levels = sheet.levels(layout.rows, layout.channel)
    if (levels < 0).any():
        place = sheet.place(layout.rows[levels.argmin()], layout.channel)
        raise InputError(f"The channel in {place} is missing.")
    first = np.sort(first_rows(levels))
    check_size(len(first) * values.size // 4)
    layers = [np.where(levels == levels[row], values, np.nan) for row in first]
    named = sheet.texts(layout.rows[first], layout.channel)
    return np.concatenate(layers), [f"{name} {more}".strip() for name in named for more in own]


def _names(sheet: Sheet, layout: Long, column: int, first: Indices, notes: list[str]) -> list[str]:
    filled = sheet.kinds[layout.rows, column] > EMPTY
    if not filled.all():
        notes.append(
            Note(
                "ids_filled_down",
                f"Rows with no '{layout.headers[column]}' continue the curve above them.",
            )
        )
        first = np.maximum.accumulate(np.where(filled, np.arange(len(filled)), 0))[first]
    return sheet.texts(layout.rows[first], column)


def _annotations(
    sheet: Sheet, layout: Long, curve: Indices, notes: list[str]
) -> dict[str, list[str]]:
    """The columns that have one value for each curve."""
    rows, left_out = layout.rows, []
    cells: dict[str, list[str]] = {}
    taken = {layout.x, layout.channel, *layout.values, *layout.ids[: len(layout.ids) == 1]}
    for column in (column for column in range(len(layout.headers)) if column not in taken):
        name, levels = layout.headers[column] or letters(column), _spellings(sheet, rows, column)
        if levels.max() < 0:
            continue
        if (changes := varies(levels, curve)).any():
            if names.is_label(name) and changes.sum() <= (np.bincount(curve) > 1).sum() / 2:
                own = np.flatnonzero((curve == changes.argmax()) & (levels >= 0))
                one, other = rows[[own[0], own[(levels[own] != levels[own[0]]).argmax()]]]
                raise InputError(
                    f"One curve has two values of '{name}': '{sheet.text(one, column)}' in row "
                    f"{one + 1} and '{sheet.text(other, column)}' in row {other + 1}."
                )
            left_out.append(name)
            continue
        # Each curve's first row that has a value, or else its first row.
        first, filled = first_rows(curve), np.flatnonzero(levels >= 0)[::-1]
        first[curve[filled]] = filled
        cells[names.unused(name, cells)] = sheet.plain_texts(rows[first], column)
    if left_out:
        notes.append(
            Note(
                "columns_left_out", f"Left out, as they change along a curve: {listing(left_out)}."
            )
        )
    return cells


def _spellings(sheet: Sheet, rows: Indices, column: int) -> Indices:
    """Levels that are equal for all spellings of a label, and -1 where it is missing."""
    levels, kinds = sheet.levels(rows, column), sheet.kinds[rows, column]
    if (kinds == TEXT).any():
        levels = levels - levels.min()
        spellings = [spelling_key(text) for text in sheet.texts(rows[first_rows(levels)], column)]
        levels = np.unique(spellings, return_inverse=True)[1][levels]
    missing = kinds < (NUMBER if (kinds > GAP).any() else GAP)
    return np.where(missing, -1, levels)
