"""Each kind of layer, drawn on matplotlib axes."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from fdagui.data import AnyCurves, Array, Curves, Target
from fdagui.plugin import Band, Bars, Bundle, Image, Layer, Line, Marks, Points
from fdagui.plugin.views import Palette, printable

_GREY, _INK = "#8A8A8A", "#333333"
_GREY_SCALE = LinearSegmentedColormap.from_list("grey", ["#000000", "#cccccc"])
_DASHES = ("-", "-", "-.", ":", "--")
_MARKERS = "os^DvP<X>p"
_MOST_CURVES, _MOST_TEXTS = 400, 300
_VALUES_IN_A_MARKER = 10
_LABEL_GAP_INCHES = 0.12


def weight(layer: Layer) -> float:
    """What the layer costs as vectors, counted in points of a line."""
    if isinstance(layer, Bundle):
        return layer.curves.values.size / layer.curves.channels
    if isinstance(layer, Image):
        return np.inf
    return len(layer.x) * (_VALUES_IN_A_MARKER if isinstance(layer, Points | Bars) else 1)


class Painter:
    """Draws layers in order, and gathers what the legend and the colour bar need."""

    def __init__(
        self, axes: Axes, vector_values: int, palette: Palette, grey: bool = False
    ) -> None:
        self._palette, self._grey = palette, grey
        self.axes, self._vector_values = axes, vector_values
        self.legend: dict[str, Artist] = {}
        self.scale: tuple[ScalarMappable, str] | None = None
        self._marks: list[tuple[float, str]] = []
        self._point_texts: list[tuple[float, float, str]] = []
        self._horizontal: list[Array] = []

    def paint(self, layer: Layer) -> None:
        before = set(self.axes.get_children())
        match layer:
            case Line():
                handle = self._line(layer)
            case Band():
                handle = self._band(layer)
            case Points():
                handle = self._points(layer)
            case Bars():
                handle = self._bars(layer)
            case Marks():
                handle = self._vertical_marks(layer)
            case Image():
                handle = self._image(layer)
            case Bundle():
                handle = self._bundle(layer)
        for artist in set(self.axes.get_children()) - before:
            artist.set(zorder=2, rasterized=weight(layer) > self._vector_values)
        if layer.label and handle:
            self.legend.setdefault(layer.label, handle)
        self._horizontal.append(layer.curves.x if isinstance(layer, Bundle) else layer.x)

    def finish(self) -> None:
        """Set the limits, and keep the ticks of counts at whole numbers."""
        axes = self.axes
        axes.autoscale_view()
        counts = all((x % 1 == 0).all() for x in self._horizontal)
        if counts and np.ptp(axes.get_xlim()) > 1:
            _whole_ticks(axes.xaxis)

    def take_marks(self, strip: "Painter") -> None:
        """A strip has no room for texts, so its marks go up through these axes to the top."""
        if strip._marks:
            places, texts = zip(*strip._marks, strict=True)
            self._vertical_marks(Marks(np.array(places), texts))

    @property
    def longest_mark(self) -> int:
        """The characters of text that stand above the axes. A lone mark's text lies flat."""
        return max(len(text) for _, text in self._marks) if len(self._marks) > 1 else 0

    def label_marks(self) -> None:
        """Once the axes are in place: write the texts of the marks that have room."""
        axes, turned = self.axes, len(self._marks) > 1
        taken: list[float] = []
        for x, text in self._marks:
            pixels = axes.transData.transform((x, 1))[0]
            if all(abs(pixels - other) > _LABEL_GAP_INCHES * axes.figure.dpi for other in taken):
                taken.append(pixels)
                share = (pixels - axes.bbox.x0) / axes.bbox.width
                side = "center" if turned or share < 0.9 else "right"
                axes.text(
                    share, 1.012, printable(text), transform=axes.transAxes, ha=side, va="bottom",
                    size=7, color=_INK, rotation=90 * turned,
                )  # fmt: skip

    def label_points(self) -> None:
        """Once the axes are in place: write each point's text, unless another is in the way."""
        axes, taken = self.axes, list[Bbox]()
        size = 7 * axes.figure.dpi / 72
        for x, y, text in [each for each in self._point_texts if each[2]][:_MOST_TEXTS]:
            (across, up), width = axes.transData.transform((x, y)), 0.6 * size * len(text)
            fits = across + size / 2 + width <= axes.bbox.x1
            box = Bbox.from_bounds(across if fits else across - width, up - size / 2, width, size)
            if axes.bbox.contains(across, up) and not box.count_overlaps(taken):
                taken.append(box)
                axes.annotate(
                    printable(text), (x, y), (2 if fits else -2, 1), textcoords="offset points",
                    ha="left" if fits else "right", va="bottom", size=7, color=_INK,
                )  # fmt: skip

    def _colour(self, position: int | None) -> str:
        return _GREY if position is None else self._palette[position % len(self._palette)]

    def _dashes(self, position: int | None) -> str:
        return _DASHES[position % len(_DASHES)] if self._grey and position else "-"

    def _shading(self, usual: str) -> Any:
        return _GREY_SCALE if self._grey else colormaps[usual]

    def _line(self, line: Line) -> Artist | None:
        return self.axes.plot(
            line.x,
            line.y,
            color=self._colour(line.colour),
            linestyle="--" if line.dashed else self._dashes(line.colour),
            linewidth=0.8 if line.colour is None or len(line.x) > 500 else 1.3,
        )[0]

    def _band(self, band: Band) -> Artist | None:
        colour, alpha = self._colour(band.colour), 0.35 if band.colour is None else 0.2
        return self.axes.fill_between(band.x, band.low, band.high, color=colour, alpha=alpha, lw=0)

    def _points(self, points: Points) -> Artist | None:
        colour = points.colour
        self._point_texts += zip(points.x.tolist(), points.y.tolist(), points.texts, strict=False)
        area = float(np.clip(200 / np.sqrt(max(len(points.x), 1)), 3, 18))
        if isinstance(colour, Target) and not colour.classes:
            shades = self._shades(colour)
            return self.axes.scatter(points.x, points.y, area, shades, alpha=0.85, linewidths=0)
        if not isinstance(colour, Target):
            return self._dots(points.x, points.y, area, colour, "o")
        for k in np.unique(colour.values).tolist():
            among = colour.values == k
            # Shapes tell the classes apart in a grey print too.
            shape = _MARKERS[k % len(_MARKERS)]
            dots = self._dots(points.x[among], points.y[among], area, k if k >= 0 else None, shape)
            self.legend.setdefault(_class_name(colour, k), dots)
        return None

    def _dots(self, x: Array, y: Array, area: float, colour: int | None, shape: str) -> Artist:
        style = {"color": self._colour(colour), "alpha": 0.8, "ms": area**0.5, "mew": 0}
        return self.axes.plot(x, y, linestyle="", marker=shape, **style)[0]

    def _bars(self, bars: Bars) -> Artist | None:
        steps, colour = np.diff(np.sort(bars.x)), self._colour(bars.colour)
        if (bars.heights % 1 == 0).all() and bars.heights.max(initial=0) > 1:
            _whole_ticks(self.axes.yaxis)
        even = len(steps) >= 2 and steps.max() <= 2 * steps.min()
        if 0 < len(bars.x) <= 100 and (even or bars.x.tolist() in ([1], [1, 2])):
            width = 0.88 * (steps.min() if even else 1)
            return self.axes.bar(bars.x, bars.heights, width, color=colour).patches[0]
        # Bars at scattered places have no width to show.
        stems = self.axes.vlines(bars.x, 0, bars.heights, colors=colour, linewidths=2)
        stems.sticky_edges.y.append(0)
        return stems

    def _vertical_marks(self, marks: Marks) -> Artist | None:
        self._marks += zip(marks.x.tolist(), marks.texts, strict=False)
        lines = [self.axes.axvline(x, color=_INK, linewidth=0.7, linestyle=":") for x in marks.x]
        return lines[0] if lines else None

    def _image(self, image: Image) -> Artist | None:
        picture = self.axes.imshow(
            image.values,
            cmap=self._shading("RdBu_r" if image.diverging else "viridis"),
            norm=CenteredNorm() if image.diverging else None,
            extent=(*_edges(image.x), *_edges(image.y)),
            origin="lower",
            aspect="auto",
        )
        self.scale = picture, image.label
        return None

    def _bundle(self, bundle: Bundle) -> Artist | None:
        count, colour = len(bundle.curves), bundle.colour
        rows = np.linspace(0, count - 1, min(count, _MOST_CURVES)).astype(np.intp)
        # Shuffled, or the class that comes last in the file would cover the others.
        rows = np.random.default_rng(0).permutation(rows)
        handle = None
        if not isinstance(colour, Target):
            shades = to_rgba_array(self._colour(colour))
            handle = Line2D([], [], color=self._colour(colour))
        elif colour.classes:
            codes = colour.values.tolist()
            shades = to_rgba_array(
                [self._colour(codes[r] if codes[r] >= 0 else None) for r in rows]
            )
            for k in sorted(set(codes)):
                key = Line2D([], [], color=self._colour(k if k >= 0 else None))
                self.legend.setdefault(_class_name(colour, k), key)
        else:
            shades = self._shades(colour)[rows]
        few = count <= 12
        lines = [_polyline(bundle.curves, row, bundle.channel) for row in rows]
        self.axes.add_collection(
            LineCollection(lines, colors=shades, lw=1.1 if few else 0.5, alpha=0.95 if few else 0.6)
        )
        return handle

    def _shades(self, target: Target) -> Array:
        known = target.values[target.known]
        norm = Normalize(known.min(), known.max()) if len(known) else Normalize(0, 1)
        scale = ScalarMappable(norm, self._shading("viridis").with_extremes(bad=_GREY))
        self.scale = scale, target.name
        return np.asarray(scale.to_rgba(target.values))


def _whole_ticks(axis: Axis) -> None:
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _class_name(target: Target, position: int) -> str:
    return target.classes[position] if position >= 0 else f"no {target.name}"


def _edges(centres: Array) -> tuple[float, float]:
    half = (centres[-1] - centres[0]) / (len(centres) - 1) / 2 if len(centres) > 1 else 0.5
    return float(centres[0] - half), float(centres[-1] + half)


def _polyline(curves: AnyCurves, row: int, channel: int) -> Array:
    x, values = curves.curve(row)
    points = np.column_stack([x, values[channel]])
    if isinstance(curves, Curves) and curves.breaks:
        return np.insert(points, curves.breaks, np.nan, axis=0)
    return np.asarray(points[~np.isnan(points[:, 1])])
