"""Plots as pictures. Only matplotlib's object interface is used, so any thread may draw."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from fdagui.plugin import Plot
from fdagui.report.blocks import printable
from fdagui.report.layers import Painter

_FONT_POINTS = 8
_CHARACTER_INCHES = 0.6 * _FONT_POINTS / 72
_LEGEND_ROW_INCHES = 0.17
_MOST_LEGEND_ENTRIES = 24
# DejaVu Sans comes with matplotlib. The others, where installed, supply the scripts that it lacks.
_FONTS = (
    "DejaVu Sans", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI",
    "Arial Unicode MS", "Noto Sans CJK JP", "WenQuanYi Zen Hei",
)  # fmt: skip
# matplotlib's settings are global.
_drawing = threading.Lock()


class Size(NamedTuple):
    width: float
    height: float
    """In inches. The legend adds to the height."""
    dpi: float
    """For PNG, and for the layers that are too heavy to be drawn as vectors."""


def pictures(
    plot: Plot, size: Size, formats: Sequence[str], titled: bool = False, outlines: bool = False
) -> list[bytes]:
    """The plot as each of png, svg or pdf. With `outlines`, an SVG needs no font."""
    settings = {**_settings(), "svg.fonttype": "path" if outlines else "none"}
    with _drawing, matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = _figure(plot, size, titled)
        return [_saved(figure, format, size.dpi) for format in formats]


def _saved(figure: Figure, format: str, dpi: float) -> bytes:
    stream = io.BytesIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type")) if format == "svg" else None
    figure.savefig(stream, format=format, dpi=dpi, metadata=unsigned)
    figure.set_layout_engine("none")
    if format != "svg":
        return stream.getvalue()
    text = printable(stream.getvalue().decode(errors="replace"))
    # Group ids would clash between the figures of a web page.
    return re.sub(r'<g id="\w+(?:\.\w+)*_\d+"', "<g", text[text.index("<svg") :]).encode()


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    defaults = {name: v for name, v in matplotlib.rcParamsDefault.items() if name != "backend"}
    return {
        **defaults,
        "text.parse_math": False,
        "font.family": [*(font for font in _FONTS if font in installed), "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Arial"],
        "font.size": _FONT_POINTS,
        "pdf.fonttype": 42,
        "svg.hashsalt": "fdagui",
        "agg.path.chunksize": 5_000,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.xmargin": 0.02,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 6),
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.3,
        "legend.frameon": False,
        "legend.handlelength": 1.6,
        "legend.columnspacing": 1.4,
        "legend.handletextpad": 0.5,
        "legend.borderpad": 0,
    }


def _figure(plot: Plot, size: Size, titled: bool) -> Figure:
    figure = Figure((size.width, size.height), layout="constrained")
    axes = figure.add_subplot()
    if plot.log_x:
        axes.set_xscale("log")
        _plain_log_labels(axes.xaxis)
    if plot.log_y:
        axes.set_yscale("log")
        _plain_log_labels(axes.yaxis)
    painter = Painter(axes)
    for layer in plot.layers:
        painter.paint(layer)
    painter.finish()
    axes.set_xlabel(_wrapped(plot.x_label, size.width - 0.6))
    axes.set_ylabel(_wrapped(plot.y_label, size.height - 0.2))
    if titled:
        axes.set_title(_wrapped(plot.title, size.width * 0.7))
    if painter.legend:
        _add_legend(figure, painter.legend, size)
    return figure


def _plain_log_labels(axis: Axis) -> None:
    """matplotlib's own are formulas, which are off so that `$x$` in a name stays as typed."""
    sparse = ticker.LogFormatter()

    def minor(value: float, _: int) -> str:
        sparse.set_axis(axis)
        sparse.set_locs()
        return f"{value:g}" if sparse(value) else ""

    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(ticker.FuncFormatter(minor))


def _wrapped(text: str, inches: float) -> str:
    return textwrap.fill(printable(text), max(10, int(inches / _CHARACTER_INCHES)))


def _add_legend(figure: Figure, legend: dict[str, Artist], size: Size) -> None:
    """Below the axes, where it can hide nothing."""
    labels = [_wrapped(label, size.width - 0.6) for label in legend][:_MOST_LEGEND_ENTRIES]
    hidden = len(legend) - len(labels)
    entry = min(max(map(len, labels)) * _CHARACTER_INCHES + 0.4, size.width)
    rows = -(-len(labels) // int(size.width / entry))
    drawn = figure.legend(
        list(legend.values())[: len(labels)],
        ["?"] * len(labels),
        loc="outside lower center",
        ncols=-(-len(labels) // rows),
        title=f"The first {len(labels)} of {len(legend)}" if hidden else None,
    )
    # Set afterwards, since matplotlib drops a label that starts with an underscore.
    for text, label in zip(drawn.get_texts(), labels, strict=True):
        text.set_text(label)
    lines = rows + bool(hidden) + sum(label.count("\n") for label in labels)
    figure.set_figheight(size.height + lines * _LEGEND_ROW_INCHES)
