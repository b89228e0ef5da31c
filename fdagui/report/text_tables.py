"""Tables as text that fits a page."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate

from fdagui.plugin import Table
from fdagui.plugin.views import Cell, printable, shown
from fdagui.plugin.writer import MOST_PRINTED_ROWS, Caption, TextTable

_EXCERPT_ROWS = 10
_MOST_COLUMNS = 9
_MOST_SHADED_COLUMNS = 26
_ROOM_FOR_CHARACTERS = 85
_DARKEST_TINT = (110, 175, 220)


def as_text_table(label: str, table: Table, most_rows: int) -> TextTable:
    """A table that is too long or too wide is cut, and its caption says so."""
    width = min(len(table.header), _MOST_SHADED_COLUMNS if table.shaded else _MOST_COLUMNS)
    if not table.shaded:
        # A heading wraps between its words, but not within one.
        needs = accumulate(max(map(len, name.split()), default=0) + 3 for name in table.header)
        width = min(width, max(4, sum(need <= _ROOM_FOR_CHARACTERS + 15 for need in needs)))
    height = len(table.cells)
    if table.shaded:
        height = min(height, most_rows if width == len(table.header) else width - 1)
    elif height > most_rows:
        height = _EXCERPT_ROWS if most_rows == MOST_PRINTED_ROWS else most_rows
    cells = [row[:width] for row in table.cells[:height]]
    columns = [[row[k] if k < len(row) else None for row in cells] for k in range(width)]
    header = [printable(name) for name in table.header[:width]]
    texts = (
        map(column_format(cells, k in table.probabilities), cells)
        for k, cells in enumerate(columns)
    )
    rows = [list(row) for row in zip(*texts, strict=True)]
    remarks = [_cut_remark(table, height, width)]
    names = header[1:]
    crowded = _characters([header]) > _ROOM_FOR_CHARACTERS and any(len(n) > 3 for n in names)
    if crowded and names == [row[0] for row in rows]:
        header[1:] = map(str, range(1, width))
        for number, row in enumerate(rows, 1):
            row[0] = f"{number}: {row[0]}"
        remarks.insert(0, "The columns are numbered like the rows.")
    return TextTable(
        Caption.of(label, table.title, table.caption, *remarks),
        header,
        rows,
        [any(isinstance(cell, int | float) for cell in column) for column in columns],
        _tints(list(zip(*columns, strict=True)), table.shaded),
        width > _MOST_COLUMNS
        or (width > 6 and _characters([header, *rows]) > _ROOM_FOR_CHARACTERS),
    )


def _characters(rows: Sequence[Sequence[str]]) -> int:
    """The table's width, with the space between its columns."""
    return sum(max(map(len, column)) + 3 for column in zip(*rows, strict=True))


def _cut_remark(table: Table, height: int, width: int) -> str:
    cuts = [
        f"{part:,} of {whole:,} {noun}"
        for part, whole, noun in (
            (height, len(table.cells), "rows"),
            (width, len(table.header), "columns"),
        )
        if part < whole
    ]
    pointer = "the report's Excel workbook (.xlsx) has them all"
    return f"The first {' and '.join(cuts)} are shown; {pointer}." if cuts else ""


def column_format(column: Sequence[Cell], probabilities: bool = False) -> Callable[[Cell], str]:
    """How to write the cells of this column, in a report or in the window."""
    sizes = [abs(cell) for cell in column if isinstance(cell, float) and 0 < abs(cell) < math.inf]
    # Nobody reads a probability of 1e-80 as anything but zero.
    decimals = 3 if probabilities else _common_decimals(sizes)

    def text(cell: Cell) -> str:
        if isinstance(cell, float) and math.isfinite(cell):
            if decimals is not None:
                return f"{cell:z.{decimals}f}"
            if 1e-4 <= abs(cell) < 100:
                return f"{cell:#.3g}" if abs(cell) < 1 else f"{cell:#.4g}"
        return printable(shown(cell))

    return text


def _common_decimals(sizes: Sequence[float]) -> int | None:
    """Numbers of like size get the same decimals, so that their digits line up."""
    low, high = min(sizes, default=1.0), max(sizes, default=1.0)
    if 1 < high < 1e9 and all(size % 1 == 0 for size in sizes):
        return 0
    if not 1e-3 <= low <= high <= min(100 * low, 1e6):
        return None
    if high <= 1:
        return max(3, 1 - math.floor(math.log10(low)), 2 - math.floor(math.log10(high)))
    return max(1, 4 - math.ceil(math.log10(high)), min(3, 2 - math.floor(math.log10(low))))


def _tints(rows: Sequence[Sequence[Cell]], shaded: bool) -> list[list[str]]:
    sizes = [
        [abs(c) if shaded and isinstance(c, int | float) and c - c == 0 else 0 for c in row]
        for row in rows
    ]
    largest = max((size for row in sizes for size in row), default=0)

    def tint(size: float) -> str:
        depth = 0.15 + 0.85 * size / largest
        return "".join(f"{round(255 - depth * (255 - part)):02X}" for part in _DARKEST_TINT)

    return [[tint(size) if size else "" for size in row] for row in sizes]
