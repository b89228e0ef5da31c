"""One observation in each row: id, x, value, and perhaps channel."""

import numpy as np

from fdagui.plugin import (
    Array,
    Dataset,
    Indices,
    InputError,
    check_size,
    gather_points,
    listing,
    spelling_key,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.annotations import dataset_of, unused_name
from fdagui_builtin.readers.table.body import Body
from fdagui_builtin.readers.table.in_rows import Header, column_name
from fdagui_builtin.readers.table.long_keys import Keys, value_candidates, varies
from fdagui_builtin.readers.table.sheet import EMPTY, GAP, NUMBER, TEXT, Sheet
from fdagui_builtin.readers.table.x_values import resolved
from fdagui_builtin.readers.units import axes_from


def read_long(body: Body, header: Header, keys: Keys) -> Dataset:
    sheet, rows, headers = body.sheet, keys.rows, keys.headers
    columns = _value_columns(body, keys)
    body.guesses |= {
        "layout": "long",
        "header_row": 0 if header.row is None else header.row + 1,
        "id_column": ",".join(column_name(c, header.cells) for c in keys.ids) or "none",
        "x_column": column_name(keys.x_column, header.cells),
        "channel_column": column_name(keys.channel, header.cells),
        "value_columns": ",".join(column_name(column, header.cells) for column in columns),
    }
    body.mark(sheet, rows, keys.ids, "id")
    body.mark(sheet, rows, keys.x_column, "x")
    body.mark(sheet, rows, columns, "values")
    body.check_width(rows, header.cells, np.array([], np.intp))
    if not keys.x.found.all():
        raise body.not_a_number(rows[keys.x.found.argmin()], keys.x_column)
    body.check_values(rows, np.array(columns), ragged=False)
    body.note_outside(rows[0] if header.row is None else header.row, body.rows[-1])
    values, channels = _channels(body, keys, columns)
    x, label, notes = resolved(keys.x, body.options.dates, keys.curve)
    y_label = headers[columns[0]] if len(columns) == 1 else ""
    axes = axes_from(label or headers[keys.x_column], y_label, channels)
    cells = _annotations(body, keys, columns)
    first = rows[np.unique(keys.curve, return_index=True)[1]]
    ids = [
        " ".join(parts) for parts in zip(*(_names(body, keys, c) for c in keys.ids), strict=True)
    ]
    if not keys.ids and len(first) > 1:
        notes.append("There is no column of ids, so a new curve begins wherever x starts again.")
    body.task.check()
    curves, more = gather_points(keys.curve, x, values, axes)
    body.notes += notes + more
    return dataset_of(body, curves, ids or [""] * len(first), cells)


def _value_columns(body: Body, keys: Keys) -> list[int]:
    if stated := body.stated_columns(body.options.value_columns, keys.headers):
        return stated
    candidates = value_candidates(body, keys)
    if not candidates:
        raise InputError("A long table needs a column of values beside its x values.")
    varying = [
        column
        for column in candidates
        if varies(body.sheet.levels(keys.rows, column), keys.curve).any()
        and not (np.diff(body.sheet.numbers[keys.rows, column]) == 1).all()
        and names.x_rank(keys.headers[column]) < 2
    ]
    # A column such as 'y' that has one value for each curve is an annotation.
    named = [column for column in varying or candidates if names.is_value(keys.headers[column])]
    usual = [c for c in varying if _is_measured(body.sheet.levels(keys.rows, c), keys.curve)]
    exact = [column for column in named if keys.headers[column].lower() in ("value", "values")]
    if exact or (named and (keys.channel is not None or len(usual) < 2)):
        return (exact or [c for c in named if c in usual] or named)[:1]
    if set(named) & set(usual) and not any(keys.headers[c].lower() == "y" for c in named):
        return [column for column in named if column in usual]
    return usual or varying[:1] or candidates[-1:]


def _channels(body: Body, keys: Keys, columns: list[int]) -> tuple[Array, list[str]]:
    """(channels, rows), and the channels' names."""
    values = body.sheet.numbers.T[np.array(columns)[:, None], keys.rows]
    own = [column_name(column, keys.headers) for column in columns] if len(columns) > 1 else [""]
    if len(columns) > 1:
        body.notes.append(f"These columns were taken as channels: {listing(own)}.")
    if keys.channel is None:
        return values, own
    body.mark(body.sheet, keys.rows, keys.channel, "id")
    levels = body.sheet.levels(keys.rows, keys.channel)
    if (levels < 0).any():
        place = body.sheet.place(keys.rows[levels.argmin()], keys.channel)
        raise InputError(f"The channel in {place} is missing.")
    first = np.sort(np.unique(levels, return_index=True)[1])
    check_size(len(first) * values.size // 4)
    layers = [np.where(levels == levels[row], values, np.nan) for row in first]
    named = body.sheet.texts(keys.rows[first], keys.channel)
    return np.concatenate(layers), [f"{name} {more}".strip() for name in named for more in own]


def _names(body: Body, keys: Keys, column: int) -> list[str]:
    filled = body.sheet.kinds[keys.rows, column] > EMPTY
    if not filled.all():
        body.notes.append(f"Rows with no '{keys.headers[column]}' continue the curve above them.")
    source = np.maximum.accumulate(np.where(filled, np.arange(len(filled)), 0))
    first = np.unique(keys.curve, return_index=True)[1]
    return body.sheet.texts(keys.rows[source[first]], column)


def _annotations(body: Body, keys: Keys, values: list[int]) -> dict[str, list[str]]:
    """The columns that have one value for each curve."""
    sheet, left_out = body.sheet, []
    cells: dict[str, list[str]] = {}
    single = keys.ids if len(keys.ids) == 1 else []
    for column in np.setdiff1d(body.columns, [keys.x_column, *values, *single]).tolist():
        if column == keys.channel:
            continue
        name, levels = column_name(column, keys.headers), _spellings(sheet, keys.rows, column)
        if (changes := varies(levels, keys.curve)).any():
            if names.is_label(name) and not _is_measured(levels, keys.curve):
                rows = keys.rows[(keys.curve == changes.argmax()) & (levels >= 0)]
                texts = sheet.texts(rows, column)
                at = next(
                    at
                    for at, text in enumerate(texts)
                    if spelling_key(text) != spelling_key(texts[0])
                )
                raise InputError(
                    f"One curve has two values of '{name}': '{texts[0]}' in row {rows[0] + 1} "
                    f"and '{texts[at]}' in row {rows[at] + 1}."
                )
            left_out.append(name)
            continue
        # Each curve's first row that has a value, or else its first row.
        order = np.lexsort((levels < 0, keys.curve))
        first = order[np.unique(keys.curve[order], return_index=True)[1]]
        cells[unused_name(name, cells)] = sheet.plain_texts(keys.rows[first], column)
        body.mark(sheet, keys.rows, column, "annotation")
    if left_out:
        body.notes.append(f"Left out, as they change along a curve: {listing(left_out)}.")
    return cells


def _spellings(sheet: Sheet, rows: Indices, column: int) -> Indices:
    """Levels that are equal for all spellings of a label, and -1 where it is missing."""
    levels, kinds = sheet.levels(rows, column), sheet.kinds[rows, column]
    if (kinds == TEXT).any():
        first = np.unique(levels, return_index=True)[1]
        spellings = [spelling_key(text) for text in sheet.texts(rows[first], column)]
        levels = np.unique(spellings, return_inverse=True)[1][levels - levels.min()]
    missing = kinds < (NUMBER if (kinds > GAP).any() else GAP)
    return np.where(missing, -1, levels)


def _is_measured(levels: Indices, curve: Indices) -> bool:
    """Whether a column changes along many curves, rather than by a slip in one or two."""
    several = np.bincount(curve) > 1
    return bool(varies(levels, curve).sum() > several.sum() / 2)
