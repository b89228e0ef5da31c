"""A curve in each row."""

import re
from dataclasses import dataclass, replace

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Axes,
    Dataset,
    Indices,
    InputError,
    counted,
    gather_grid,
    listing,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.annotations import annotated, find_id
from fdagui_builtin.readers.table.body import Body, NoCurves
from fdagui_builtin.readers.table.shapes import continues, excerpt, strangers, typical
from fdagui_builtin.readers.table.sheet import ABSENT, EMPTY, NUMBER, TEXT, letters
from fdagui_builtin.readers.table.x_values import (
    POSITION_NOTE,
    XValues,
    is_counter,
    is_even,
    is_monotone,
    read_x,
    resolved,
)
from fdagui_builtin.readers.units import axes_from, x_unit

_FEWEST_UNNAMED = 5
"""With no x values above them, fewer columns of numbers than this are not taken for curves."""


@dataclass(frozen=True)
class Header:
    row: int | None
    cells: list[str]
    x: XValues | None
    """For each column of the sheet."""


def find_header(body: Body) -> Header:
    """The row of x values, or else of names, above the data."""
    stated = body.stated_header()
    if stated is not None:
        return _header_at(body, stated[0]) if stated else Header(None, body.headers(None), None)
    kinds, columns = body.sheet.kinds, body.numeric_columns
    found: list[Header] = []
    for row in [*body.above(body.rows[0], 3)[::-1], *body.rows[:6].tolist()]:
        cells = kinds[row, columns]
        if (cells > EMPTY).mean() < 0.5:
            # Only the annotations have names.
            named = body.headers(row)
            if row == body.rows[0] - 1 and any(map(names.is_about_samples, named[:10])):
                found.append(Header(row, named, None))
            continue
        header = _header_at(body, row)
        if (cells > NUMBER).sum() > (cells == NUMBER).sum() or _is_x_row(
            body, header, first=not found
        ):
            found.append(header)
            if header.x and header.x.label and not header.x.dates:
                break
        elif row >= body.rows[0]:
            break
    return max(found, key=_merit, default=Header(None, body.headers(None), None))


def _merit(header: Header) -> tuple[int, int, int]:
    x = header.x
    known = sum(names.is_about_samples(cell) for cell in header.cells[:20])
    if x is None:
        return 0, known, len(set(header.cells))
    return 1 + (not is_counter(x.x[x.found])), known, len(set(header.cells))


def _header_at(body: Body, row: int) -> Header:
    cells = body.headers(row)
    x = read_x(body.sheet, row, np.arange(len(cells)))
    # R's write.table leaves out the header of the row names, so that the others sit too far left.
    last = body.columns[-1]
    if last == len(cells) - 1 > 1 and body.sheet.kinds[row, last] == ABSENT and cells[last - 1]:
        rows = body.rows[body.rows > row]
        levels = body.sheet.levels(rows, 0)
        misplaced = (x.found & ~body.numeric).any() or not names.id_rank(cells[0])
        named = not body.numeric[0] or is_counter(body.sheet.numbers[rows, 0])
        full = (body.sheet.kinds[rows, last] != ABSENT).all()
        if misplaced and named and full and len(set(levels)) == len(rows):
            channels = x.channels and ["", *x.channels[:-1]]
            cells, x = ["", *cells[:-1]], replace(x, x=np.roll(x.x, 1), channels=channels)
    enough = max(2 if not x.are_names else 3, 0.3 * len(body.numeric_columns))
    return Header(row, cells, x if x.found.sum() >= enough else None)


def _is_x_row(body: Body, header: Header, first: bool) -> bool:
    """Whether a row of numbers holds x values rather than the first curve."""
    if header.x is None or header.row is None:
        return False
    columns = np.flatnonzero(header.x.found)
    x, rows = header.x.x[columns], body.rows[body.rows > header.row]
    others = [column for column in body.columns[:50] if not header.x.found[column]]
    titles = {
        column: header.cells[column]
        for column in others
        if body.sheet.kinds[header.row, column] == TEXT
        and header.cells[column] not in body.sheet.texts(rows[:5], column)
    }
    known = any(names.is_about_samples(cell) or names.x_rank(cell) for cell in titles.values())
    if first and known and len(set(x)) > len(x) / 2:
        return True
    # Below a row of names, a few numbers are often in order by chance.
    if len(x) < (3 if first else 6) or not is_monotone(x):
        return False
    if first and body.numeric[list(titles)].any():
        return True
    values = excerpt(body.sheet, rows, columns)
    if not len(values):
        return is_even(x)
    if is_even(x) and not all(is_even(row) for row in values[:3]):
        return True
    if first and any(not header.cells[column] for column in others[:1]):
        return True
    # Growth curves rise too, but lie close to each other.
    own = excerpt(body.sheet, np.array([header.row]), columns)
    apart = [typical(np.abs(row - values[len(values) // 2])) for row in (*own, *values)]
    curve = values[0][~np.isnan(values[0])]
    alike = len(x) < 6 or is_monotone(curve)
    least = 0.7 * np.ptp(curve) if alike and len(curve) else 0
    return bool(apart[0] > np.nanmax([least, *(3 * np.array(apart[1:]))])) and (first or not alike)


def read_rows(body: Body, header: Header) -> Dataset:
    sheet = body.sheet
    rows = body.without_repeats(body.below(header.row), [] if header.row is None else [header.row])
    body.guesses |= {"layout": "rows", "header_row": 0 if header.row is None else header.row + 1}
    if not len(rows):
        raise NoCurves("It has a header, but no curves below it.")
    columns = _value_columns(body, header, rows)
    body.guesses["value_columns"] = column_ranges(columns)
    others = np.setdiff1d(np.union1d(body.columns, np.flatnonzero(header.cells)), columns)
    rows, unit = _curve_rows(body, header, body.without_summaries(sheet, rows, others), columns)
    body.mark(sheet, rows, columns, "values")
    if header.x is not None:
        body.mark(sheet, header.row, columns, "x")
    _check_one_table(body, header, rows, others)
    body.check_values(rows, columns)
    body.note_outside(rows[0] if header.row is None else header.row, body.rows[-1])
    headers = {column: header.cells[column] for column in others.tolist()}
    if headers.get(0) == "0" and header.x is not None and not is_counter(header.x.x):
        headers[0] = ""
    stated = body.stated_columns(body.options.id_column, header.cells)
    id_column = find_id(sheet, rows, headers) if stated is None else next(iter(stated), None)
    body.guesses["id_column"] = column_name(id_column, header.cells)
    x, axes, layers = _grid(body, header, columns, unit)
    values = sheet.block(rows, layers.ravel()).reshape(len(rows), *layers.shape)
    if (channel := _channel_column(body, header, rows, id_column)) is not None:
        rows, values, channels = _stacked(body, rows, values, id_column, channel)
        axes = replace(axes, channels=channels)
        del headers[channel]
    return annotated(body, sheet, curves_on(body, x, values, axes), rows, headers, id_column)


def curves_on(body: Body, x: Array, values: Array, axes: Axes) -> AnyCurves:
    body.task.check()
    curves, notes = gather_grid(x, values, axes)
    body.notes += notes
    return curves


def column_name(column: int | None, headers: list[str]) -> str:
    return "none" if column is None else headers[column] or letters(column)


def column_ranges(columns: Indices) -> str:
    """Such as 'C:R,T'."""
    runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
    return ",".join(":".join(dict.fromkeys(map(letters, run[[0, -1]].tolist()))) for run in runs)


def _value_columns(body: Body, header: Header, rows: Indices) -> Indices:
    if stated := body.stated_columns(body.options.value_columns, header.cells):
        return np.array(stated)
    if header.x is None:
        columns = _unnamed_columns(body, header)
    else:
        columns = np.flatnonzero(header.x.found)
        body.check_width(rows, header.cells, columns)
        _check_between(body, header, rows, columns)
        x = header.x.x[columns]
        named = any(header.cells[1 : columns[0]]) or any(header.cells[columns[-1] + 1 :])
        corner = not named and columns[0] == 0 and x[0] == 0 and not is_even(x[:4])
        # Programs number every column, the labels too.
        if header.x.channels or not (corner or (is_counter(x) and not named)):
            return columns
    first = strangers(body.sheet, rows, columns)
    last = strangers(body.sheet, rows, columns[first:][::-1])
    kept = columns[first : len(columns) - last]
    # Text under such a number is an annotation.
    kept = kept[np.flatnonzero(body.numeric[kept])[0] :] if body.numeric[kept].any() else kept
    if first or last:
        apart = listing(map(letters, np.setdiff1d(columns, kept).tolist()))
        body.notes.append(f"Taken as annotations, being unlike the curves: column {apart}.")
    return kept


def _unnamed_columns(body: Body, header: Header) -> Indices:
    """The longest stretch of columns of numbers."""
    plain = [not names.is_about_samples(header.cells[c]) for c in body.numeric_columns.tolist()]
    columns = body.numeric_columns[plain]
    bare = columns[[not header.cells[column] for column in columns.tolist()]]
    columns = bare if len(bare) > len(columns) / 2 else columns
    breaks = np.cumsum(np.isin(np.arange(len(header.cells)), np.setdiff1d(body.columns, columns)))
    if len(columns):
        columns = columns[breaks[columns] == np.bincount(breaks[columns]).argmax()]
    if len(columns) < (1 if body.options.layout else _FEWEST_UNNAMED):
        raise NoCurves(
            "No curves were found: there is no row or column of x values, and there "
            f"{'is' if len(columns) == 1 else 'are'} only {counted(len(columns), 'column')} of "
            "numbers. A table of labels goes with the curves as --labels."
        )
    return columns


def _check_between(body: Body, header: Header, rows: Indices, columns: Indices) -> None:
    """A slip in the header must not turn a point of the curves into an annotation."""
    beside = np.arange(max(columns[0] - 1, 0), columns[-1] + 2)
    for column in np.setdiff1d(np.intersect1d(beside, body.numeric_columns), columns).tolist():
        cell, inside = header.cells[column], columns[0] < column < columns[-1]
        digits = len(re.findall(r"\d", cell))
        kind = body.sheet.kinds[header.row, column]
        nearest = columns[np.argsort(np.abs(columns - column))[:2]]
        alike = (
            column > 0
            and (kind < NUMBER or digits > 2)
            and continues(body.sheet, rows, column, nearest)
        )
        if (
            alike
            or (inside and not cell)
            or (names.mostly_digits(cell) and not names.id_rank(cell))
        ):
            raise body.not_a_number(header.row or 0, column)
        if inside:
            place = body.sheet.place(header.row or 0, column)
            body.notes.append(f"'{cell}' in {place} is not an x value, so it is an annotation.")


def _check_one_table(body: Body, header: Header, rows: Indices, others: Indices) -> None:
    titled = [column for column in others[:5].tolist() if header.cells[column]]
    if header.row is None or not titled:
        return
    codes = body.sheet.word_codes(rows[:, None], titled)
    again = ((codes == body.sheet.word_codes(header.row, titled)) & (codes >= 0)).all(axis=1)
    if again.any() and not again.all() and (titled[1:] or names.id_rank(header.cells[titled[0]])):
        raise InputError(
            f"Row {rows[again.argmax()] + 1} starts a second table, with other x values. "
            "Save each table as a file of its own, and open them together."
        )


def _curve_rows(body: Body, header: Header, rows: Indices, columns: Indices) -> tuple[Indices, str]:
    """The rows that have values, and the unit from a row of units."""
    kinds = body.sheet.kinds[rows][:, columns]
    numbers = (kinds == NUMBER).any(axis=1)
    if not numbers.any():
        raise NoCurves("It has a header, but no curves below it.")
    heading = np.arange(len(rows)) < numbers.argmax()
    # Further rows of x values: point numbers, or the same axis in another unit.
    for at in range(numbers.argmax(), min(numbers.argmax() + 2, len(rows) - 2)):
        second = _header_at(body, rows[at])
        if header.x is None or not _is_x_row(body, second, first=False):
            break
        if _is_a_curve(body, second, rows[at + 1 :], columns):
            break
        heading[at] = True
    blank = (kinds <= NUMBER).all(axis=1) & ~numbers
    for left_out, reason in ((heading & ~blank, "part of the header"), (blank, "having no values")):
        if left_out.any():
            body.notes.append(f"Left out as {reason}: row {listing(rows[left_out] + 1)}.")
    units = [body.sheet.text(row, columns[0]) for row in rows[heading]]
    return rows[~heading & ~blank], next(filter(x_unit, units), "")


def _is_a_curve(body: Body, row: Header, below: Indices, columns: Indices) -> bool:
    """A curve may rise as steadily as x, but has a name of its own or lies among the others."""
    own = body.sheet.numbers[row.row, columns]
    beside = [row.cells[column] for column in np.setdiff1d(body.columns, columns)]
    if is_counter(own) or any(map(names.x_rank, beside)):
        return False
    usual = typical(np.abs(excerpt(body.sheet, below, columns)).ravel())
    return any(beside) or usual / 2 < typical(np.abs(own)) < usual * 2


def _grid(body: Body, header: Header, columns: Indices, unit: str) -> tuple[Array, Axes, Indices]:
    """x, its meaning, and the columns as (channels, points)."""
    if header.x is None or not header.x.found[columns].all():
        body.notes.append(POSITION_NOTE)
        return np.arange(1.0, len(columns) + 1), Axes("position"), columns[None]
    everywhere, label, notes = resolved(header.x, body.options.dates)
    x = everywhere[np.searchsorted(np.flatnonzero(header.x.found), columns)]
    body.notes += notes
    if header.x.are_names and is_counter(everywhere):
        body.notes.append(f"x is the position in headers such as '{header.cells[columns[0]]}'.")
    corner = header.cells[columns[0] - 1] if columns[0] == 1 else ""
    label = label or unit or (corner if names.x_rank(corner) > 1 else "")
    if not header.x.channels:
        return x, axes_from(label), columns[None]
    own = np.array(header.x.channels)[columns]
    channels = list(dict.fromkeys(own.tolist()))
    if any(not np.array_equal(x[own == name], x[own == channels[0]]) for name in channels):
        raise InputError("The value columns must hold the same x values for every channel.")
    layers = np.array([columns[own == name] for name in channels])
    return x[own == channels[0]], axes_from(label, "", channels), layers


def _channel_column(body: Body, header: Header, rows: Indices, ids: int | None) -> int | None:
    """A column that tells the rows of one sample apart, as 'lead' does for an ECG."""
    stated = body.stated_columns(body.options.channel_column, header.cells)
    if stated and ids is None:
        raise InputError("Channels in rows need a column of ids.")
    found = stated or []
    if stated is None and ids is not None and body.sheet.levels(rows, ids).max() < len(rows) / 2:
        found = [c for c in body.columns[:50].tolist() if names.is_channel(header.cells[c])]
    channel = next((column for column in found if column != ids), None)
    body.guesses["channel_column"] = column_name(channel, header.cells)
    return channel


def _stacked(
    body: Body, rows: Indices, values: Array, id_column: int | None, channel_column: int
) -> tuple[Indices, Array, tuple[str, ...]]:
    """Each sample's first row, its values with a channel for each of its rows, and their names."""
    ids, own = (body.sheet.texts(rows, column or 0) for column in (id_column, channel_column))
    samples = {name: at for at, name in enumerate(dict.fromkeys(ids))}
    channels = {name: at for at, name in enumerate(dict.fromkeys(own))}
    complete = len(set(zip(ids, own, strict=True))) == len(rows) == len(samples) * len(channels)
    if not complete or values.shape[1] > 1:
        raise InputError(
            f"Each id must have one row for each channel ({listing(channels)}). If these are not "
            "channels, set the option --channel-column to 'none'."
        )
    sample = np.array([samples[name] for name in ids])
    stacked = np.empty((len(samples), len(channels), values.shape[-1]))
    stacked[sample, [channels[name] for name in own]] = values[:, 0]
    body.notes.append(f"The rows of each id were taken as its channels: {listing(channels)}.")
    return rows[np.unique(sample, return_index=True)[1]], stacked, tuple(channels)
