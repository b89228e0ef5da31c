"""Small widgets and layouts. Users' text stays text in all of them."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from fdagui.gui.theme import icon
from fdagui.workspace.events import Event

Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None
"""None is a stretch."""


def tip(text: str) -> str:
    """For tooltips, which Qt would otherwise read as HTML whenever they look like it."""
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For menus, tabs and buttons, where & marks a shortcut."""
    return text.replace("&", "&&")


def styled(widget: Widget, role: str) -> Widget:
    """`role` picks a rule in style.qss."""
    widget.setProperty("role", role)
    return widget


def named(widget: Widget, name: str, help: str = "") -> Widget:
    """Give a widget its name for screen readers, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help))
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = styled(QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), role)
    made.setText(text)
    if wrap:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.setMinimumWidth(1)  # A long word must not widen the window.
    return made


def say(target: QLabel, text: str) -> None:
    """Show a label only while it has something to say."""
    target.setText(text)
    target.setVisible(bool(text))


class Elided(QLabel):
    """One line that ends in … where it does not fit."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        styled(self, role).setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.rect().adjusted(max(self.indent(), 0), 0, 0, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, box.width())
        with QPainter(self) as painter:
            painter.drawText(box, self.alignment(), text)


def button(
    text: str, on_click: Callable[[], object], help: str = "", role: str = "", symbol: str = ""
) -> QPushButton:
    made = styled(named(QPushButton(literal(text), autoDefault=False), text, help), role)
    if symbol:
        made.setIcon(icon(symbol, "white") if role == "primary" else icon(symbol))
    made.clicked.connect(lambda: on_click())
    return made


def tool(symbol: str, name: str, on_click: Callable[[], object], help: str = "") -> QToolButton:
    """A button that shows only an icon."""
    made = named(QToolButton(), name, help or name)
    made.setIcon(icon(symbol))
    made.clicked.connect(lambda: on_click())
    return made


class Choice(QComboBox):
    """Texts that stand for values. `on_choose` hears the user's choices, never the program's."""

    def __init__(self, name: str, on_choose: Callable[..., object], help: str = "") -> None:
        super().__init__()
        named(self, name, help)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda index: on_choose(self.itemData(index)))

    def offer(self, options: Iterable[tuple[str, object]], chosen: object = None) -> None:
        listed = list(options)
        # An open list stays as it is when nothing has changed.
        if listed != [(self.itemText(k), self.itemData(k)) for k in range(self.count())]:
            self.clear()
            for text, value in listed:
                self.addItem(text, value)
        self.setCurrentIndex(next((k for k, (_, each) in enumerate(listed) if each == chosen), 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        mode = Qt.TextElideMode.ElideRight
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), mode, self.width() - 28
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a setting must not change it.


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(layout: QBoxLayout, parts: Iterable[Part], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def form(*fields: QWidget) -> QFormLayout:
    """Each field beside its accessible name."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(4)
    layout.setHorizontalSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for field in fields:
        caption = label(field.accessibleName())
        caption.setToolTip(field.toolTip())
        layout.addRow(caption, field)
    return layout


def holding(layout: QLayout, role: str = "") -> QFrame:
    frame = styled(QFrame(), role)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    page = holding(layout, "page")
    page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setWidget(page)
    return area


def observe(widget: QWidget, event: Event[[]], observer: Callable[[], object]) -> None:
    """Connect a widget that may be deleted while the event lives on."""
    event.connect(observer)
    widget.destroyed.connect(lambda: event.disconnect(observer))


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    """Delete a layout's widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)


def placeholder(text: str = "") -> QLabel:
    """Says why a space is empty."""
    made = label(text, "muted", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setMargin(12)
    return made
