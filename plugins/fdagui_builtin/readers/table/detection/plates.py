"""Layouts with a grid of wells for each point, as plate readers write them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fdagui.plugin import Indices
from fdagui_builtin.readers.table.detection.blocks import Block, Table
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.lines import best_first
from fdagui_builtin.readers.table.detection.measures import Axis, roughness
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.layout import Plates, lines
from fdagui_builtin.readers.table.sheet import DATE, EMPTY, NUMBER, TEXT, Sheet
from fdagui_builtin.readers.table.x_values import is_monotone

_HEIGHTS = {48: 32, 24: 16, 12: 8, 8: 6, 6: 4}
"""Of the standard plates, by their width."""


def candidates(table: Table, blocks: list[Block]) -> Iterator[Candidate]:
    """`blocks` are all those of the sheet that the plates may take in."""
    sheet = table.sheet
    near_top = [*table.rows[:3].tolist(), *sheet.above(table.rows[0], 3)]
    row = next((row for row in near_top if len(_numbered(sheet, row))), None)
    if row is not None:
        height = _HEIGHTS[len(columns := _numbered(sheet, row))]
        tops = _tops(sheet, row, columns[0], height)
    elif bare_blocks_are_plates(table):
        columns, height = table.numeric, len(table.largest.rows)
        tops = lines(*(block.rows[0] for block in table.blocks if len(block.rows) == height))
    else:
        return
    if not blocks or not grids_follow_each_other(tops, height):
        return
    # A grid's time stands beside its first row, or in a line above it.
    near = [
        (tops - up, c) for up in range(min(6, tops[0] + 1)) for c in range(min(4, columns[0] + 2))
    ]
    near = [(rows, c) for rows, c in near if rows[0] < tops[0] or c < columns[0]]
    axes = [Axis.of(sheet.T, c, rows, sheet.text(rows[0], max(c - 1, 0))) for rows, c in near]
    axes = best_first(
        a for a in axes if len(a.cells.x) == a.cells.found.sum() == len(tops) and a.monotone
    )
    axis = axes[0] if axes else None
    x = (axis.places, axis.line) if axis else None
    layout = Plates(tops, height, columns, x)
    own = tuple(
        block
        for block in blocks
        if tops[0] - 6 <= block.rows[-1] and block.rows[0] < tops[-1] + height
    )
    along = roughness(sheet.T, columns, tops + height // 2)
    wells = height * len(columns)
    found = Candidate(
        layout, table, own, {"layout": "plates"}, axis, bool(axis), wells, len(tops), along
    )
    sure = axis and row is not None
    yield found if sure else replace(found, doubt="It seems to hold a plate for each point.")


@Rule
def bare_blocks_are_plates(table: Table) -> bool:
    """Many small blocks of one height, with neither x nor names."""
    block, sheet = table.largest, table.sheet
    alike = [other for other in table.blocks if len(other.rows) == len(block.rows)]
    if len(alike) < 6 or not (2 < len(block.rows) <= 16 and 2 < len(table.numeric) <= 24):
        return False
    one, other = (sheet.numbers[own.rows, block.columns[0]] for own in alike[:2])
    return bool((np.abs(one - other) > 0).mean() > 0.5) and not is_monotone(np.r_[one, other])


def _numbered(sheet: Sheet, row: int) -> Indices:
    """The columns that are headed 1 to 12, or as for another plate."""
    numbers = sheet.numbers[row, :60]
    for start in np.flatnonzero(numbers == 1)[:1]:
        counted = numbers[start:] == np.arange(1, len(numbers) - start + 1)
        if start and (width := int(np.r_[counted, False].argmin())) in _HEIGHTS:
            return np.arange(start, start + width)
    return lines()


def _tops(sheet: Sheet, header: int, first: int, height: int) -> Indices:
    """The rows that are called A, or else those that have a time beside them."""
    rows = np.arange(header + 1, len(sheet.kinds) - height + 1)
    for column in range(first):
        wordy = rows[sheet.kinds[rows, column] == TEXT][:200_000]
        tops: Indices = wordy[[cell == "A" for cell in sheet.texts(wordy, column)]]
        if len(tops := tops[[cell == "B" for cell in sheet.texts(tops + 1, column)]]):
            return tops
    tops = rows[np.isin(sheet.kinds[rows, 0], (NUMBER, DATE))]
    return tops if (sheet.kinds[tops + 1, 0] <= EMPTY).all() else lines()


@Rule
def grids_follow_each_other(tops: Indices, height: int) -> bool:
    return len(tops) > 2 and bool(np.diff(tops).min() >= height)
