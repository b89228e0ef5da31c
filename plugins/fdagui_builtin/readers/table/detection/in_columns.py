"""Layouts with a curve in each column, beside one column of x values or each beside its own."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from fdagui.plugin import Array, Indices, InputError, Value
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.blocks import Block, Table
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.headings import (
    column_names,
    header_holds_numbers,
    label_rows,
)
from fdagui_builtin.readers.table.detection.joining import joined, titled, varying_text
from fdagui_builtin.readers.table.detection.lines import (
    best_first,
    is_ordered,
    only_curves,
    points_of,
    without_padding,
)
from fdagui_builtin.readers.table.detection.measures import SAMPLE, Axis, roughness, sample
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.layout import Part, Wide, lines
from fdagui_builtin.readers.table.options import column_name, column_ranges, stated_columns
from fdagui_builtin.readers.table.sheet import EMPTY, NUMBER, Sheet
from fdagui_builtin.readers.table.x_values import is_counter, is_monotone

_MOST_CHANNELS = 300


def candidates(table: Table) -> Iterator[Candidate]:
    options, headers = table.options, column_names(table)
    if len(passes := _passes(table, headers)) > 1:
        for candidate in candidates(replace(table, blocks=passes)):
            yield replace(candidate, table=table, blocks=table.blocks)
        return
    stated = stated_columns(options.x_column, headers)
    columns = table.columns.tolist()
    named = [column for column in columns[:30] + columns[-1:] if names.x_rank(headers[column])]
    usual = sorted({*named[:6], *columns[:1], *table.numeric[:2].tolist()})
    found = (
        _axis(table, table.largest, c, headers[c]) for c in (usual if stated is None else stated)
    )
    axes = [axis for axis in found if axis and (stated or _may_be_x(table, axis, headers))]
    if stated and not axes:
        raise InputError(f"The column '{options.x_column}' does not hold x values.")
    axes = best_first(axes)
    for axis in axes[:3]:
        for candidate in _candidates(table, headers, axis):
            yield replace(candidate, variant=candidate.variant or axis is not axes[0])
    loops = [] if axes or stated is not None else _loops(table, headers)
    for axis in loops:
        for candidate in _candidates(table, headers, axis):
            yield replace(candidate, variant=True, ordered=True)
    if not stated and (not axes or not axes[0].rank):
        for candidate in _candidates(table, headers, None):
            if axes and isinstance(candidate.layout, Wide):
                part = candidate.layout.parts[0]
                others = part.curves[part.curves != axes[0].line]
                candidate.along = roughness(
                    table.sheet.T, others if len(others) else part.curves, part.points
                )
            if loops:
                candidate.doubt = "One of its columns may be an x that goes there and back."
            yield replace(candidate, variant=candidate.variant or bool(axes and axes[0].even))


def _loops(table: Table, headers: list[str]) -> list[Axis]:
    found = (_axis(table, table.largest, c, headers[c]) for c in table.numeric[:2].tolist())
    return [axis for axis in found if axis and two_columns_may_be_a_loop(table, axis)]


@Rule
def two_columns_may_be_a_loop(table: Table, axis: Axis) -> bool:
    """Such as an isotherm, whose steps are uneven."""
    turns = np.count_nonzero(np.diff(np.sign(axis.steps[axis.steps != 0])))
    return len(table.numeric) == 2 and 0 < int(turns) < len(axis.x) / 15


def _passes(table: Table, headers: list[str]) -> tuple[Block, ...]:
    """A lone block, cut wherever its first column starts again."""
    block = table.largest
    if table.blocks[1:] or not wells_are_read_again([headers[c] for c in block.numeric[:12]]):
        return ()
    x = Axis.of(table.sheet.T, block.columns[0], block.rows)
    starts = x.places[1:][x.steps < -0.5 * np.ptp(x.x)] if len(x.x) > 5 else lines()
    runs = np.split(block.rows, block.rows.searchsorted(starts))
    if len(block.rows) > SAMPLE or min(map(len, runs)) < 3:
        return ()
    return tuple(replace(block, rows=rows, size=block.size // len(runs)) for rows in runs)


@Rule
def wells_are_read_again(headers: list[str]) -> bool:
    """Other columns whose x starts again are the channels of a long table."""
    return names.are_wells(headers)


def _axis(table: Table, block: Block, column: int, name: str) -> Axis | None:
    sheet = table.sheet.T
    others = block.numeric[block.numeric != column]
    rows = without_padding(sheet, block.rows, others) if len(others) else block.rows
    axis = Axis.of(sheet, column, rows[header_holds_numbers(table.sheet, rows[0]) :], name)
    if len(axis.x) > 4 and table.stated_header is None and first_row_is_no_point(table.sheet, axis):
        axis = Axis.of(sheet, column, rows[rows > axis.places[0]], name)
    enough = (0.1 if axis.rank and not axis.cells.label else 0.7) * (len(axis.cells.x) - 3)
    return axis if len(axis.x) >= max(enough, 1) and not axis.cells.channels else None


@Rule
def first_row_is_no_point(sheet: Sheet, axis: Axis) -> bool:
    """pandas heads the columns 0, 1, 2; instruments put a line of settings above the points."""
    top, second = (sheet.numbers[row][sheet.kinds[row] == NUMBER] for row in axis.places[:2])
    steps = np.abs(axis.steps[:5])
    apart = steps[0] > 3 * steps[1:].max()
    return (len(top) > 3 or apart) if is_counter(top) else apart and len(top) != len(second)


def _may_be_x(table: Table, axis: Axis, headers: list[str]) -> bool:
    first = axis.line <= table.numeric[0]
    if len(axis.x) < 2 or (
        names.id_rank(axis.name) == 3 and axis.counts and len(table.numeric) < 5
    ):
        return False
    if first and table.options.layout:
        return is_ordered(axis) or (not axis.cells.are_names and len(set(axis.x)) > len(axis.x) / 2)
    if not is_ordered(axis):
        return named_x_may_be_shuffled(axis, first)
    return first or axis.rank > 0 or x_follows_row_numbers(table, axis, headers)


@Rule
def x_follows_row_numbers(table: Table, axis: Axis, headers: list[str]) -> bool:
    first = table.columns[0]
    named = names.is_index(headers[first]) or names.is_counter(headers[first])
    numbered = named and is_counter(table.sheet.numbers[axis.places[:9], first])
    return numbered and not names.are_wells(headers[axis.line :][:2])


@Rule
def named_x_may_be_shuffled(axis: Axis, first: bool) -> bool:
    shuffled = np.median(np.abs(np.diff(axis.x))) > 3 * np.ptp(axis.x) / len(axis.x)
    distinct = len(set(axis.x)) > 0.9 * len(axis.x)
    return first and axis.rank > 0 and distinct and (shuffled or len(axis.x) < 12)


def _candidates(table: Table, headers: list[str], axis: Axis | None) -> Iterator[Candidate]:
    sheet, options = table.sheet, table.options
    words = np.setdiff1d(table.columns, table.numeric)
    corner = axis.line if axis else next(iter(words[words < table.numeric[0]].tolist()), None)
    parts: list[Part] = []
    axes: list[Axis | None] = []
    blocks, notes = [], list[str]()
    for block in table.blocks:
        own = axis and (
            axis if block is table.largest else _axis(table, block, axis.line, axis.name)
        )
        if axis and not own:
            continue
        if not (part := _part(table, block, headers, own, corner, notes)):
            continue
        if parts and block_continues(sheet, parts[-1], part, axes[-1], own):
            points = np.r_[parts[-1].points, part.points]
            parts[-1] = replace(parts[-1], points=points)
            axes[-1] = axis and Axis.of(sheet.T, axis.line, points, axis.name)
        elif block is table.largest or block_stands_alone(part, own, axis):
            parts.append(part)
            axes.append(own)
        else:
            continue
        blocks.append(block)
    if not parts:
        return
    part = parts[0]
    kind: Literal["columns", "pairs", "channels"] = "pairs" if len(part.x) > 1 else "columns"
    tops = [int(np.r_[own.labels, own.points[0]].min()) for own in parts]
    layout = Wide(kind, titled(sheet, parts, tops), corner, notes=tuple(dict.fromkeys(notes)))
    heading = part.labels[part.labels < part.points[0]]
    settings: dict[str, Value] = {
        "layout": kind,
        "header_row": int(heading[0]) + 1 if len(heading) else 0,
    }
    if kind != "pairs":
        settings["x_column"] = column_name(axis.line if axis else None, headers)
        settings["value_columns"] = column_ranges(part.curves, headers)
    candidate = Candidate(
        layout,
        table,
        tuple(blocks),
        settings,
        axis,
        ordered=bool(axis and is_ordered(axis)),
        curves=len(part.curves),
        points=len(part.points),
        along=roughness(sheet.T, part.curves, part.points),
        across=roughness(sheet, part.points, part.curves),
        labels=[] if corner is None else sheet.texts(part.labels, corner),
        names=[headers[column] for column in part.curves[:10].tolist()],
        words=varying_text(sheet, part.points, words[words != corner] if axis else words),
    )
    ids = [[cell for row in p.labels[-1:] for cell in sheet.texts(row, p.curves)] for p in parts]
    for way in joined(candidate, axes, [own or ids[0] for own in ids]):
        yield way
        stated = options.layout == "channels"
        several = stated or (kind == "columns" and 1 < len(part.curves) <= _MOST_CHANNELS)
        if several and isinstance(way.layout, Wide) and not way.layout.as_channels:
            yield replace(
                way,
                layout=replace(way.layout, kind="channels"),
                options=way.options | {"layout": "channels"},
                variant=way.variant or not stated,
            )


@Rule
def block_continues(
    sheet: Sheet, part: Part, further: Part, axis: Axis | None, own: Axis | None
) -> bool:
    """Like the segments of a thermal analysis, it takes up x where the one before left off."""
    names = [
        [sheet.row(row) for row in p.labels[p.labels < p.points[0]][-1:]] for p in (part, further)
    ]
    if names[1] not in ([], names[0]) or not np.isin(further.curves, part.curves).all():
        return False
    if axis is None or own is None:
        return not names[1] and len(further.points) > 2
    step = np.median(axis.steps[-20:]) if len(axis.steps) else np.inf
    return bool(-1 <= (own.x[0] - axis.x[-1]) / step <= 50)


@Rule
def block_stands_alone(part: Part, own: Axis | None, axis: Axis | None) -> bool:
    """A few numbers among the settings are no curve."""
    if own is None or axis is None:
        return len(part.points) > 5
    return len(own.x) >= min(len(axis.x), 6) and is_ordered(own)


def _part(
    table: Table,
    block: Block,
    headers: list[str],
    axis: Axis | None,
    corner: int | None,
    notes: list[str],
) -> Part | None:
    sheet, options = table.sheet.T, table.options
    curves, x = block.numeric[block.numeric != corner], lines(axis.line if axis else None)
    if not len(curves):
        return None
    if axis:
        points = points_of(sheet, axis, block.rows, curves)
        cut_short = len(block.rows) > 1 and block.rows[-2] == points[-1] and not axis.cells.dates
        if cut_short and not sheet.kinds[curves, block.rows[-1]].any():
            points = np.r_[points, block.rows[-1]]
        below = points[sheet.numbers[axis.line, points] < 0][:50] if axis.x.min() < 0 else lines()
        if negative_times_are_flags(sheet, axis, below, curves):
            points = np.setdiff1d(points, below)
    else:
        named = [] if corner is None else sheet.texts(corner, block.rows[:10])
        points = block.rows[
            max((at for at, n in enumerate(named, 1) if names.is_label(n)), default=0) :
        ]
    if not len(points):
        return None
    if stated := stated_columns(options.value_columns, headers):
        curves = np.array(stated)
    elif (
        axis
        and options.layout in (None, "pairs")
        and len(own := _own_x(table, block, headers, axis))
    ):
        curves = np.setdiff1d(curves[curves > own[0]], own)
        x, points = own[own.searchsorted(curves) - 1], block.rows[block.rows >= points[0]]
        filled = np.flatnonzero((table.sheet.block_kinds(points)[:, own] == NUMBER).any(axis=1))
        points = points[: filled[-1] + 1] if len(filled) else points
    else:
        if axis and (curves > axis.line).any():
            before = curves[curves < axis.line].tolist()
            about = [
                c for c in before if column_before_x_is_no_curve(sheet.numbers[c, axis.places])
            ]
            curves = np.setdiff1d(curves, about)
        curves, summaries = only_curves(sheet, curves, points, headers.__getitem__, axis)
        notes += summaries
    if len(x) < 2 and not len(curves := table.but_labels(curves, headers)):
        return None
    return Part(curves, points, x, label_rows(table, points, curves, x, corner))


@Rule
def negative_times_are_flags(sheet: Sheet, axis: Axis, below: Indices, curves: Indices) -> bool:
    """Thermal analysers mark events by rows of zeros whose time is -1, -2 or -3."""
    zeros = sheet.numbers[np.ix_(curves, below)] == 0
    whole = not (sheet.numbers[axis.line, below] % 1).any() and (axis.x % 1).any()
    return 0 < len(below) < 50 and bool(whole and zeros.mean() >= 0.5)


@Rule
def column_before_x_is_no_curve(values: Array) -> bool:
    """It numbers something, or stays the same."""
    return not (np.nan_to_num(values) % 1).any() or not np.ptp(values)


def _own_x(table: Table, block: Block, headers: list[str], axis: Axis) -> Indices:
    """The columns of x, where there are several, each with its curves to its right."""
    sheet, columns = table.sheet, block.numeric[block.numeric >= axis.line]
    stated = table.options.layout == "pairs"
    if len(columns) < 4 and not stated:
        return lines()
    comes_again = partial(x_column_comes_again, sheet, axis, headers)
    again = lines(*filter(comes_again, columns if any(map(comes_again, columns[1:400])) else []))
    if len(again) > 1 and (np.diff(np.r_[columns.searchsorted(again), len(columns)]) > 1).all():
        return again
    if stated and len(columns) % 2:
        raise InputError(f"x,y pairs need an even number of columns, not {len(columns)}.")
    return columns[::2] if stated or every_other_column_is_x(sheet, axis, columns) else lines()


@Rule
def x_column_comes_again(sheet: Sheet, axis: Axis, headers: list[str], column: int) -> bool:
    stems = {re.sub(r"[\W_]*\d+$", "", name) for name in (axis.name, headers[column])}
    if len(stems) == 1 and axis.rank and len(axis.name) > 1:
        return True
    rows = axis.places[-1], axis.places[0], axis.places[len(axis.places) // 2]
    return all(sheet.numbers[row, column] == sheet.numbers[row, axis.line] for row in rows)


@Rule
def every_other_column_is_x(sheet: Sheet, axis: Axis, columns: Indices) -> bool:
    """They are in order and cover about the same range, which the columns between do not."""

    def like_x(column: int) -> bool:
        x = sheet.numbers[sample(axis.places, 600), column]
        x = x[sheet.kinds[sample(axis.places, 600), column] > EMPTY]
        if len(x) < 4 or not is_monotone(x):
            return False
        shared = min(x.max(), axis.x.max()) - max(x.min(), axis.x.min())
        return bool(shared > 0.3 * max(np.ptp(x), np.ptp(axis.x)))

    return not len(columns) % 2 and not like_x(columns[1]) and all(map(like_x, columns[2:40:2]))
