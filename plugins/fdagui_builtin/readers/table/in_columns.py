"""A curve in each column, beside one column of x values or each beside its own."""

import re
from dataclasses import dataclass

import numpy as np

from fdagui.plugin import (
    Array,
    Axes,
    Dataset,
    Indices,
    InputError,
    gather_curves,
    listing,
    tidy_curves,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.annotations import dataset_of, unused_name
from fdagui_builtin.readers.table.body import Body, NoCurves
from fdagui_builtin.readers.table.in_rows import (
    POSITION_NOTE,
    column_name,
    column_ranges,
    curves_on,
)
from fdagui_builtin.readers.table.sheet import DATE, EMPTY, GAP, NUMBER, TEXT, letters
from fdagui_builtin.readers.table.x_values import (
    XValues,
    is_counter,
    is_even,
    is_monotone,
    read_x,
    resolved,
)
from fdagui_builtin.readers.units import axes_from, declared_labels, x_unit

_Y_SUFFIX = re.compile(r"[\s_.:-]+(?:y|abs|absorbance|intensity|signal|value)$", re.IGNORECASE)


@dataclass(frozen=True)
class Axis:
    """A column of x values."""

    column: int
    rows: Indices
    """From its first x value to its last."""
    x: XValues
    header: str


def find_axis(body: Body) -> Axis | None:
    headers = _nearest_names(body)
    stated = body.stated_columns(body.options.x_column, headers)
    if stated is not None:
        axis = axis_at(body, stated[0], headers[stated[0]]) if stated else None
        if stated and axis is None:
            raise InputError(f"The column '{body.options.x_column}' does not hold x values.")
        return axis
    columns = body.columns.tolist()
    named = [column for column in columns[:30] + columns[-1:] if names.x_rank(headers[column])]
    leading = body.numeric_columns[:2].tolist()
    candidates = sorted(dict.fromkeys(named), key=lambda column: -names.x_rank(headers[column]))
    found = []
    for column in dict.fromkeys([*candidates[:4], *columns[:1], *leading[:1]]):
        axis = axis_at(body, column, headers[column])
        if axis and (
            _is_an_axis(axis, len(body.numeric_columns))
            or (body.options.layout and column in named[:1] + leading[:1])
        ):
            found.append(axis)
    # Row numbers come first, where there are any, and the true x after them.
    if found and is_counter(found[0].x.x) and len(leading) > 1 and not found[0].x.dates:
        first, second = found[0], axis_at(body, leading[1], headers[leading[1]])
        numbered = names.is_index(first.header) and first.header.lower() != "x"
        if len(found) > 1 and names.x_rank(found[1].header) >= max(names.x_rank(first.header), 1):
            return found[1]
        if second and numbered and second.header and not first.header and is_monotone(second.x.x):
            return second if len(body.numeric_columns) > 2 else first
    return found[0] if found else None


def axis_at(body: Body, column: int, header: str = "") -> Axis | None:
    if read_x(body.sheet.T, column, body.rows[:200]).are_names:
        return None
    x = read_x(body.sheet.T, column, body.rows)
    present = np.flatnonzero(x.found)
    if len(present) < 2 or x.are_names or x.channels:
        return None
    first = present[0]
    # pandas and numpy head the columns 0, 1, 2.
    top = body.sheet.numbers[body.rows[0], body.columns]
    numbered = first == 0 and is_counter(top) and len(top) > 1 and len(present) > 4
    if numbered and body.options.header_row is None:
        steps = np.abs(np.diff(x.x[present[:5]]))
        first = present[int(len(top) > 3 or steps[0] > 3 * steps[1:].max())]
    rows = body.rows[first : present[-1] + 1]
    return Axis(column, rows, read_x(body.sheet.T, column, rows), header)


def _is_an_axis(axis: Axis, width: int) -> bool:
    x = axis.x.x[axis.x.found]
    if is_monotone(x):
        # The first values of a few curves are often in order by chance.
        by_chance = len(x) < min(8, width) and not is_even(x)
        return (len(x) > 2 and not by_chance) or names.x_rank(axis.header) > 0
    # x in no order at all, unlike a sweep that goes there and back.
    shuffled = np.median(np.abs(np.diff(x))) > 3 * np.ptp(x) / len(x) or len(x) < 12
    return names.x_rank(axis.header) > 0 and len(set(x)) > 0.9 * len(x) and bool(shuffled)


def _nearest_names(body: Body) -> list[str]:
    """For each column, the most telling text in the rows that may be headers."""
    stated = body.stated_header()
    rows = [*body.above(body.rows[0], 3)[::-1], *body.rows[:2]] if stated is None else stated
    headers = body.headers(None)
    for row in rows:
        if np.count_nonzero(body.sheet.kinds[row] > EMPTY) > len(body.columns) / 2:
            for column in np.flatnonzero(body.sheet.kinds[row] == TEXT).tolist():
                data = row >= body.rows[0] and not body.numeric[column]
                if not data and not (column < 30 and names.x_rank(headers[column])):
                    headers[column] = body.sheet.text(row, column)
    return headers


def find_pairs(body: Body) -> list[Axis]:
    """The x columns of side-by-side x,y pairs, or none if the table is not like that."""
    columns, stated = body.numeric_columns.tolist(), body.options.layout == "pairs"
    if stated and len(columns) % 2:
        raise InputError(f"x,y pairs need an even number of columns, not {len(columns)}.")
    if len(columns) % 2 or (len(columns) < 4 and not stated):
        return []
    headers = _nearest_names(body)
    axes: list[Axis] = []
    for column in columns[::2]:
        axis = axis_at(body, column, headers[column])
        if stated and axis is None:
            raise InputError(f"Column {letters(column)} does not hold x values.")
        if axis is None or not (stated or _is_an_axis(axis, len(body.numeric_columns))):
            return []
        axes.append(axis)
    same = all(np.array_equal(axis.x.x, axes[0].x.x, equal_nan=True) for axis in axes)
    stems = {re.sub(r"[\W_]*\d+$", "", axis.header).casefold() for axis in axes}
    # Samples called S2 and S4 are not times in seconds.
    named = all(map(names.x_rank, stems)) and "s" not in stems
    grids = [axis.x.x[axis.x.found] for axis in axes]
    # Rising curves beside one column of x are not spread like it, or else all of them are.
    y = body.sheet.numbers[axes[0].rows, columns[1]]
    alike = _overlap(grids) and not (is_monotone(y := y[~np.isnan(y)]) and _overlap([*grids, y]))
    return axes if stated or same or named or (alike and len(y) > 3) else []


def _overlap(grids: list[Array]) -> bool:
    shared = min(x.max() for x in grids) - max(x.min() for x in grids)
    return bool(shared > 0.3 * max(np.ptp(x) for x in grids))


def read_columns(body: Body, axis: Axis | None, as_channels: bool) -> Dataset:
    sheet = body.sheet
    headers = _nearest_names(body)
    body.guesses["layout"] = "channels" if as_channels else "columns"
    body.guesses["x_column"] = letters(axis.column) if axis else "none"
    columns = _value_columns(body, axis, headers)
    rows = body.rows if axis is None else axis.rows
    heading, footing = _margins(body, rows, columns, axis)
    rows = body.without_repeats(rows, heading)
    columns = body.without_summaries(sheet.T, columns, np.array(heading, dtype=np.intp))
    body.guesses["value_columns"] = column_ranges(columns)
    body.mark(sheet, rows, columns, "values")
    if axis is None:
        x, label = np.arange(1.0, len(rows) + 1), "position"
        body.notes.append(POSITION_NOTE)
    else:
        rows, x, label = _x_of(body, axis.column, rows, columns)
    body.check_values(rows, columns)
    _check_length(body, rows, columns)
    values = sheet.block(rows, columns).T
    x_column = axis.column if axis else None
    ids, cells, axes = _headings(body, heading + footing, columns, x_column, label)
    if as_channels:
        channels = [name or letters(c) for name, c in zip(ids, columns.tolist(), strict=True)]
        axes = axes_from(axes.x_label, "", channels)
        return dataset_of(body, curves_on(body, x, values[None], axes), [""], {})
    return dataset_of(body, curves_on(body, x, values[:, None], axes), ids, cells)


def read_pairs(body: Body, pairs: list[Axis]) -> Dataset:
    sheet, columns = body.sheet, body.numeric_columns[1::2]
    body.guesses["layout"] = "pairs"
    span = body.rows[(body.rows >= min(a.rows[0] for a in pairs))]
    span = span[span <= max(axis.rows[-1] for axis in pairs)]
    heading, footing = _margins(body, span, body.numeric_columns, pairs[0])
    own = []
    for axis, column in zip(pairs, columns[:, None], strict=True):
        body.task.check()
        rows, x, label = _x_of(body, axis.column, span, column)
        body.mark(sheet, rows, column, "values")
        body.check_values(rows, column, ragged=False)
        own.append((x, sheet.numbers[rows, column][None, None]))
    ids, cells, axes = _headings(body, heading + footing, columns, pairs[0].column, label, pairs)
    parts = []
    for x, values in own:
        part, notes = tidy_curves(x, values, axes)
        parts.append(part)
        body.notes += notes
    named = [name or f"pair {at}" for at, name in enumerate(ids, 1)]
    curves, notes = gather_curves(parts, named, not body.options.keep_grids)
    body.notes[:] = dict.fromkeys(body.notes + notes)
    return dataset_of(body, curves, ids, cells)


def _value_columns(body: Body, axis: Axis | None, headers: list[str]) -> Indices:
    if stated := body.stated_columns(body.options.value_columns, headers):
        return np.array(stated)
    columns = body.numeric_columns
    if axis is not None:
        before = columns[columns < axis.column]
        after = columns[columns > axis.column]
        # A second scale for x, such as the pixel or the same axis in other units.
        scales = [
            column
            for column in after[:-1][:3].tolist()
            if names.x_rank(headers[column]) > 1
            and is_monotone(body.sheet.numbers[axis.rows, column])
        ]
        # Plate readers log their temperature before the wells.
        if len(after) > 6 and re.match(r"T°|temp", headers[after[0]], re.IGNORECASE):
            scales += [after[0]] * (headers[after[0]][:2] != headers[after[1]][:2])
        columns = np.setdiff1d(after, scales) if len(after) else before
    columns = columns[(body.sheet.kinds[body.rows[-5000:]][:, columns] == DATE).mean(axis=0) < 0.5]
    if not len(columns):
        raise NoCurves("It has x values, but no column of values beside them.")
    unused = np.setdiff1d(body.columns, np.r_[columns, axis.column if axis else -1])
    if len(unused):
        left_out = listing(column_name(column, headers) for column in unused.tolist())
        body.notes.append(f"Columns that are not curves were left out: {left_out}.")
    return np.asarray(columns)


def _x_of(body: Body, column: int, rows: Indices, columns: Indices) -> tuple[Indices, Array, str]:
    """The rows that have an x value, those values, and their label."""
    kinds = body.sheet.kinds
    x = read_x(body.sheet.T, column, rows)
    for row in rows[~x.found].tolist():
        if (kinds[row, columns] > GAP).any() or kinds[row, column] == TEXT:
            raise body.not_a_number(row, column)
    body.mark(body.sheet, rows[x.found], column, "x")
    values, label, notes = resolved(x, body.options.dates)
    body.notes += notes
    return rows[x.found], values, label


def _check_length(body: Body, rows: Indices, columns: Indices) -> None:
    """A few rows with more cells than the rest have had a number split in two."""
    counts = np.count_nonzero(body.sheet.kinds[rows, columns[-1]])
    if len(columns) > 1 and counts <= len(rows) // 10:
        row = rows[body.sheet.kinds[rows, columns[-1]].argmax()]
        raise InputError(f"Row {row + 1} has more cells than the other rows.")


def _margins(
    body: Body, rows: Indices, columns: Indices, axis: Axis | None
) -> tuple[list[int], list[int]]:
    """The rows above and below the points that say something about each curve."""

    start = body.sheet.block(rows[:8], columns)

    def describes(row: int) -> bool:
        kinds, numbers = body.sheet.kinds[row, columns], body.sheet.numbers[row, columns]
        corner = body.sheet.text(row, axis.column) if axis else ""
        lost = axis and body.sheet.kinds[row, axis.column] in (GAP, NUMBER)
        lost = lost or (not corner and (row > rows[-1] or (len(columns) == 1 and any(numbers))))
        lost = lost or (not corner and row == rows[0] - 1 and _continues(numbers, start))
        slip = lost or names.mostly_digits(corner)
        numbered = is_counter(body.sheet.numbers[row, body.columns])
        if axis and slip and (kinds == NUMBER).all() and not numbered:
            raise body.not_a_number(row, axis.column)
        if len(columns) == 1:
            text = kinds[0] == TEXT and not corner.endswith(("=", ":"))
            known = names.is_about_samples(corner)
            beside = row < rows[0] and (row >= rows[0] - 1 or names.x_rank(corner) > 0)
            return bool(kinds[0] > EMPTY and (known or (text and beside)))
        merged = (kinds > EMPTY).sum() > 1 and kinds[0] > EMPTY
        merged = merged and (not corner or names.is_label(corner))
        return bool((kinds > EMPTY).mean() >= 0.5 or merged) and not names.is_summary(corner)

    def run(candidates: list[int], start: int, reach: int) -> list[int]:
        taken = [start]
        for row in candidates:
            if abs(row - taken[-1]) > (reach if len(taken) == 1 else 1) or not describes(row):
                break
            taken.append(row)
        return taken[1:]

    stated = body.stated_header()
    heading = run(body.above(rows[0], 200), rows[0], 2)[::-1]
    # Over two curves, a preamble such as 'Operator, Kim' fills half of the row.
    while len(heading) > 1 and (body.sheet.kinds[heading[0], columns] > EMPTY).mean() <= 0.5:
        if not axis or not body.sheet.text(heading[0], axis.column) or len(columns) > 2:
            break
        heading = heading[1:]
    if stated is not None:
        heading = [row for row in body.filled.tolist() if stated and stated[0] <= row < rows[0]]
    footing = run(body.filled[body.filled > rows[-1]][:200].tolist(), rows[-1], 1)
    body.guesses["header_row"] = heading[0] + 1 if heading else 0
    body.note_outside([*heading, rows[0]][0], [rows[-1], *footing][-1])
    return heading, footing


def _continues(numbers: Array, start: Array) -> bool:
    """Whether a row of numbers looks like one more point before these, and not like labels."""
    reach = 2 * np.abs(np.diff(start, axis=0)).max(axis=0, initial=0)
    return bool((numbers % 1 > 0).any() and (np.abs(numbers - start[0]) <= reach).all())


def _headings(
    body: Body,
    rows: list[int],
    columns: Indices,
    x_column: int | None,
    x_label: str,
    pairs: list[Axis] | None = None,
) -> tuple[list[str], dict[str, list[str]], Axes]:
    """Ids, annotations and axes from the rows above and below the points."""
    sheet = body.sheet
    preamble = (
        " ".join(sheet.texts(row, np.arange(min(2, len(body.numeric)))))
        for row in range(min(body.rows[0], 300))
    )
    declared = declared_labels("\n".join(preamble))
    x_labels, y_labels = [x_label], [declared[1]]
    ids: list[str] = []
    cells: dict[str, list[str]] = {}
    corners = {row: "" if x_column is None else sheet.text(row, x_column) for row in rows}
    for row in sorted(rows, key=lambda row: -names.id_rank(corners[row])):
        texts, corner = sheet.texts(row, columns), corners[row]
        if pairs:
            texts, corner = _pair_names(
                sheet.texts(row, np.array([a.column for a in pairs])), texts
            )
        about_x = names.x_rank(corner) > 0 and not (
            x_labels[1:] and not x_unit(corner.strip("()[]"))
        )
        about_x = about_x or (not corner and bool(ids))
        generic = len(set(texts)) == 1 and (
            about_x or (len(columns) == 1 and not names.is_about_samples(corner))
        )
        distinct = len(set(filter(None, texts))) > 0.8 * len(texts) and not names.is_label(corner)
        if about_x or generic:
            x_labels.append(corner)
        if generic:
            y_labels.append(texts[0])
        elif distinct and not ids and body.options.id_column != "none":
            ids = texts
            body.mark(sheet, row, columns, "id")
        else:
            name = unused_name("label" if about_x or not corner else corner, cells)
            cells[name] = texts if pairs else sheet.T.plain_texts(columns, row)
            if not corner:
                cells[name] = _spread(cells[name])
            body.mark(sheet, row, columns, "annotation")
    if x_label == "position" or x_label.startswith("time ("):
        x_labels = [x_label]
    axes = axes_from(_joined(x_labels) or declared[0], _joined(y_labels))
    return ids or [""] * len(columns), cells, axes


def _pair_names(over_x: list[str], over_y: list[str]) -> tuple[list[str], str]:
    """What a row says of each pair, and what it calls x. A name may stand over either column."""
    if not any(over_y) or (len(set(over_y)) == 1 and len(set(over_x)) > 1):
        return over_x, ""
    corner = over_x[0] if len(set(over_x)) == 1 else ""
    return [_Y_SUFFIX.sub("", text) for text in over_y], corner


def _joined(labels: list[str]) -> str:
    """A name, with the unit from the row below it."""
    name, unit, *_ = [*filter(None, labels), "", ""]
    return f"{name} ({unit.strip('()[]')})" if unit and "(" not in name else name


def _spread(cells: list[str]) -> list[str]:
    """Merged cells hold their text in the first cell alone."""
    for at in range(1, len(cells)):
        cells[at] = cells[at] or cells[at - 1]
    return cells
