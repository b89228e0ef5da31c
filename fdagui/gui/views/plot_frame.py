"""The axes of a plot, and the strip beneath it, which shares its x."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QWidget

from fdagui.data.curves import x_text
from fdagui.gui.theme import theme
from fdagui.gui.views.layers import items_of
from fdagui.plugin import Bundle, Plot

_STRIP_SHARE, _LOWEST_STRIP, _HIGHEST_STRIP = 0.15, 30, 90


class _Axis(pg.AxisItem):  # type: ignore[misc]
    counts = False
    """Whether only whole numbers have a meaning on it, as with components."""

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        levels: list[tuple[float, list[float]]] = super().tickValues(low, high, size)
        if not self.counts or abs(high - low) < 2:
            return levels
        return [(max(step, 1), [x for x in ticks if x % 1 == 0]) for step, ticks in levels]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        texts: list[str] = super().tickStrings(values, scale, spacing)
        # Large numbers that are close together, such as times since 1970, would all read alike.
        alike = len(set(texts)) < len(texts) and not self.logMode
        return list(map(x_text, values)) if alike else texts


class PlotFrame(pg.GraphicsLayout):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._plot = Plot("", "", "", ())
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0.02)
        self.strip = pg.ViewBox(enableMenu=False, defaultPadding=0.02)
        self._axes = _Axis("bottom", maxTickLength=4), _Axis("left", maxTickLength=4)
        self.setContentsMargins(2, 6, 14, 4)
        self.setSpacing(0)
        self.addItem(self._axes[1], 0, 0)
        self.addItem(self.box, 0, 1)
        self.addItem(self.strip, 1, 1)
        self.addItem(self._axes[0], 2, 1)
        for axis in self._axes:
            axis.linkToView(self.box)
            axis.enableAutoSIPrefix(False)
            axis.setTickDensity(0.75)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1, hideOverlappingLabels=12)
        self.box.sigXRangeChanged.connect(self._align_strip)

    def draw(self, plot: Plot) -> None:
        self._plot, colours = plot, theme().colours
        for axis, logarithmic in zip(self._axes, (plot.log_x, plot.log_y), strict=True):
            axis.setPen(colours.outline)
            axis.setTextPen(colours.muted)
            axis.setLogMode(logarithmic)
        places = [layer.x for layer in plot.layers if not isinstance(layer, Bundle)]
        whole = len(places) == len(plot.layers) and all(
            np.array_equal(x, np.round(x)) for x in places
        )
        self._axes[0].counts = whole and not plot.log_x
        self.strip.clear()
        self.strip.setVisible(bool(plot.strip))
        self.strip.setBackgroundColor(colours.raised)
        if plot.strip:
            alone = Plot("", "", "", plot.strip.layers, log_x=plot.log_x, palette=plot.palette)
            for item in items_of(alone, band_opacity=0.55):
                self.strip.addItem(item)
        for box in (self.box, self.strip):
            box.invertX(plot.reverse_x)
        self._align_strip()

    def fit_to(self, widget: QWidget) -> None:
        """Give the strip its share of the height, and the axes as much of their names as fits."""
        share = min(max(_STRIP_SHARE * widget.height(), _LOWEST_STRIP), _HIGHEST_STRIP)
        strip = share * bool(self._plot.strip)
        self.layout.setRowFixedHeight(1, strip)
        self.layout.setRowSpacing(0, 4 * bool(strip))
        texts = self._plot.x_label, self._plot.y_label
        rooms = widget.width() - 70, widget.height() - 44 - round(strip)
        for axis, text, room in zip(self._axes, texts, rooms, strict=True):
            axis.setLabel(_fitted(text, room, widget.font()), color=theme().colours.muted)
        self._axes[0].setHeight(
            2 * widget.fontMetrics().height() + 6 if "<br>" not in self._axes[0].labelText else None
        )

    def _align_strip(self, *_: object) -> None:
        self.strip.setXRange(*self.box.viewRange()[0], padding=0)


def _fitted(text: str, pixels: int, font: QFont) -> str:
    """Rich text: one line, or else up to three in smaller type."""
    if not text.strip() or QFontMetrics(font).horizontalAdvance(text) <= pixels:
        return escape(text)
    small = QFont(font)
    small.setPointSizeF(0.85 * font.pointSizeF())
    metrics, lines = QFontMetrics(small), list[str]()
    for word in text.split():
        if len(lines) == 3 or (
            lines and metrics.horizontalAdvance(f"{lines[-1]} {word}") <= pixels
        ):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    short = (metrics.elidedText(line, Qt.TextElideMode.ElideRight, pixels) for line in lines)
    html = "<br>".join(map(escape, short))
    return f"<span style='font-size: {small.pointSizeF():.1f}pt'>{html}</span>"
