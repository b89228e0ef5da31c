"""From a view's layers to graphics items."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from fdagui.data import Array
from fdagui.gui.theme import theme
from fdagui.gui.views.colours import colour_map, colour_of, image_levels
from fdagui.gui.views.items import BundleItem, PointsItem
from fdagui.plugin import Band, Bars, Bundle, Image, Layer, Line, Marks, Plot, Points
from fdagui.plugin.views import Palette

_MOST_THICK_POINTS = 6_000
_TEXT_SHARE = 0.2


def items_of(plot: Plot, band_opacity: float = 0.25) -> list[QGraphicsItem]:
    points = sum(len(layer.x) for layer in plot.layers if isinstance(layer, Line))
    width = 1.8 if points <= _MOST_THICK_POINTS else 1
    return [
        _item(on_scale(layer, plot), width, band_opacity, plot.colours) for layer in plot.layers
    ]


def on_scale(layer: Layer, plot: Plot) -> Layer:
    names = ["x"] * plot.log_x + ["y", "low", "high", "heights"] * plot.log_y
    logs = {name: _log(getattr(layer, name)) for name in names if hasattr(layer, name)}
    return replace(layer, **logs) if logs else layer  # type: ignore[arg-type]


def _log(values: Array) -> Array:
    return np.asarray(np.log10(np.where(values > 0, values, np.nan)))


def _item(layer: Layer, width: float, band_opacity: float, palette: Palette) -> QGraphicsItem:
    match layer:
        case Bundle():
            return BundleItem(layer, palette)
        case Points():
            return PointsItem(layer, palette)
        case Marks():
            return _MarksItem(layer)
        case Band():
            return _band(layer, band_opacity, palette)
        case Bars():
            return _bars(layer, palette)
        case Image():
            return _image(layer)
        case Line():
            return _line(layer, 1 if layer.colour is None else width, palette)


def _line(line: Line, width: float, palette: Palette) -> QGraphicsItem:
    style = Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine
    pen = pg.mkPen(
        colour_of(line.colour, 1, palette), width=1 if line.dashed else width, style=style
    )
    x, y = np.asarray(line.x, dtype=float), np.asarray(line.y, dtype=float)
    item = pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True)
    # A thick pen is only quick on separate segments.
    item.setSegmentedLineMode("off" if pen.widthF() == 1 else "on")
    made: QGraphicsItem = item
    return made


def _band(band: Band, opacity: float, palette: Palette) -> QGraphicsItem:
    """A missing value parts the band, as between two regions."""
    seen = np.isfinite(band.x + band.low + band.high)
    outline = QPainterPath()
    for start, stop in np.flatnonzero(np.diff(seen, prepend=False, append=False)).reshape(-1, 2):
        x, low, high = (values[start:stop] for values in (band.x, band.low, band.high))
        outline.addPath(pg.arrayToQPath(np.r_[x, x[::-1]], np.r_[low, high[::-1]]))
    item = QGraphicsPathItem(outline)
    item.setPen(pg.mkPen(None))
    item.setBrush(colour_of(band.colour, opacity, palette))
    return item


def _bars(bars: Bars, palette: Palette) -> QGraphicsItem:
    gaps = np.diff(np.unique(bars.x))
    colour = colour_of(bars.colour, 1, palette)
    item: QGraphicsItem = pg.BarGraphItem(
        x=bars.x,
        height=np.nan_to_num(bars.heights),
        width=0.8 * (gaps.min() if len(gaps) else 1e-3 * (np.abs(bars.x).sum() or 1)),
        brush=colour,
        pen=pg.mkPen(colour),
    )
    return item


def _image(image: Image) -> QGraphicsItem:
    item = pg.ImageItem(image.values, axisOrder="row-major", levels=image_levels(image))
    item.setColorMap(colour_map(image.diverging))
    dx, dy = ((v[-1] - v[0]) / (len(v) - 1) if len(v) > 1 else 1.0 for v in (image.x, image.y))
    item.setRect(image.x[0] - dx / 2, image.y[0] - dy / 2, dx * len(image.x), dy * len(image.y))
    made: QGraphicsItem = item
    return made


class _MarksItem(pg.GraphicsObject):  # type: ignore[misc]
    """Vertical lines whose texts step down, or are left out, so that none overlap."""

    def __init__(self, marks: Marks) -> None:
        super().__init__()
        texts = (*marks.texts, *[""] * (len(marks.x) - len(marks.texts)))
        self._marks = [(float(x), t) for x, t in zip(marks.x, texts, strict=False) if x == x]

    def dataBounds(self, axis: int, *_: object, **__: object) -> tuple[float, float] | None:
        return (min(self._marks)[0], max(self._marks)[0]) if self._marks and axis == 0 else None

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def paint(self, painter: QPainter, *_: object) -> None:
        transform, colours = painter.transform(), theme().colours
        frame = transform.mapRect(self.boundingRect())
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        places = [(x * transform.m11() + transform.dx(), text) for x, text in self._marks]
        places = [(x, text) for x, text in places if frame.left() <= x <= frame.right()]
        painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DashLine))
        for x, _text in places:
            painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))
        painter.setPen(QColor(colours.text))
        metrics, taken = painter.fontMetrics(), list[QRectF]()
        levels = max(1, int(_TEXT_SHARE * frame.height() / metrics.height()))
        for x, text in places:
            width, height = metrics.horizontalAdvance(text) + 6, metrics.height()
            left = max(frame.left(), min(x - width / 2, frame.right() - width))
            for level in range(levels if text else 0):
                box = QRectF(left, frame.top() + level * height, width, height)
                if not any(box.intersects(other) for other in taken):
                    taken.append(box)
                    painter.fillRect(box, QColor(colours.surface))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                    break
