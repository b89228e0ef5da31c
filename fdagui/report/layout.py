"""A report fitted to pages: figures drawn and paired, and tables formatted and cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

from fdagui.plugin import Bundle, Line, Plot, Points, Table
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import Cell, shown
from fdagui.report.blocks import Block, Exhibit, Paragraph, printable
from fdagui.report.figures import Size, pictures
from fdagui.report.layers import is_heavy

TEXT_INCHES = 6.5
MOST_PRINTED_ROWS = 40
_EXCERPT_ROWS = 10
_MOST_COLUMNS = 9
_MOST_SHADED_COLUMNS = 26
_ROOM_FOR_CHARACTERS = 85
_WIDE, _HALF, _ALONE = (TEXT_INCHES, 2.5), (3.15, 2.45), (4.0, 3.0)
_DARKEST_TINT = (110, 175, 220)


@dataclass(frozen=True)
class Caption:
    label: str
    title: str
    text: str


@dataclass(frozen=True)
class Panel:
    caption: Caption
    inches: float
    svg: str
    png: bytes


@dataclass(frozen=True)
class Figures:
    """One figure, or two side by side."""

    panels: tuple[Panel, ...]


@dataclass(frozen=True)
class Grid:
    """A table as text."""

    caption: Caption
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    tints: list[list[str]]
    """Each cell's background as RRGGBB, or ''."""
    dense: bool
    """So many columns that they need small type."""


Part: TypeAlias = Paragraph | Figures | Grid


def laid_out(
    blocks: Sequence[Block], monitor: Monitor, most_rows: int = MOST_PRINTED_ROWS, png: bool = False
) -> list[Part]:
    """With `png`, figures get a PNG too, and an SVG that needs no font unless they are heavy."""
    plots = [b.view for b in blocks if isinstance(b, Exhibit) and isinstance(b.view, Plot)]
    monitor.expect(len(plots))
    # The more pictures of pixels there are, the coarser they get, which bounds the file's size.
    heavy = sum(any(map(is_heavy, plot.layers)) for plot in plots)
    dpi = min(220.0, 500 / max(heavy, 1) ** 0.5)

    def panel(label: str, plot: Plot, shape: tuple[float, float]) -> Panel:
        monitor.advance(1, "Drawing the figures")
        pixels = any(map(is_heavy, plot.layers))
        formats = ["svg"] if not png else ["png"] if pixels else ["png", "svg"]
        size = Size(*shape, dpi if pixels else 200)
        drawn = dict(zip(formats, pictures(plot, size, formats, outlines=png), strict=True))
        svg = drawn.get("svg", b"").decode()
        return Panel(_caption(label, plot), size.width, svg, drawn.get("png", b""))

    parts: list[Part] = []
    for family, run in groupby(blocks, _family):
        waiting: list[tuple[str, Plot]] = []
        for block in run:
            if isinstance(block, Paragraph):
                parts.append(block)
            elif isinstance(block.view, Table):
                parts.append(_grid(block.label, block.view, most_rows))
            else:
                waiting.append((block.label, block.view))
        for first in range(0, len(waiting), 2):
            pair = waiting[first : first + 2]
            shape = _HALF if len(pair) == 2 else _ALONE if family == "small" else _WIDE
            parts.append(Figures(tuple(panel(label, plot, shape) for label, plot in pair)))
    return parts


def _family(block: Block) -> object:
    """Neighbouring plots of one family share a row: small ones, or one plot's channels."""
    if isinstance(block, Paragraph) or isinstance(block.view, Table):
        return None
    plot = block.view
    stem, colon, _ = plot.title.partition(": ")
    if colon:
        return stem
    along_x = any(
        isinstance(layer, Bundle)
        or (
            isinstance(layer, Line)
            and len(layer.x) > 50
            and not 0 <= layer.x[0] <= layer.x[-1] <= 1
        )
        for layer in plot.layers
    )
    scatter = any(isinstance(layer, Points) for layer in plot.layers)
    return block.label if along_x and not scatter else "small"


def _caption(label: str, view: Plot | Table, remark: str = "") -> Caption:
    return Caption(label, printable(view.title), printable(f"{view.caption} {remark}".strip()))


def _grid(label: str, table: Table, most_rows: int) -> Grid:
    width = min(len(table.header), _MOST_SHADED_COLUMNS if table.shaded else _MOST_COLUMNS)
    height = len(table.cells)
    if table.shaded:
        height = min(height, most_rows if width == len(table.header) else width - 1)
    elif height > most_rows:
        height = _EXCERPT_ROWS if most_rows == MOST_PRINTED_ROWS else most_rows
    cells = [row[:width] for row in table.cells[:height]]
    columns = [[row[k] if k < len(row) else None for row in cells] for k in range(width)]
    header = [printable(name) for name in table.header[:width]]
    rows = [list(row) for row in zip(*map(_texts, columns), strict=True)]
    remarks = [_cut_remark(table, height, width)]
    if header[1:] == [row[0] for row in rows] and len("   ".join(header)) > _ROOM_FOR_CHARACTERS:
        header[1:] = map(str, range(1, width))
        for number, row in enumerate(rows, 1):
            row[0] = f"{number}: {row[0]}"
        remarks.insert(0, "The columns are numbered like the rows.")
    return Grid(
        _caption(label, table, " ".join(remarks)),
        header,
        rows,
        [any(isinstance(cell, int | float) for cell in column) for column in columns],
        _tints(list(zip(*columns, strict=True)), table.shaded),
        width > _MOST_COLUMNS,
    )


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


def _texts(column: Sequence[Cell]) -> list[str]:
    """A column of shares gets three decimals throughout, so that its digits line up."""
    floats = [cell for cell in column if isinstance(cell, float) and cell == cell]
    shares = all(0 <= value <= 1 for value in floats)

    def text(cell: Cell) -> str:
        if isinstance(cell, float) and shares and cell == cell:
            return f"{cell:.3f}" if cell >= 0.1 or not cell else f"{cell:#.3g}"
        return printable(shown(cell))

    return [text(cell) for cell in column]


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
