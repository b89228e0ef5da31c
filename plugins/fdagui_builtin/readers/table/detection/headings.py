"""The rows above and below columns of numbers that say what they are."""

import re

import numpy as np

from fdagui.plugin import Indices
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.blocks import Table
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.layout import lines
from fdagui_builtin.readers.table.sheet import DATE, EMPTY, NUMBER, TEXT, Sheet
from fdagui_builtin.readers.table.x_values import is_counter
from fdagui_builtin.readers.units import x_unit

_REACH = 200


def header_rows(table: Table) -> list[int]:
    """The rows of names and units over the table, from the top."""
    if table.stated_header is not None:
        return table.stated_header
    sheet = table.sheet
    for block in (b for b in table.blocks if b.size >= table.largest.size / 20 or len(b.rows) > 5):
        rows = []
        for row in [*block.rows[:1].tolist(), *sheet.above(block.rows[0], 4)]:
            kinds = sheet.kinds[row, block.columns]
            corner = sheet.text(row, block.columns[0])
            if (row < block.rows[0] or header_holds_numbers(sheet, row)) and is_a_header(
                kinds, corner
            ):
                rows.append(row)
            elif rows:
                break
        if rows:
            return rows[::-1]
    return []


@Rule
def header_holds_numbers(sheet: Sheet, row: int) -> bool:
    """Such as 'id, class, 1, 2, 3' or 'nm, 1, 2, 3'."""
    if row + 1 == len(sheet.kinds):
        return False
    columns = np.arange(min(10, sheet.kinds.shape[1]))
    own = set(sheet.texts(row, columns)) - set(sheet.texts(row + 1, columns))
    named = any(names.id_rank(cell) == 3 or names.is_label(cell) for cell in own)
    first = sheet.kinds[row : row + 2, 0].tolist() in ([TEXT, NUMBER], [TEXT, DATE])
    return named or (first and names.x_rank(sheet.text(row, 0)) > 0)


@Rule
def is_a_header(kinds: Indices, corner: str) -> bool:
    if corner.endswith(("=", ":")) and len(kinds) < 4:
        return False
    sparse = np.count_nonzero(kinds > EMPTY) > 2 or bool(x_unit(corner.strip("()[]")))
    return (kinds > EMPTY).mean() > 0.5 or (sparse and names.x_rank(corner) > 0)


def column_names(table: Table) -> list[str]:
    """For each column its most telling header: a name for x, or else one from the fullest row."""
    rows = [table.sheet.row(row) for row in header_rows(table)]
    rows.sort(key=lambda row: (-max(map(names.x_rank, row[:30])), -len(set(row))))
    return [
        next(filter(None, cells), "") for cells in zip(table.sheet.row(None), *rows, strict=True)
    ]


def label_rows(
    table: Table, points: Indices, curves: Indices, x: Indices, corner: int | None
) -> Indices:
    """The rows above and below the points that say something about each curve."""
    sheet, stated = table.sheet, table.stated_header
    below = sheet.filled[sheet.filled.searchsorted(points[-1], "right") :][:_REACH].tolist()

    def run(rows: list[int], start: int, reach: int) -> list[int]:
        taken, last = list[int](), start
        for row in rows:
            name = "" if corner is None else sheet.text(row, corner)
            kinds = sheet.kinds[row, curves]
            if len(x) > 1:
                kinds = np.maximum(kinds, sheet.kinds[row, x])
            if abs(row - last) > (reach if last == start else 1) or _is_a_point(
                sheet, row, corner, start
            ):
                break
            if row > start and not ((name and len(curves) > 1) or names.is_label(name)):
                break
            if describes_the_curves(kinds, name, first=not taken and row < start):
                taken.append(row)
            elif not empty_label_is_passed(kinds, row < start):
                break
            last = row
        # With no column of names, nothing tells settings such as 'Operator, Kim' from labels.
        if corner is None and len(curves) < 4 and taken:
            units = all(len(cell) < 5 or cell[0] in "([" for cell in sheet.texts(taken[0], curves))
            return taken[: 1 + units]
        return taken

    if stated is None:
        heading = run(sheet.above(points[0], _REACH), points[0], 3)[::-1]
    else:
        heading = [
            row for row in sheet.above(points[0], _REACH)[::-1] if stated and row >= stated[0]
        ]
    return lines(*heading, *run(below, points[-1], 1))


def _is_a_point(sheet: Sheet, row: int, corner: int | None, point: int) -> bool:
    """Whether it begins as a point does. Programs also number their columns from 0."""
    if corner is None or is_counter(sheet.numbers[row, corner:][:4]):
        return False
    kind, usual = sheet.kinds[[row, point], corner]
    forms = {re.sub(r"[\d.,]+", "", cell) for cell in sheet.texts(lines(row, point), corner)}
    return bool(kind == usual and (kind != TEXT or len(forms) == 1))


@Rule
def describes_the_curves(kinds: Indices, name: str, first: bool) -> bool:
    """Over one or two curves, a line such as 'Operator, Kim' would fill the row just as well."""
    filled = kinds > EMPTY
    if names.is_summary(name) or not filled.any():
        return False
    if len(kinds) == 1:
        header = kinds[0] == TEXT and not name.endswith(("=", ":"))
        return names.is_about_samples(name) or (header and (first or names.x_rank(name) > 0))
    merged = (
        filled[0]
        and filled.sum() > 1
        and (not name or names.is_label(name) or names.x_rank(name) > 0)
    )
    return bool(filled.mean() > 0.5 or (merged or (first and filled.mean() == 0.5)))


@Rule
def empty_label_is_passed(kinds: Indices, above: bool) -> bool:
    return above and len(kinds) > 2 and bool((kinds <= EMPTY).all())
