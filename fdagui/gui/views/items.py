"""The layers of a plot that can be selected from: bundles of curves, and points."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem

from fdagui.data import Array, Curves, Indices, Mask
from fdagui.figures import geometry
from fdagui.figures.geometry import Box
from fdagui.gui.theme import theme
from fdagui.gui.views.colours import colour_groups
from fdagui.gui.worker import Latest
from fdagui.plugin import Bundle, Points
from fdagui.plugin.task import Monitor
from fdagui.plugin.views import Palette

MOST_LINES = 400
_MOST_LINE_POINTS = 200_000
_MOST_INK = 8_000
"""Total rise and fall of the lines, in plot heights: what drawing them costs."""
_MOST_ROUND_POINTS = 2_000
_MOST_DOTS = 4_000
_MOST_TEXTS = 300


class Hit(NamedTuple):
    pixels: float
    position: int
    x: float
    y: float


def rectangle(box: Box) -> QRectF:
    return QRectF(box.left, box.bottom, box.right - box.left, box.top - box.bottom)


def _pen(colour: QColor, opacity: float, width: float = 1) -> QPen:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    pen = QPen(faded, width)
    pen.setCosmetic(True)
    return pen


def _draw_dots(painter: QPainter, x: Array, y: Array, pen: QPen, round_dots: bool) -> None:
    """In pixels, so that dots keep their shape at any zoom."""
    transform = painter.transform()
    places: QPolygonF = pg.functions.create_qpolygonf(len(x))
    pixels = pg.functions.ndarray_from_qpolygonf(places)
    pixels[:, 0] = x * transform.m11() + transform.dx()
    pixels[:, 1] = y * transform.m22() + transform.dy()
    pixels.clip(-1e4, 1e4, out=pixels)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap if round_dots else Qt.PenCapStyle.SquareCap)
    painter.save()
    painter.resetTransform()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, round_dots)
    painter.setPen(pen)
    painter.drawPoints(places)
    painter.restore()


class _Item(pg.GraphicsObject):  # type: ignore[misc]
    """Draws all of a layer, or `only` some of it to stand out on top."""

    def __init__(
        self, layer: Bundle | Points, count: int, palette: Palette, only: Mask | None
    ) -> None:
        super().__init__()
        self.box: Box | None = None
        self.emphasised = only is not None
        groups = colour_groups(layer.colour, count, palette)
        kept = [(rows if only is None else rows[only[rows]], colour) for rows, colour in groups]
        self.groups = [(rows, colour) for rows, colour in kept if len(rows)]
        self.count = sum(len(rows) for rows, _ in self.groups)
        # Hovering repaints the plot, which then costs no more than copying a picture.
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def dataBounds(self, axis: int, *_: object, **__: object) -> tuple[float, ...] | None:
        return self.box[2 * axis : 2 * axis + 2] if self.box else None

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()
        self.update()


class PointsItem(_Item):
    def __init__(self, layer: Points, palette: Palette, only: Mask | None = None) -> None:
        super().__init__(layer, len(layer.x), palette, only)
        self.layer = layer
        finite = np.isfinite(layer.x) & np.isfinite(layer.y)
        self.groups = [(rows[finite[rows]], colour) for rows, colour in self.groups]
        if finite.any():
            x, y = layer.x[finite], layer.y[finite]
            self.box = Box(float(x.min()), float(x.max()), float(y.min()), float(y.max()))

    def paint(self, painter: QPainter, *_: object) -> None:
        few = self.count <= _MOST_ROUND_POINTS
        size = (7 if self.count <= 300 else 5 if few else 2) + 2 * (self.emphasised and few)
        for rows, colour in self.groups:
            pen = _pen(colour, 1.0 if self.emphasised else 0.75, size)
            _draw_dots(painter, self.layer.x[rows], self.layer.y[rows], pen, few)
        if self.layer.texts:
            self._write_texts(painter)

    def _write_texts(self, painter: QPainter) -> None:
        """Each beside its point, unless another is in the way."""
        transform, layer, taken = painter.transform(), self.layer, list[QRectF]()
        frame = transform.mapRect(self.boundingRect())
        painter.resetTransform()
        painter.setPen(QColor(theme().colours.text))
        metrics = painter.fontMetrics()
        shown = np.concatenate([np.arange(0), *(rows for rows, _ in self.groups)])
        places = (
            (transform.map(QPointF(layer.x[k], layer.y[k])), layer.texts[k])
            for k in np.sort(shown)
            if layer.texts[k]
        )
        for place, text in islice(((p, t) for p, t in places if frame.contains(p)), _MOST_TEXTS):
            width, height = metrics.horizontalAdvance(text), metrics.height()
            left = (
                place.x() + 6 if place.x() + 6 + width <= frame.right() else place.x() - 6 - width
            )
            box = QRectF(
                left,
                max(frame.top(), min(place.y() - height / 2, frame.bottom() - height)),
                width,
                height,
            )
            if not any(map(box.intersects, taken)):
                taken.append(box)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def nearest(self, x: float, y: float, pixel: tuple[float, float]) -> Hit | None:
        distances = np.hypot((self.layer.x - x) / pixel[0], (self.layer.y - y) / pixel[1])
        if np.isnan(distances).all():
            return None
        best = int(np.nanargmin(distances))
        return Hit(distances[best], best, float(self.layer.x[best]), float(self.layer.y[best]))


class BundleItem(_Item):
    """Lines while they are cheap to draw; beyond that, a density image made in the background."""

    def __init__(self, layer: Bundle, palette: Palette, only: Mask | None = None) -> None:
        super().__init__(layer, len(layer.curves), palette, only)
        self.layer = layer
        self._strokes: list[tuple[QPen, QPainterPath]] = []
        self._dots: list[tuple[Array, Array, QPen]] = []
        self._images: list[tuple[Box, QImage]] = []
        """The whole extent, then the part that is zoomed in on."""
        self._jobs = Latest(self)
        self._settled = QTimer(self, singleShot=True, interval=150)
        self._settled.timeout.connect(self._render)
        self.as_lines = self._trace()

    def _trace(self) -> bool:
        curves, channel = self.layer.curves, self.layer.channel
        points = self.count * curves.values[..., channel, :].size / max(len(curves), 1)
        if self.count > MOST_LINES or points > _MOST_LINE_POINTS:
            return False
        # Taking the colours in turns keeps the last one from burying the others.
        turns = 1 if len(self.groups) < 2 else max(2, 32 // len(self.groups))
        lines = [
            (geometry.polyline(curves, channel, rows[turn::turns]), colour)
            for turn in range(turns)
            for rows, colour in self.groups
        ]
        lines = [line for line in lines if len(line[0][0])]
        if not lines:
            return True
        heights = np.concatenate([y for (_, y, _), _ in lines])
        if (ink := np.abs(np.diff(heights)).sum() / (np.ptp(heights) or 1)) > _MOST_INK:
            return False
        self.box = Box(*curves.span, float(heights.min()), float(heights.max()))
        opacity = 1.0 if self.emphasised else float(np.clip(7 / self.count**0.5, 0.45, 0.9))
        width = 2 if self.emphasised and len(heights) < 2_500 and ink < 60 else 1
        for (x, y, joined), colour in lines:
            self._strokes.append((_pen(colour, opacity, width), pg.arrayToQPath(x, y, joined)))
            if len(heights) <= min(_MOST_DOTS, 16 * self.count):
                self._dots.append((x, y, _pen(colour, opacity, 3 + self.emphasised * 2)))
        return True

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        if not self.as_lines:
            self._settled.start(150 if self._images else 0)

    def stop(self) -> None:
        self._settled.stop()
        self._jobs.drop()

    def _render(self) -> None:
        if not (view := self.getViewBox()) or not self.scene():
            return
        curves, channel = self.layer.curves, self.layer.channel
        groups = [(rows, (c.red(), c.green(), c.blue())) for rows, c in self.groups]
        ratio = self.getViewWidget().devicePixelRatioF()
        size = max(int(view.width() * ratio), 200), max(int(view.height() * ratio), 100)
        part = Box(*np.ravel(view.viewRange())) if self._images else None
        if part and self.box and rectangle(part).contains(rectangle(self.box)):
            if abs(self._images[0][1].width() - size[0]) < 0.2 * size[0]:
                return
            part = None

        def work(monitor: Monitor) -> tuple[Box, NDArray[np.uint8]]:
            box = part or geometry.extent(curves, channel)
            return box, geometry.density_image(curves, channel, groups, box, size, monitor)

        def show(answer: tuple[Box, NDArray[np.uint8]]) -> None:
            box, pixels = answer
            image = QImage(pixels.data, *size, QImage.Format.Format_RGBA8888).convertToFormat(
                QImage.Format.Format_ARGB32_Premultiplied
            )
            self._images = [*self._images[:1], (box, image)] if part else [(box, image)]
            self.box = self._images[0][0]
            self.informViewBoundsChanged()
            self.update()

        self._jobs.start(work, show)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.as_lines)
        for pen, path in self._strokes:
            painter.setPen(pen)
            painter.drawPath(path)
        for x, y, pen in self._dots:
            _draw_dots(painter, x, y, pen, True)
        if self._images:
            box, image = self._images[-1]
            view = Box(*np.ravel(self.getViewBox().viewRange()))
            if not rectangle(box).contains(rectangle(view)):
                box, image = self._images[0]
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(rectangle(box), image)

    def nearest(self, x: float, y: float, pixel: tuple[float, float]) -> Hit | None:
        curves = self.layer.curves
        if not isinstance(curves, Curves):
            return self._nearest_irregular(x, y, pixel)
        around = np.array([x - pixel[0], x, x + pixel[0]])
        rows: Indices = np.arange(len(curves))
        values = geometry.values_at(curves, self.layer.channel, rows, around)
        # A steep curve is near even where its value at x is not.
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        gaps = np.maximum(np.maximum(low - y, y - high), 0) + 1e-3 * np.abs(values[:, 1] - y)
        if np.isnan(gaps).all():
            return None
        best, point = int(np.nanargmin(gaps)), int(np.abs(curves.x - x).argmin())
        value = curves.values[best, self.layer.channel, point]
        return Hit(gaps[best] / pixel[1], best, float(curves.x[point]), float(value))

    def _nearest_irregular(self, x: float, y: float, pixel: tuple[float, float]) -> Hit | None:
        curves = self.layer.curves
        assert not isinstance(curves, Curves)
        values = curves.values[self.layer.channel]
        before = np.flatnonzero((curves.x[:-1] <= x) & (curves.x[1:] > x))
        before = before[~np.isin(before + 1, curves.offsets)]
        share = (x - curves.x[before]) / (curves.x[before + 1] - curves.x[before])
        on_lines = np.abs(values[before] * (1 - share) + values[before + 1] * share - y) / pixel[1]
        beside = np.flatnonzero(np.abs(curves.x - x) < 4 * pixel[0])
        points = np.concatenate([before + (share > 0.5), beside])
        gaps = np.concatenate([on_lines, np.abs(values[beside] - y) / pixel[1]])
        if np.isnan(gaps).all():
            return None
        point = points[np.nanargmin(gaps)]
        row = int(np.searchsorted(curves.offsets, point, "right")) - 1
        return Hit(float(np.nanmin(gaps)), row, float(curves.x[point]), float(values[point]))
