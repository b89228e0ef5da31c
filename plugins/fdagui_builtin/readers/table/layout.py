"""Which way a table is arranged."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import Ambiguous, Dataset, Indices, InputError
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.body import Body
from fdagui_builtin.readers.table.in_columns import (
    Axis,
    find_axis,
    find_pairs,
    read_columns,
    read_pairs,
)
from fdagui_builtin.readers.table.in_rows import Header, find_header, read_rows
from fdagui_builtin.readers.table.long import read_long
from fdagui_builtin.readers.table.long_keys import find_keys
from fdagui_builtin.readers.table.shapes import roughness, strangers
from fdagui_builtin.readers.table.sheet import TEXT
from fdagui_builtin.readers.table.x_values import is_counter, is_even, is_monotone


def read_body(body: Body) -> Dataset:
    layout = body.options.layout
    if layout in ("columns", "channels"):
        return read_columns(body, find_axis(body), layout == "channels")
    if layout == "pairs":
        return read_pairs(body, find_pairs(body))
    header = find_header(body)
    if layout == "rows":
        return read_rows(body, header)
    if layout == "long" or not _has_x(header):
        trial = replace(body, notes=list(body.notes))
        if keys := find_keys(trial, header):
            body.notes = trial.notes
            return read_long(body, header, keys)
        if layout == "long":
            raise InputError("A long table needs columns of ids, x values and values.")
    if not _has_scale(body, header) and (pairs := find_pairs(body)):
        return read_pairs(body, pairs)
    axis = find_axis(body)
    if axis and _is_annotation(body, header, axis):
        axis = None
    # A lone rising column is a growth curve, unless it is plainly a scale.
    if axis and len(body.columns) == 1 and not (axis.header or is_even(axis.x.x)):
        axis = None
    evidence = _evidence_for_rows(body, header, axis)
    if evidence == 0:
        cause = "The curves could be in the rows or in the columns."
        raise Ambiguous(cause, "layout", ["rows", "columns"])
    if evidence > 0:
        return read_rows(body, header)
    if axis is None and len(body.numeric_columns) > 1 and body.options.x_column is None:
        _check_no_sweep(body, header)
    return read_columns(body, axis, as_channels=False)


def _has_x(header: Header) -> bool:
    """Whether the header plainly holds x values, as 'ch1, ch2, ch3' does not."""
    if header.x is None:
        return False
    x = header.x.x[header.x.found]
    return len(x) > 2 and not (header.x.are_names and is_counter(x) and len(x) <= 64)


def _has_scale(body: Body, header: Header) -> bool:
    """Whether the header's x values rise or fall throughout, and do not merely count columns."""
    if not (header.x and _has_x(header)):
        return False
    x = header.x.x[header.x.found]
    steady = len(x) > len(body.numeric_columns) / 2 and is_monotone(x) and np.diff(x).all()
    return bool(steady and (header.x.label or not is_counter(x)))


def _is_annotation(body: Body, header: Header, axis: Axis) -> bool:
    """Whether a column such as 'age' or 'date' describes the rows under a header of x values."""
    if not header.x or body.options.x_column:
        return False
    # A column under one of the header's own x values is a point of the curves.
    if axis.column and _has_x(header) and header.x.found[axis.column]:
        return not header.x.are_names
    ordered = is_monotone(axis.x.x[axis.x.found])
    doubtful = names.x_rank(axis.header) < 2 or axis.x.dates or not ordered
    aside = axis.column > body.columns[0] or not ordered
    numbered = header.x.found.sum() > 5 and (not ordered or _has_labels(body, axis.rows, axis))
    return bool(doubtful and aside and (_has_scale(body, header) or numbered))


def _evidence_for_rows(body: Body, header: Header, axis: Axis | None) -> int:
    """Positive for curves in rows, negative for curves in columns, and 0 if it is a toss-up."""
    sheet, across = body.sheet, header.x if _has_x(header) else None
    spaced = across and _has_scale(body, header) and is_even(across.x[across.found])
    if axis is None and across and (spaced or not across.are_names):
        return 1
    rows = axis.rows if axis else body.rows[body.rows > (-1 if header.row is None else header.row)]
    columns = np.setdiff1d(body.numeric_columns, [axis.column] if axis else [])
    if len(rows) < 2 or not len(columns):
        return 1
    labelled = _has_labels(body, rows, axis)
    about_samples = any(map(names.is_about_samples, header.cells[:10]))
    shape = _evidence_of_shape(body, rows, columns[strangers(sheet, rows, columns) :])
    if axis is None:
        lone = len(columns) == 1 and len(rows) > 5
        return -1 if (lone or shape < -1) and not (labelled or about_samples) else 1
    numbered = is_counter(axis.x.x) and not names.x_rank(axis.header)
    score = 3 * labelled + 2 * about_samples + (1 if numbered else -1)
    score += 2 * (names.id_rank(axis.header) > 1) - 2 * names.x_rank(axis.header)
    # 'class' further down the first column: the table was turned round, headers and all.
    heading = body.below(header.row)[:10]
    score -= 8 * any(map(names.is_label, sheet.texts(heading[heading < rows[0]], axis.column)))
    # A date may be when each curve was measured, or the time along curves that are numbered.
    several = header.x and header.x.found.sum() > 5
    if axis.x.dates and (spaced or (several and about_samples)) and score + shape <= 0:
        return 0
    if across:
        x = across.x[across.found]
        score += 3 * bool(across.label) + (-1 if is_counter(x) else int(is_monotone(x)))
        # Spectra that follow each other in time are smooth both ways.
        if not score and not numbered and not is_counter(x) and abs(shape) < 3:
            return 0
    elif len(columns) < 5:
        # A sheet of labels is narrow too, but its rows are in no order.
        return 1 if score > 0 and (labelled or (about_samples and shape > -3)) else -1
    elif header.row is not None or not shape:
        score -= 1
    return int(score + shape) or int(np.sign(shape))


def _has_labels(body: Body, rows: Indices, axis: Axis | None) -> bool:
    """Whether a column of text tells the rows apart."""
    columns = np.setdiff1d(body.columns, [*body.numeric_columns, axis.column if axis else -1])
    return any(
        (body.sheet.kinds[rows, column] == TEXT).mean() > 0.5
        and body.sheet.levels(rows, column).max() > 0
        for column in columns[:20].tolist()
    )


def _evidence_of_shape(body: Body, rows: Indices, columns: Indices) -> int:
    """±3 if the values are smooth one way and in no order the other; less for weaker signs."""
    along, down = roughness(body.sheet, rows, columns), roughness(body.sheet.T, columns, rows)
    for sign, own, other, length, count in (
        (1, along, down, len(columns), len(rows)),
        (-1, down, along, len(rows), len(columns)),
    ):
        if count < 6 and length >= max(6, 2 * count):
            return sign * (3 if own < 0.35 else 1)
        if own < other / 2:
            return sign * (3 if other > 0.4 else 2)
    return 0


def _check_no_sweep(body: Body, header: Header) -> None:
    """A first column that goes up and down again must not pass for a curve."""
    column = body.numeric_columns[0]
    if len(body.numeric_columns) == 2 or names.x_rank(header.cells[column]):
        raise InputError(
            "The first column of numbers goes up and down, so it cannot be x: a curve has one "
            "value at each x. To take every column as a curve, with the row as x, set the option "
            "--x-column to 'none'."
        )
