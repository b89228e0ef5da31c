"""Which way a table is arranged."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import Ambiguous, Dataset, InputError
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
from fdagui_builtin.readers.table.long import find_keys, read_long
from fdagui_builtin.readers.table.shapes import roughness, strangers
from fdagui_builtin.readers.table.sheet import TEXT
from fdagui_builtin.readers.table.x_values import is_counter, is_monotone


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
    if pairs := find_pairs(body):
        return read_pairs(body, pairs)
    axis = find_axis(body)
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


def _evidence_for_rows(body: Body, header: Header, axis: Axis | None) -> int:
    """Positive for curves in rows, negative for curves in columns, and 0 if it is a toss-up."""
    sheet = body.sheet
    if axis is None and header.x is not None and _has_x(header) and not header.x.are_names:
        return 1
    rows = axis.rows if axis else body.rows[body.rows > (-1 if header.row is None else header.row)]
    columns = np.setdiff1d(body.numeric_columns, [axis.column] if axis else [])
    if len(rows) < 2 or not len(columns):
        return 1
    columns = columns[strangers(sheet, rows, columns) :] if header.row is None else columns
    along, down = roughness(sheet, rows, columns), roughness(sheet.T, columns, rows)
    texts = [
        c
        for c in np.setdiff1d(body.columns, body.numeric_columns)[:20].tolist()
        if not axis or c != axis.column
    ]
    labelled = any(
        (sheet.kinds[rows, column] == TEXT).mean() > 0.5 and sheet.levels(rows, column).max() > 0
        for column in texts
    )
    about_samples = any(map(names.is_about_samples, header.cells[:10]))
    narrow = len(columns) < 5
    if axis is None:
        smooth = len(columns) == 1 or (down < 0.35 and not along < 2 * down)
        return -1 if smooth and len(rows) > 5 and not (labelled or about_samples) else 1
    counts = is_counter(axis.x.x) and not names.x_rank(axis.header)
    score = 3 * labelled + 2 * about_samples + (1 if counts else -1)
    score += 2 * (names.id_rank(axis.header) > 1) - 2 * names.x_rank(axis.header)
    if _has_x(header) and header.x is not None:
        x = header.x.x[header.x.found]
        score += 3 * bool(header.x.label) + (-1 if is_counter(x) else int(is_monotone(x)))
    elif narrow:
        # A sheet of labels is narrow too, but its rows are in no order.
        return 1 if (labelled or about_samples) and score > 0 and not down < 0.35 else -1
    elif header.row is not None:
        score -= 1
    if along < 0.5 * down > 0.2:
        score += 3
    elif down < 0.5 * along > 0.2:
        score -= 3
    elif header.x is None and abs(score) < 2:
        score -= 1
    return int(score)


def _check_no_sweep(body: Body, header: Header) -> None:
    """A first column that goes up and down again must not pass for a curve."""
    column = body.numeric_columns[0]
    if len(body.numeric_columns) == 2 or names.x_rank(header.cells[column]):
        raise InputError(
            "The first column of numbers goes up and down, so it cannot be x: a curve has one "
            "value at each x. To take every column as a curve, with the row as x, set the option "
            "--x-column to 'none'."
        )
