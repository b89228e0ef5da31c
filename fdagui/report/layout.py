"""A report fitted to pages: its figures paired, sized and drawn, and its tables made text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from fdagui.figures.style import FigureStyle
from fdagui.plugin import Bundle, Image, Line, Plot, Points, Table
from fdagui.plugin.task import Monitor
from fdagui.plugin.writer import (
    MOST_PRINTED_ROWS,
    TEXT_INCHES,
    Block,
    Caption,
    Document,
    Figures,
    Panel,
    Paragraph,
    Part,
    TextTable,
)
from fdagui.report.text_tables import as_text_table

_WIDE, _HALF, _ALONE, _SQUARE = (TEXT_INCHES, 2.3), (3.15, 2.15), (4.6, 2.2), (4.0, 2.9)
# All the dense figures share these allowances, which bound the size of a report.
_DENSE_VALUES, _ALL_VECTOR_VALUES, _ALL_PIXELS = 2_000, 120_000, 3_500_000
_MOST_VECTOR_VALUES, _BEST_DPI = 20_000, 220


@dataclass(frozen=True)
class PagedDocument(Document):
    style: FigureStyle = field(default_factory=FigureStyle)

    def laid_out(self, most_rows: int = MOST_PRINTED_ROWS, png: bool = False) -> list[Part]:
        return _laid_out(self.blocks, self.monitor, self.style, most_rows, png)


class _Placed(NamedTuple):
    label: str
    plot: Plot
    width: float
    height: float

    @property
    def weight(self) -> float:
        from fdagui.figures.layers import weight

        return max(map(weight, self.plot.layers), default=0)


def _laid_out(
    blocks: Sequence[Block], monitor: Monitor, style: FigureStyle, most_rows: int, png: bool
) -> list[Part]:
    from fdagui.figures.drawing import Size, pictures

    # The page sets the sizes, and a report's figures must explain themselves.
    legend = style.legend if style.legend != "none" else "below"
    style = style.model_copy(
        update={"font_size": min(max(style.font_size, 7), 9), "legend": legend}
    )
    rows = list(_rows(blocks, most_rows))
    placed = [each for row in rows if isinstance(row, list) for each in row]
    monitor.expect(len(placed))
    dense = [each.width * each.height for each in placed if each.weight > _DENSE_VALUES]
    dpi = min(_BEST_DPI, (_ALL_PIXELS / max(sum(dense), 1)) ** 0.5)
    vector_values = min(_MOST_VECTOR_VALUES, _ALL_VECTOR_VALUES // max(len(dense), 1))
    vector_values = max(vector_values, _DENSE_VALUES)

    def panel(each: _Placed) -> Panel:
        monitor.advance(1, "Drawing the figures")
        formats = ["svg"] if not png else ["png"] if each.weight > vector_values else ["png", "svg"]
        sharpness = dpi if each.weight > _DENSE_VALUES else _BEST_DPI
        size = Size(each.width, each.height, sharpness, vector_values)
        plot = each.plot
        try:
            files = pictures(plot, size, formats, style, outlines=png)
        except Exception as fault:
            # One faulty view from a plugin must not cost the whole report.
            plot = Plot(plot.title, "", "", (), f"It could not be drawn: {fault}")
            files = pictures(plot, size, formats, style, outlines=png)
        drawn = dict(zip(formats, files, strict=True))
        caption = Caption.of(each.label, plot.title, plot.caption)
        return Panel(caption, each.width, drawn.get("svg", b"").decode(), drawn.get("png", b""))

    return [Figures(tuple(map(panel, row))) if isinstance(row, list) else row for row in rows]


def _rows(
    blocks: Sequence[Block], most_rows: int
) -> Iterator[Paragraph | TextTable | list[_Placed]]:
    on_page_one = True
    for family, run in groupby(blocks, _family):
        plots: list[tuple[str, Plot]] = []
        for block in run:
            if isinstance(block, Paragraph):
                on_page_one &= block.style != "chapter"
                yield block
            elif isinstance(block.view, Table):
                yield as_text_table(block.label, block.view, most_rows)
            elif plots and family != "small" and block.view.caption == plots[0][1].caption != "":
                plots.append((block.label, replace(block.view, caption=f"As in {plots[0][0]}.")))
            else:
                plots.append((block.label, block.view))
        for first in range(0, len(plots), 2):
            pair = plots[first : first + 2]
            shape = _HALF if len(pair) == 2 else _SQUARE if _is_square(pair[0][1]) else _WIDE
            if on_page_one and len(pair) == 1:
                shape = shape[0], 1.2 * shape[1]
            elif shape == _WIDE and family == "small":
                shape = _ALONE
            yield [_Placed(label, plot, *shape) for label, plot in pair]


def _family(block: Block) -> object:
    """Neighbouring plots of one family share a row: small ones, or one plot's channels."""
    if isinstance(block, Paragraph) or isinstance(block.view, Table):
        return None
    plot = block.view
    along_x = any(
        isinstance(layer, Bundle) or (isinstance(layer, Line) and len(layer.x) > 50)
        for layer in plot.layers
    )
    if not along_x or _is_square(plot):
        return "small"
    return plot.key or block.label


def _is_square(plot: Plot) -> bool:
    """Scatter plots, images, and plots that are judged against the diagonal."""
    lines = [layer for layer in plot.layers if isinstance(layer, Line)]
    if any(len(line.x) == 2 and (line.x == line.y).all() for line in lines):
        return True
    traced = any(len(line.x) > 3 for line in lines)
    return not traced and any(isinstance(layer, Points | Image) for layer in plot.layers)
