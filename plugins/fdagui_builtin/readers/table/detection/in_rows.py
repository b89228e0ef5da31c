"""Layouts with a curve in each row."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fdagui.plugin import Indices, Note, Value, listing
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.blocks import Table
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.joining import joined, titled, varying_text
from fdagui_builtin.readers.table.detection.lines import (
    best_first,
    is_ordered,
    only_curves,
    points_of,
    strangers,
)
from fdagui_builtin.readers.table.detection.measures import Axis, roughness, sample
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.layout import Part, Wide, lines
from fdagui_builtin.readers.table.options import column_name, column_ranges, stated_columns
from fdagui_builtin.readers.table.sheet import DATE, EMPTY, GAP, NUMBER, TEXT, Sheet, letters
from fdagui_builtin.readers.table.x_values import is_counter

_FEWEST_UNNAMED = 5
"""With no x values above them, fewer columns of numbers than this are not taken for curves."""


def candidates(table: Table) -> Iterator[Candidate]:
    sheet, stated = table.sheet, table.stated_header
    top = _first_rows(table)
    near = [*sheet.above(top[0], 3)[::-1], *top] if stated is None else stated
    axes = [axis for row in near if (axis := _axis_at(table, row, row <= top[0]))]
    if axes and _about(sheet.row(axes[0].line)):
        axes = axes[:1] + [axis for axis in axes[1:] if axis.rank > 1]
    axis = next(iter(best_first(axes)), None)
    if axis:
        yield from _candidates(table, axis.line, axis)
    plain = axis and (stated or axis.line not in top or axis.rank or _about(sheet.row(axis.line)))
    if not plain:
        named = [row for row in near if row not in top and row_of_names(table, row)]
        header = max(named[::-1], key=lambda row: _about(sheet.row(row)), default=None)
        for candidate in _candidates(table, stated[0] if stated else header, None):
            yield replace(candidate, variant=candidate.variant or bool(axis and axis.even))


def _first_rows(table: Table) -> list[int]:
    """Those that are about as full as the table is wide."""
    rows = table.rows[:200]
    counts = np.count_nonzero(table.sheet.kinds[rows] > EMPTY, axis=1)
    full: list[int] = rows[counts >= min(counts.max(), len(table.numeric)) / 2][:4].tolist()
    return full


def _about(headers: list[str]) -> int:
    return sum(map(names.is_about_samples, headers[:20] + headers[20:][-5:]))


@Rule
def row_of_names(table: Table, row: int) -> bool:
    filled = (table.sheet.kinds[row, table.columns] > EMPTY).mean() > 0.5
    return bool(filled or (row == table.rows[0] - 1 and _about(table.sheet.row(row))))


def _axis_at(table: Table, row: int, first: bool) -> Axis | None:
    """`first` says that no row of numbers comes before it."""
    sheet, everywhere = table.sheet, np.arange(table.sheet.kinds.shape[1])
    axis = Axis.of(sheet, row, everywhere)
    if len(axis.x) < max(2 + axis.cells.are_names, 0.3 * len(table.numeric)):
        return None
    if wells_are_no_x(sheet.texts(row, axis.places[:50]), axis):
        return None
    before = sheet.texts(row, everywhere[: axis.places[0]])
    below = table.rows[table.rows > row]
    if not len(below) and not any(before):
        return None
    # Over a column of numbers, 'time' is the name of that column.
    own = [cell for column, cell in enumerate(before) if column not in table.numeric]
    axis = replace(axis, name=max(own, key=names.x_rank, default=""))
    if table.stated_header or axis.cells.channels or axis.cells.prefix or axis.cells.suffix:
        return axis
    named = any((sheet.kinds[r, axis.places] == TEXT).mean() > 0.5 for r in sheet.above(row, 1))
    bare = not any(before) and (before or not named)
    later = axis.even and len(axis.x) > 5 and (bare or _about(before))
    if first and header_names_the_samples(sheet.row(row), axis):
        return axis
    return axis if is_ordered(axis) and ((first and not named) or axis.rank or later) else None


@Rule
def wells_are_no_x(cells: list[str], axis: Axis) -> bool:
    return bool(axis.cells.channels) and names.are_wells(cells)


@Rule
def header_names_the_samples(headers: list[str], axis: Axis) -> bool:
    """Beside 'id' or 'class' the numbers are x, in whatever order."""
    return _about(headers) > 0 and len(set(axis.x)) > 0.4 * len(axis.x)


def _candidates(table: Table, header: int | None, axis: Axis | None) -> Iterator[Candidate]:
    sheet, options = table.sheet, table.options
    headers, rows = sheet.row(header), table.rows
    tops = [-1] if header is None else [header, *_repeats(table, header, axis)]
    parts, axes, notes = [], [], []
    for top, stop in pairwise([*tops, rows[-1] + 1]):
        own = rows[(rows > top) & (rows < stop)]
        if axis and top != header:
            axis = replace(Axis.of(sheet, top, np.arange(len(headers))), name=axis.name)
        if (
            len(own)
            and (not axis or len(axis.x) > 1)
            and (made := _part(table, headers, axis, own))
        ):
            parts.append(made[0])
            axes.append(axis)
            notes += made[1]
    if not parts:
        return
    part, labels = parts[0], parts[0].labels.tolist()
    every = sample(np.concatenate([own.curves for own in parts]))
    stated = stated_columns(options.id_column, headers)
    id = (
        _find_id(sheet, sample(part.curves), headers, labels)
        if stated is None
        else [*stated, None][0]
    )
    channel = _find_channel(table, every, headers, labels, id)
    layout = Wide("rows", titled(sheet, parts, tops), header, False, id, channel, tuple(notes))
    settings: dict[str, Value] = {
        "layout": "rows",
        "header_row": 0 if header is None else header + 1,
        "id_column": column_name(id, headers),
        "channel_column": column_name(channel, headers),
        "value_columns": column_ranges(part.points, headers),
    }
    candidate = Candidate(
        layout,
        table,
        table.blocks,
        settings,
        axes[0],
        ordered=bool(axes[0] and (is_ordered(axes[0]) or axes[0].cells.channels)),
        curves=len(every),
        points=len(part.points),
        along=roughness(sheet, every, part.points),
        across=roughness(sheet.T, part.points, part.curves),
        labels=[headers[column] for column in labels[:40]],
        names=[] if not labels else sheet.texts(part.curves[:10], labels[0]),
        words=varying_text(sheet, every, part.labels),
    )
    if header is None and first_column_may_be_classes(sheet, every, part):
        candidate.doubt = "Its first column may hold the classes."
    yield from joined(candidate, axes, [sheet.texts(p.curves[:50], id or 0) for p in parts])
    if axis is None and len(parts) == 1 and len(part.points) > 2 and not options.value_columns:
        fewer = replace(
            part, points=part.points[1:], labels=np.union1d(part.labels, part.points[:1])
        )
        settings = settings | {"value_columns": column_ranges(fewer.points, headers)}
        layout = replace(layout, parts=(fewer,))
        yield replace(candidate, layout=layout, options=settings, variant=True)


@Rule
def first_column_may_be_classes(sheet: Sheet, rows: Indices, part: Part) -> bool:
    """It has a few small whole numbers, which the columns after it do not keep to."""
    first, *others = sheet.numbers[np.ix_(rows, part.points[:6])].T
    coded = not (first % 1).any() and 0 < np.ptp(first) <= np.abs(first).max() + 1 < 100
    return bool(coded and not len(part.labels) and np.isin(others, first).mean() < 0.5)


def _repeats(table: Table, header: int, axis: Axis | None) -> list[int]:
    """The rows that begin as the header does, or are the same throughout."""
    sheet = table.sheet
    rows = sheet.filled[(sheet.filled > header) & (sheet.filled < table.rows[-1])]
    columns = np.flatnonzero(sheet.kinds[header] > EMPTY)
    if not len(columns):
        return []
    corner = sheet.text(header, columns[0])
    for column in columns[: 1 if header_comes_again(corner, axis) else 40]:
        rows = rows[sheet.kinds[rows, column] == sheet.kinds[header, column]]
        if sheet.kinds[header, column] == NUMBER:
            rows = rows[sheet.numbers[rows, column] == sheet.numbers[header, column]]
        else:
            rows = rows[sheet.codes[rows, column] == sheet.codes[header, column]]
    found: list[int] = rows.tolist()
    return found


@Rule
def header_comes_again(corner: str, axis: Axis | None) -> bool:
    """After 'id' or 'Time', a further header may have other x values."""
    return axis is not None and bool(names.id_rank(corner) == 3 or names.x_rank(corner))


def _part(
    table: Table, headers: list[str], axis: Axis | None, rows: Indices
) -> tuple[Part, list[str]] | None:
    sheet, notes = table.sheet, list[str]()
    columns = np.union1d(table.columns, np.flatnonzero(headers))
    if stated := stated_columns(table.options.value_columns, headers):
        points, numbered = np.array(stated), False
    elif axis:
        points = points_of(sheet, axis, np.arange(len(headers)), rows)
        others = (
            np.setdiff1d(points[1:-1], axis.places)
            if len(axis.cells.x) == len(headers)
            else lines()
        )
        points = np.setdiff1d(points, [c for c in others if word_among_x(table, headers[c], c)])
        named = any(headers[c] for c in np.setdiff1d(columns, points)[:50] if c)
        if zero_in_the_corner(axis):
            points = points[1:]
        numbered = axis.counts and not named
    else:
        points, numbered = _unnamed_points(table, headers), True
    if numbered:
        first = strangers(sheet, rows, points)
        kept = points[first : len(points) - strangers(sheet, rows, points[first:][::-1])]
        if len(kept) < len(points):
            apart = listing(map(letters, np.setdiff1d(points, kept).tolist()))
            notes.append(
                Note(
                    "labels_found",
                    f"Taken as annotations, being unlike the curves: column {apart}.",
                )
            )
        points = kept
    points = table.but_labels(points, headers)
    if len(points) < (1 if axis or table.options.layout else _FEWEST_UNNAMED):
        return None
    labels = np.setdiff1d(columns, points)

    def name_of(row: int) -> str:
        cells = sheet.texts(row, labels[:4])
        return next(filter(names.is_summary, cells), "".join(cells[:1]))

    rows = rows[(sheet.block_kinds(rows)[:, points] == NUMBER).any(axis=1)]
    rows, summaries = only_curves(sheet, rows, points, name_of, axis)
    notes += summaries
    part = Part(rows, points, lines(axis.line if axis else None), labels)
    return (part, notes) if len(rows) else None


@Rule
def word_among_x(table: Table, header: str, column: int) -> bool:
    return not names.is_mistyped_number(header) if header else column not in table.columns


@Rule
def zero_in_the_corner(axis: Axis) -> bool:
    """Arrays have no empty cells, so 0 stands above their labels."""
    steps = np.abs(axis.steps[:5])
    return not axis.places[0] and not axis.x[0] and steps[0] > 3 * steps[1:].max(initial=0) > 0


def _unnamed_points(table: Table, headers: list[str]) -> Indices:
    """The longest stretch of columns of numbers."""
    ends = np.union1d(table.numeric[:20], table.numeric[-20:]).tolist()
    columns = np.setdiff1d(table.numeric, [c for c in ends if names.is_about_samples(headers[c])])
    bare = columns[[not headers[column] for column in columns.tolist()]]
    columns = bare if len(bare) > len(columns) / 2 else columns
    stretch = np.setdiff1d(table.columns, columns).searchsorted(columns)
    return columns.compress(stretch == np.bincount(stretch, minlength=1).argmax())


def _find_id(sheet: Sheet, rows: Indices, headers: list[str], labels: list[int]) -> int | None:
    def distinct(column: int) -> bool:
        levels = sheet.levels(rows, column)
        return bool(levels.max() + 1 == (levels >= 0).sum() > 0.9 * len(rows))

    for column in sorted(labels[:200], key=lambda column: -names.id_rank(headers[column])):
        rank = names.id_rank(headers[column])
        if rank == 3 or (rank and distinct(column)):
            return column
    leading = [column for column in labels[:2] if not names.is_label(headers[column])]
    for column in filter(distinct, leading):
        if distinct_words_are_ids(sheet.kinds[rows, column], headers[column]):
            return column
    for column in filter(distinct, leading[:1]):
        if row_numbers_are_ids(sheet, rows, column, headers):
            return column
    return None


@Rule
def distinct_words_are_ids(kinds: Indices, header: str) -> bool:
    named = len(kinds) > 3 or not header or names.x_rank(header) > 1
    return bool(np.isin(kinds, (DATE, TEXT)).any()) and named


@Rule
def row_numbers_are_ids(sheet: Sheet, rows: Indices, column: int, headers: list[str]) -> bool:
    """With no headers at all, other numbers may well be what is to be predicted."""
    numbers = sheet.numbers[rows[:200], column]
    coded = any(cell.startswith("00") for cell in sheet.texts(rows[:100], column))
    whole = any(headers) and not (numbers % 1).any() and sheet.kinds[rows[0], column] > GAP
    return names.is_index(headers[column]) and (is_counter(numbers) or coded or whole)


def _find_channel(
    table: Table, rows: Indices, headers: list[str], labels: list[int], id: int | None
) -> int | None:
    if (stated := stated_columns(table.options.channel_column, headers)) is not None:
        return [*stated, None][0]
    found = (
        c
        for c in labels[:50]
        if c != id and rows_of_an_id_are_channels(table, rows, id, headers[c])
    )
    return next(found, None)


@Rule
def rows_of_an_id_are_channels(table: Table, rows: Indices, id: int | None, header: str) -> bool:
    """As 'lead' tells the rows of an ECG apart."""
    if id is None or not names.is_channel(header):
        return False
    return bool(table.sheet.levels(rows, id).max() < 0.8 * len(rows) - 1)
