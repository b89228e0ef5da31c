"""Plots as pictures. Only matplotlib's object interface is used, so any thread may draw."""

import io
import math
import re
import textwrap
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from fdagui.data import InputError
from fdagui.figures.layers import Painter
from fdagui.figures.style import FigureEdits, FigureStyle
from fdagui.plugin import Plot
from fdagui.plugin.views import printable

_FONT_POINTS = 8
"""Margins are given for this size. A figure in another is laid out at this one, and scaled."""
_MM_AN_INCH = 25.4
_CHARACTER_INCHES = 0.58 * _FONT_POINTS / 72
_DIGIT_INCHES = 0.64 * _FONT_POINTS / 72
_LINE_INCHES = 1.3 * _FONT_POINTS / 72
_MOST_LEGEND_ENTRIES = 24
_STRIP_INCHES, _STRIP_GAP_INCHES = 0.45, 0.08
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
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
    """In inches. A legend and a title add to the height, unless the size is `exact`."""
    dpi: float
    vector_values: int
    """A layer of greater weight is drawn as pixels, whatever the format."""
    exact: bool = False


def pictures(
    plot: Plot,
    size: Size,
    formats: Sequence[str],
    style: FigureStyle | None = None,
    edits: FigureEdits | None = None,
    outlines: bool = False,
) -> list[bytes]:
    """The plot as each of png, svg or pdf; titled, with `edits`. `outlines` need no font."""
    style = style or FigureStyle()
    settings = {**_settings(style.font), "svg.fonttype": "path" if outlines else "none"}
    scale = style.font_size / _FONT_POINTS
    with _drawing, matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        warnings.filterwarnings("ignore", "Creating legend with loc=.best. can be slow")
        unscaled = size._replace(width=size.width / scale, height=size.height / scale)
        figure = _figure(style.applied(plot), unscaled, style, edits)
        if scale != 1:
            _enlarge(figure, scale)
        return [_saved(figure, format, size.dpi) for format in formats]


def exact_size(style: FigureStyle, vector_values: int) -> Size:
    return Size(
        style.width / _MM_AN_INCH, style.height / _MM_AN_INCH, style.dpi, vector_values, True
    )


def _enlarge(figure: Figure, scale: float) -> None:
    """Places are shares of the figure, so only it and its texts need to grow."""
    for text in figure.findobj(Text):
        text.set_fontsize(float(text.get_fontsize()) * scale)
    for axes in figure.axes:
        axes.tick_params(which="both", labelsize=_FONT_POINTS * scale)
    figure.set_size_inches(figure.get_size_inches() * scale)


def _saved(figure: Figure, format: str, dpi: float) -> bytes:
    stream = io.BytesIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type")) if format == "svg" else None
    figure.savefig(stream, format=format, dpi=dpi, metadata=unsigned)
    if format != "svg":
        return stream.getvalue()
    text = printable(stream.getvalue().decode(errors="replace"))
    # Group ids would clash between the figures of a web page.
    text = re.sub(r'<g id="[\w.]+_\d+"', "<g", text[text.index("<svg") :])
    # A hundredth of a point is finer than any print, and halves the size.
    return re.sub(r" \nL (-?\d+\.\d\d)\d* (-?\d+\.\d\d)\d*", r"L\1 \2", text).encode()


@cache
def _settings(chosen: str) -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    defaults = {name: v for name, v in matplotlib.rcParamsDefault.items() if name != "backend"}
    return {
        **defaults,
        "text.parse_math": False,
        "font.family": [
            *(font for font in dict.fromkeys((chosen, *_FONTS)) if font in installed),
            "sans-serif",
        ],
        "font.sans-serif": ["DejaVu Sans", "Arial"],
        "font.size": _FONT_POINTS,
        "pdf.fonttype": 42,
        "svg.hashsalt": "fdagui",
        "agg.path.chunksize": 5_000,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.xmargin": 0.02,
        "axes.formatter.offset_threshold": 6,
        "axes.formatter.limits": (-4, 6),
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.3,
        "legend.frameon": False,
        "legend.handlelength": 1.4,
        "legend.columnspacing": 1.1,
        "legend.handletextpad": 0.5,
        "legend.borderpad": 0,
        "legend.borderaxespad": 0.3,
        "legend.labelspacing": 0.4,
    }


def _figure(plot: Plot, size: Size, style: FigureStyle, edits: FigureEdits | None) -> Figure:
    """Margins are worked out from the lengths of the texts. Measuring them takes twice as long."""
    figure = Figure((size.width, size.height))
    axes = figure.add_subplot()
    axes.xaxis.set_inverted(plot.reverse_x)
    if plot.log_x:
        axes.set_xscale("log")
        _plain_log_labels(axes.xaxis)
    if plot.log_y:
        axes.set_yscale("log")
        _plain_log_labels(axes.yaxis)
    painter = Painter(axes, size.vector_values, plot.colours, style.colours == "grey")
    for layer in plot.layers:
        painter.paint(layer)
    painter.finish()
    if edits:
        _limit(axes, edits, plot.reverse_x)
    strip = _strip(figure, axes, plot, size) if plot.strip else None
    if strip and plot.strip:
        painter.legend |= {k: v for k, v in strip.legend.items() if k != plot.strip.label}
    low = (_STRIP_INCHES + _STRIP_GAP_INCHES) * bool(strip)
    tall = size.height - 0.55 - low / 2
    x_label = _wrapped(plot.x_label, size.width - 0.8)
    title = _wrapped(plot.title, size.width * 0.7) if edits else ""
    below = _add_legend(axes, painter.legend, size.width, style.legend)
    bottom = below + 0.26 + _height(x_label) + low
    if strip:
        painter.take_marks(strip)
    above = max(0.17, painter.longest_mark * _CHARACTER_INCHES + 0.08)
    around = bottom + above + (1.6 * _height(title) if title else 0)
    if size.exact and (tall := size.height - around) < 0.2:
        raise InputError("The title, legend and labels leave no room for the plot. Make it taller.")
    height = around + tall
    figure.set_figheight(height)

    def place(frame: Axes, left: float, width: float) -> None:
        frame.set_position((left / size.width, bottom / height, width / size.width, tall / height))

    place(axes, 0, size.width)
    left, right = _label_side(axes, plot.y_label, tall), 0.2
    if painter.scale:
        scale, label = painter.scale
        bar = figure.add_axes((0, 0, 1, tall / height))
        figure.colorbar(scale, bar).outline.set_visible(False)
        right = 0.24 + _label_side(bar, label, tall)
        place(bar, size.width - right + 0.14, 0.1)
    place(axes, left, size.width - left - right)
    axes.set_xlabel(x_label)
    axes.xaxis.set_label_coords(0.5, -(0.24 + low) / tall)
    if strip:
        frame = axes.get_position()
        strip.axes.set_position(
            (frame.x0, (bottom - low) / height, frame.width, _STRIP_INCHES / height)
        )
    axes.set_title(title, y=1 + above / tall, pad=0)
    painter.label_marks()
    painter.label_points()
    return figure


def _limit(axes: Axes, edits: FigureEdits, reverse_x: bool) -> None:
    for name, axis, low, high in (
        ("x", axes.xaxis, edits.x_from, edits.x_to),
        ("y", axes.yaxis, edits.y_from, edits.y_to),
    ):
        own = sorted(axis.get_view_interval())
        ends = sorted((own[0] if low is None else low, own[1] if high is None else high))
        if ends[0] == ends[1] or (axis.get_scale() == "log" and ends[0] <= 0):
            raise InputError(f"The limits of {name} must differ, and be positive on a log axis.")
        axes.set(**{f"{name}lim": ends[::-1] if name == "x" and reverse_x else ends})


def _strip(figure: Figure, above: Axes, plot: Plot, size: Size) -> Painter:
    assert plot.strip
    axes = figure.add_subplot(sharex=above)
    painter = Painter(axes, size.vector_values, plot.colours)
    for layer in plot.strip.layers:
        painter.paint(layer)
    above.tick_params(labelbottom=False)
    axes.set_yticks([])
    axes.text(0.005, 0.98, printable(plot.strip.label), transform=axes.transAxes, va="top", size=7)
    return painter


def _label_side(axes: Axes, label: str, tall: float) -> float:
    """Label the y axis, and return the inches that it needs with its ticks."""
    low, high = sorted(axes.get_ylim())
    ticks = [tick for tick in axes.yaxis.get_majorticklocs() if low <= tick <= high]
    texts = axes.yaxis.get_major_formatter().format_ticks(ticks) or ["0.001"]
    axes.set_ylabel(_wrapped(label, 1.1 * tall + 0.2), labelpad=3)
    return 0.2 + max(map(len, texts)) * _DIGIT_INCHES + _height(axes.get_ylabel())


def _height(text: str) -> float:
    return (1 + text.count("\n")) * _LINE_INCHES


def _plain_log_labels(axis: Axis) -> None:
    """matplotlib's own are formulas, which are off so that `$x$` in a name stays as typed."""
    sparse = ticker.LogFormatter()

    def major(value: float, _: int) -> str:
        power = round(math.log10(value))
        plain = abs(power) <= 2 or not math.isclose(value, 10.0**power)
        return f"{value:g}" if plain else "10" + str(power).translate(_SUPERSCRIPTS)

    def minor(value: float, _: int) -> str:
        sparse.set_axis(axis)
        sparse.set_locs()
        return f"{value:g}" if sparse(value) else ""

    axis.set_major_formatter(ticker.FuncFormatter(major))
    axis.set_minor_formatter(ticker.FuncFormatter(minor))


def _wrapped(text: str, inches: float) -> str:
    return textwrap.fill(printable(text), max(10, int(inches / _CHARACTER_INCHES)))


def _add_legend(axes: Axes, legend: dict[str, Artist], width: float, place: str) -> float:
    """Returns the inches that it takes. Below the axes, it can hide nothing."""
    if not legend or place == "none":
        return 0
    # With that many entries the colours repeat, so the rest would identify nothing.
    count = len(legend) if len(legend) <= _MOST_LEGEND_ENTRIES else 6
    labels = [_wrapped(label, width - 0.6) for label in legend][:count]
    hidden = len(legend) - len(labels)
    columns = next(n for n in range(len(labels), 0, -1) if n == 1 or _fit(labels, n, width))
    rows = math.ceil(len(labels) / columns)
    inside = place == "inside"
    drawn = (axes if inside else axes.figure).legend(
        list(legend.values())[: len(labels)],
        ["?"] * len(labels),
        loc="best" if inside else "lower center",
        ncols=1 + len(labels) // 9 if inside else math.ceil(len(labels) / rows),
        title=f"The first {len(labels)} of {len(legend)}" if hidden else None,
    )
    # Set afterwards, since matplotlib drops a label that starts with an underscore.
    for text, label in zip(drawn.get_texts(), labels, strict=True):
        text.set_text(label)
    lines = rows + bool(hidden) + sum(label.count("\n") for label in labels)
    return 0 if inside else 0.07 + lines * 1.15 * _LINE_INCHES


def _fit(labels: Sequence[str], columns: int, inches: float) -> bool:
    """Whether a legend with this many columns is narrow enough."""
    parts = np.array_split([len(label) for label in labels], columns)
    return bool(sum(part.max() * _CHARACTER_INCHES + 0.33 for part in parts) <= inches)
