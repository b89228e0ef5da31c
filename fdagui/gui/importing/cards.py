"""The readings of a file, each as a small plot with its sentence."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QScrollArea

from fdagui.gui.theme import theme
from fdagui.gui.views.colours import colour_of
from fdagui.gui.widgets import clear, holding, named, row
from fdagui.plugin import AnyCurves, Reading, Value

_MOST_POINTS, _MOST_CHANNELS = 250, 6
_PLOT_LINES, _TEXT_LINES, _PADDING = 6, 5, 10


class Card(QAbstractButton):
    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.reading, self._lines = reading, _lines(reading.curves)
        self.setCheckable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        named(self, reading.description, reading.description)
        metrics = self.fontMetrics()
        height = metrics.lineSpacing() * (_PLOT_LINES + _TEXT_LINES) + 3 * _PADDING
        self.setFixedSize(QSize(metrics.averageCharWidth() * 42, height))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme().colours, self.fontMetrics().lineSpacing()
        lit = self.isChecked() or self.underMouse() or self.hasFocus()
        inside = QRectF(self.rect()).adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.link if lit else colours.outline), 1 + lit))
            painter.setBrush(QColor(colours.selected if self.isChecked() else colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            painter.setPen(QColor(colours.text))
            words = inside.adjusted(0, line * _PLOT_LINES + _PADDING, 0, 0)
            size, _, rest = self.reading.description.partition(". ")
            bold, plain = self.font(), self.font()
            bold.setBold(True)
            for font, text in ((bold, size), (plain, rest)):
                painter.setFont(font)
                drawn = painter.boundingRect(words, Qt.TextFlag.TextWordWrap, text)
                painter.drawText(words, Qt.TextFlag.TextWordWrap, text)
                words.setTop(drawn.bottom())
            painter.translate(inside.topLeft())
            painter.scale(inside.width(), line * _PLOT_LINES)
            for colour, points in self._lines:
                pen = QPen(colour_of(colour, 0.75), 1)
                pen.setCosmetic(True)
                painter.setPen(pen)
                painter.drawPolyline(points)


class Cards(QScrollArea):
    def __init__(self, on_choose: Callable[[Reading], object]) -> None:
        super().__init__(widgetResizable=True)
        self.cards: list[Card] = []
        self._on_choose, self._row = on_choose, row(spacing=8)
        self.setWidget(holding(self._row))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setStyleSheet("QScrollArea { background: transparent; border: none; }")
        self.hide()

    def offer(self, readings: list[Reading]) -> None:
        clear(self._row)
        self.cards = [Card(reading) for reading in readings]
        for card in self.cards:
            card.clicked.connect(partial(self._choose, card))
            self._row.addWidget(card)
            self.setFixedHeight(card.height() + self.horizontalScrollBar().sizeHint().height())
        self._row.addStretch(1)
        self.setVisible(bool(readings))

    def follow(self, options: dict[str, Value], opened: bool = False) -> None:
        """Light the card whose options these are. With none, the first is what is read."""
        for card in self.cards:
            first = card is self.cards[0] and not options and opened
            card.setChecked(first or card.reading.options == options)

    def _choose(self, card: Card) -> None:
        self._on_choose(card.reading)


def _lines(curves: AnyCurves) -> list[tuple[int, QPolygonF]]:
    """In a unit square, with y downwards. Channels have their own colours and their own scales."""
    (start, stop), lines = curves.span, []
    for channel in range(min(curves.channels, _MOST_CHANNELS)):
        low, high = (
            np.fmin.reduce(own := curves.values[..., channel, :], None),
            np.fmax.reduce(own, None),
        )
        for x, layers in map(curves.curve, range(len(curves))):
            seen = np.flatnonzero(~np.isnan(layers[channel]))
            seen = seen[:: len(seen) // _MOST_POINTS + 1]
            across = (x[seen] - start) / (stop - start or 1)
            down = 1 - (layers[channel, seen] - low) / (high - low or 1)
            lines.append((channel, QPolygonF(list(map(QPointF, across, down)))))
    return lines
