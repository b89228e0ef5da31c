"""The drawing area of a plot: axes, zooming, hovering and selecting."""

from enum import Enum

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from fdagui.data import Indices
from fdagui.figures import geometry
from fdagui.gui.theme import theme
from fdagui.gui.views.items import BundleItem, Hit, PointsItem
from fdagui.gui.views.layers import items_of
from fdagui.gui.views.plot_frame import PlotFrame
from fdagui.gui.views.readouts import REACH, line_readout, readout, strip_readout
from fdagui.gui.widgets import label, observe, say
from fdagui.gui.worker import Latest
from fdagui.plugin import Plot
from fdagui.plugin.picker import Pick, Picker
from fdagui.workspace.selection import CurveSelection

_EXTEND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_PANS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}

Selectable = BundleItem | PointsItem


class Tool(Enum):
    """What dragging does."""

    SELECT = "select"
    ZOOM = "zoom"
    PAN = "pan"
    RANGE = "range"
    """Marks a stretch of x."""


_CURSORS = {
    Tool.SELECT: Qt.CursorShape.ArrowCursor,
    Tool.ZOOM: Qt.CursorShape.CrossCursor,
    Tool.PAN: Qt.CursorShape.OpenHandCursor,
    Tool.RANGE: Qt.CursorShape.SplitHCursor,
}


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    range_dragged = Signal(float, float)
    moved = Signal()
    """The user has zoomed or panned."""

    def __init__(self, selection: CurveSelection) -> None:
        super().__init__()
        self.selection = selection
        self.tool = Tool.SELECT
        self.wheel_zooms = False
        """Otherwise the wheel scrolls the page, and zooms only with Ctrl."""
        self.plot = Plot("", "", "", ())
        self._frame = PlotFrame()
        self.box, self.strip = self._frame.box, self._frame.strip
        self.setCentralItem(self._frame)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._items: list[QGraphicsItem] = []
        self._emphasis: list[Selectable] = []
        self._trail: list[QPointF] = []
        self._pressed_at: QPoint | None = None
        self._sketch = QGraphicsPathItem()
        self._sketch.setZValue(1_000)
        self.box.addItem(self._sketch, ignoreBounds=True)
        self.readout = label(role="readout")
        self.readout.setParent(self)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        self._jobs = Latest(self)
        observe(self, selection.changed, self._emphasise)

    def draw(self, plot: Plot) -> None:
        self._jobs.drop()
        self._remove(self._items)
        self.plot, colours = plot, theme().colours
        self.setAccessibleName(f"Plot: {plot.title}")
        self.setBackground(colours.surface)
        self._sketch.setPen(pg.mkPen(colours.text))
        self._frame.draw(plot)
        self._frame.fit_to(self)
        self._items = items_of(plot)
        for depth, item in enumerate(self._items):
            item.setZValue(depth)
            self.box.addItem(item)
        self._emphasise()

    def use_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.viewport().setCursor(_CURSORS[tool])

    def fit(self) -> None:
        self.box.enableAutoRange()

    def stop(self) -> None:
        """Drop background drawing, before the canvas is deleted."""
        self._remove(self._items)
        self._remove(self._emphasis)

    @property
    def limits(self) -> geometry.Box | None:
        """What is in view, if the user has zoomed or panned. A log axis gives its exponents."""
        zoomed = not all(self.box.autoRangeEnabled())
        return geometry.Box(*np.ravel(self.box.viewRange()).tolist()) if zoomed else None

    @property
    def selectable(self) -> list[Selectable]:
        items = (item for item in self._items if isinstance(item, Selectable))
        return [item for item in items if item.layer.rows is not None]

    @property
    def emphasised(self) -> int:
        """How many curves or points stand out."""
        return sum(item.count for item in self._emphasis)

    def pixel_at(self, x: float, y: float) -> QPoint:
        pixel: QPoint = self.mapFromScene(self.box.mapViewToScene(QPointF(x, y)))
        return pixel

    def _remove(self, items: list[QGraphicsItem] | list[Selectable]) -> None:
        while items:
            if isinstance(item := items.pop(), BundleItem):
                item.stop()
            self.box.removeItem(item)

    def _emphasise(self) -> None:
        self._remove(self._emphasis)
        for item in self.selectable:
            chosen = np.isin(_rows(item), self.selection.rows)
            item.setOpacity(0.22 if chosen.any() else 1)
            if chosen.any():
                on_top = type(item)(item.layer, self.plot.colours, chosen)  # type: ignore[arg-type]
                on_top.setZValue(item.zValue() + 0.5)
                self._emphasis.append(on_top)
                self.box.addItem(on_top, ignoreBounds=True)

    def _place(self, pixel: QPoint) -> QPointF:
        place: QPointF = self.box.mapSceneToView(self.mapToScene(pixel))
        return place

    def _pixel_size(self) -> tuple[float, float]:
        across, up = np.ptp(self.box.viewRange(), axis=1)
        return across / max(self.box.width(), 1), up / max(self.box.height(), 1)

    def _under(self, pixel: QPoint) -> tuple[Selectable, Hit] | None:
        place, size = self._place(pixel), self._pixel_size()
        hits = [(item, item.nearest(place.x(), place.y(), size)) for item in self.selectable]
        near = [(item, hit) for item, hit in hits if hit and hit.pixels <= REACH]
        return min(near, key=lambda pair: pair[1].pixels, default=None)

    def _pick_at(self, pixel: QPoint) -> Pick | None:
        plot = self.plot
        if not isinstance(plot, Picker) or self.tool is not Tool.SELECT:
            return None

        def distance(pick: Pick) -> float:
            offset = self.pixel_at(self._drawn_x(pick), pick.y) - pixel
            return float(np.hypot(offset.x(), 0 if plot.by_x else offset.y()))

        return min(plot.picks, key=distance, default=None)

    def _drawn_x(self, pick: Pick) -> float:
        return float(np.log10(pick.x)) if self.plot.log_x else pick.x

    def _cross(self, pick: Pick) -> None:
        (left, right), (low, high) = self.box.viewRange()
        x = self._drawn_x(pick)
        ends = np.array([(x, low), (x, high), (left, pick.y), (right, pick.y)]).T
        self._sketch.setPath(pg.arrayToQPath(*ends, connect="pairs"))

    def _hover(self, pixel: QPoint) -> None:
        plot, place = self.plot, self._place(pixel)
        self._outline([])
        if plot.strip and self.strip.sceneBoundingRect().contains(self.mapToScene(pixel)):
            text = strip_readout(plot, plot.strip, place.x())
        elif pick := self._pick_at(pixel):
            text = pick.text
            self._cross(pick)
        elif found := self._under(pixel):
            item, hit = found
            row, ids = int(_rows(item)[hit.position]), self.selection.ids
            text = readout(plot, f"Curve {ids[row] if row < len(ids) else row + 1}", hit.x, hit.y)
            if isinstance(item, BundleItem):
                curves, channel = item.layer.curves, item.layer.channel
                line = geometry.polyline(curves, channel, np.array([hit.position]))
                self._sketch.setPath(pg.arrayToQPath(*line))
        else:
            text = line_readout(plot, place.x(), place.y(), self._pixel_size())
        say(self.readout, text)
        self.readout.adjustSize()
        room = self.size() - self.readout.size()
        left = pixel.x() + 14
        left = left if left <= room.width() else pixel.x() - 14 - self.readout.width()
        self.readout.move(max(0, left), max(0, min(pixel.y() + 14, room.height())))

    def _outline(self, corners: list[QPointF]) -> None:
        x, y = np.array([(p.x(), p.y()) for p in (*corners, *corners[:1])]).reshape(-1, 2).T
        self._sketch.setPath(pg.arrayToQPath(x, y))

    def _gesture(self) -> list[QPointF]:
        """The shape that the drag has drawn so far."""
        start, end = self._trail[0], self._trail[-1]
        if self.tool is Tool.SELECT:
            lasso = any(isinstance(item, PointsItem) for item in self.selectable)
            return self._trail if lasso else [start, end]
        low, high = self.box.viewRange()[1] if self.tool is Tool.RANGE else (start.y(), end.y())
        corners = (start.x(), low), (start.x(), high), (end.x(), high), (end.x(), low)
        return [QPointF(*corner) for corner in corners]

    def _finish_drag(self, extend: bool) -> None:
        start, end = self._trail[0], self._trail[-1]
        if self.tool is Tool.RANGE:
            self.range_dragged.emit(*sorted((start.x(), end.x())))
        elif self.tool is Tool.ZOOM and start.x() != end.x() and start.y() != end.y():
            self.box.setRange(QRectF(start, end).normalized(), padding=0)
            self.moved.emit()
        elif self.tool is Tool.SELECT and self.selectable:
            outline = [(place.x(), place.y()) for place in self._trail]
            layers = [item.layer for item in self.selectable]
            self._jobs.start(
                lambda _: np.concatenate([geometry.caught(layer, outline) for layer in layers]),
                lambda rows: self.selection.choose(rows, extend),
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._pressed_at = event.position().toPoint()
            self._trail = [self._place(self._pressed_at)]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position().toPoint()
        picking = event.buttons() == Qt.MouseButton.LeftButton and self._pick_at(pixel)
        if self._pressed_at is None or picking:
            self._hover(pixel)
        elif self.tool is Tool.PAN or event.buttons() & Qt.MouseButton.MiddleButton:
            self.box.translateBy(self._trail[0] - self._place(pixel))
            self.moved.emit()
        elif len(self._trail) > 1 or (pixel - self._pressed_at).manhattanLength() > 4:
            self.readout.hide()
            self._trail.append(self._place(pixel))
            self._outline(self._gesture())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at, self._pressed_at = self._pressed_at, None
        if pressed_at is None or event.button() != Qt.MouseButton.LeftButton:
            return
        pixel, extend = event.position().toPoint(), bool(event.modifiers() & _EXTEND)
        self._outline([])
        if pick := self._pick_at(pixel):
            if self.rect().contains(pixel):
                self.selection.picked.emit(pick.settings)
        elif (pixel - pressed_at).manhattanLength() > 4 or len(self._trail) > 2:
            self._trail.append(self._place(pixel))
            self._finish_drag(extend)
        elif self.selectable:
            found = self._under(pixel)
            self.selection.choose([_rows(found[0])[found[1].position]] if found else [], extend)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.wheel_zooms and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
            return
        factor = 0.9985 ** event.angleDelta().y()
        self.box.scaleBy((factor, factor), self._place(event.position().toPoint()))
        self.moved.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _PANS.get(Qt.Key(event.key())):
            across, up = np.ptp(self.box.viewRange(), axis=1) * step / 10
            self.box.translateBy(x=-across if self.box.xInverted() else across, y=up)
        elif event.text() in ("+", "=", "-"):
            self.box.scaleBy((1.25, 1.25) if event.text() == "-" else (0.8, 0.8))
        elif event.key() == Qt.Key.Key_Home:
            self.fit()
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.readout.hide()
        self._outline([])

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self._frame.fit_to(self)

    def sizeHint(self) -> QSize:
        return QSize(200, 120)


def _rows(item: Selectable) -> Indices:
    assert item.layer.rows is not None
    return item.layer.rows
