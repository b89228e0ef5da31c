"""Pictures and tables as plain data. The window and every report format draw them.

All text is plain text. `rows` are positions in the training curves that `views` was given; the
window uses them to link a view to the other panels. Programs find a view or a section by its `key`,
never by its title. The plots of several channels share a key.
"""

import re
from typing import TypeAlias

from fdagui.data import AnyCurves, Array, Indices, Record, Target


class Line(Record):
    x: Array
    y: Array
    label: str = ""
    colour: int | None = 0
    """A position in the palette, where class k has colour k; None is neutral grey."""
    dashed: bool = False


class Band(Record):
    """The area between two lines."""

    x: Array
    low: Array
    high: Array
    label: str = ""
    colour: int | None = 0


class Points(Record):
    x: Array
    y: Array
    label: str = ""
    colour: int | Target | None = 0
    """A Target colours each point by its class or number, with a legend."""
    rows: Indices | None = None
    texts: tuple[str, ...] = ()
    """Written beside the points, where there is room: one for each, and '' for none."""


class Bars(Record):
    x: Array
    heights: Array
    label: str = ""
    colour: int | None = 0


class Marks(Record):
    """Vertical lines at places on the x axis, each with an optional short text."""

    x: Array
    texts: tuple[str, ...] = ()
    label: str = ""


class Image(Record):
    values: Array
    """(len(y), len(x)), at evenly spaced x and y."""
    x: Array
    y: Array
    label: str = ""
    diverging: bool = False


class Bundle(Record):
    """Many curves at once: one channel of `curves`."""

    curves: AnyCurves
    channel: int = 0
    label: str = ""
    colour: int | Target | None = None
    rows: Indices | None = None


Layer: TypeAlias = Line | Band | Points | Bars | Marks | Image | Bundle


class Strip(Record):
    """A low panel beneath a plot, with its x and a y of its own: what a result says of each part.

    The window shows a result's first strip for each channel beneath the curves, too.
    """

    label: str
    layers: tuple[Layer, ...]
    channel: int = 0


Palette: TypeAlias = tuple[str, ...]


class Plot(Record):
    """Layers are drawn in order, the last on top."""

    title: str
    x_label: str
    y_label: str
    layers: tuple[Layer, ...]
    caption: str = ""
    log_x: bool = False
    log_y: bool = False
    reverse_x: bool = False
    """High x on the left, as wavenumbers are drawn."""
    key: str = ""
    strip: Strip | None = None
    palette: Palette = ()
    """Colours as #rrggbb, in place of the usual ones. The data's own are filled in for you."""

    @property
    def colours(self) -> Palette:
        return self.palette or PALETTE


Cell: TypeAlias = str | int | float | None


class Table(Record):
    title: str
    header: tuple[str, ...]
    cells: tuple[tuple[Cell, ...], ...]
    """Row by row. Numbers stay numbers, so that spreadsheets get them in full."""
    caption: str = ""
    shaded: bool = False
    """Tint each number by its size, as in a confusion matrix."""
    rows: tuple[tuple[Indices | None, ...], ...] = ()
    """The curves behind each cell; a single entry stands for its whole row."""
    key: str = ""
    probabilities: tuple[int, ...] = ()
    """The columns that hold probabilities, which are shown to three decimals however small."""
    marked: tuple[int, ...] = ()
    """Positions in `cells` of the rows that carry a caution."""


class Text(Record):
    title: str
    text: str
    key: str = ""


View: TypeAlias = Plot | Table | Text


class Section(Record):
    """Views under one heading: a tab in the window, a chapter in a report."""

    title: str
    views: tuple[View, ...]
    key: str = ""


# Keys with a meaning beyond their result.
SUMMARY = "summary"
"""The first section."""
CURVES = "curves"
"""The section and the plots of the curves as read. A report gives them with the data."""
IMPORTANCE = "importance"
"""The section and the plots of what matters along the curve."""
METHODS = "methods"
"""A table of settings, which a report gives with the methods paragraph."""


# Okabe and Ito's colours, then Paul Tol's muted and light ones: safe for colour-blind readers.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#999933", "#882255",
    "#44AA99", "#6655CC", "#DDCC77", "#117733", "#AA4499", "#EE8866", "#77AADD", "#BBCC33",
    "#FFAABB", "#8C613C",
)  # fmt: skip


def shown(cell: Cell) -> str:
    """A table cell as people should read it."""
    if isinstance(cell, float):
        if cell != cell:
            return ""
        # Whole numbers as large as times since 1970 differ only in their last digits.
        if 1e5 <= abs(cell) < 1e9 or (1e9 <= abs(cell) < 1e15 and cell % 1 == 0):
            return f"{cell:.0f}"
        return f"{cell:.{6 if 100 <= abs(cell) < 1e5 else 4}g}"
    return "" if cell is None else str(cell)


_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters, which XML cannot hold, become the replacement character."""
    return _UNPRINTABLE.sub("\ufffd", text)
