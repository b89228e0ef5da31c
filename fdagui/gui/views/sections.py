"""Views side by side on a page, and pages under tabs."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QTabWidget, QWidget

from fdagui.data import Dataset
from fdagui.gui.views.plot import PlotView
from fdagui.gui.views.table import TableView
from fdagui.gui.widgets import column, discard, label, literal, named, row, scrolling
from fdagui.plugin import Plot, Table, View
from fdagui.plugin.views import Section
from fdagui.workspace.selection import CurveSelection

_NARROWEST, _LOWEST = 260, 190
_GAP, _TAB_ROOM = 14, 16
_SHORT_TABLE = 14


def view_widget(
    view: View, selection: CurveSelection | None = None, data: Dataset | None = None
) -> QWidget:
    """A widget for any view. Without a `selection`, it is linked to nothing."""
    selection = selection or CurveSelection()
    if isinstance(view, Table):
        return TableView(view, selection)
    if isinstance(view, Plot):
        plot = PlotView(selection)
        plot.draw(view, data)
        return plot
    text = QWidget()
    parts = label(view.title, "title", wrap=True), label(view.text, wrap=True)
    text.setLayout(column(*parts, None, spacing=4))
    return text


class Page(QWidget):
    """Makes its widgets one at a time once it is shown, so that the window stays live."""

    def __init__(
        self, views: Sequence[View], selection: CurveSelection, data: Dataset | None
    ) -> None:
        super().__init__()
        self._views, self._selection, self._data = views, selection, data
        self.widgets: list[QWidget] = []
        self._lines: list[tuple[QBoxLayout, tuple[QBoxLayout, QBoxLayout]]] = []
        self._stack = column(spacing=12)
        content = column(self._stack, None)
        content.setContentsMargins(0, 5, 2, 0)
        self.setLayout(column(scrolling(content)))
        self._next = QTimer(self, singleShot=True, interval=1)
        self._next.timeout.connect(self._add_widget)

    @property
    def complete(self) -> bool:
        return len(self.widgets) == len(self._views)

    def showEvent(self, event: QShowEvent) -> None:
        self._next.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _add_widget(self) -> None:
        if not self.complete:
            self.widgets.append(
                view_widget(self._views[len(self.widgets)], self._selection, self._data)
            )
            self._arrange()
            self._next.start()

    def _arrange(self) -> None:
        room = self.width() - _GAP - 12
        for position, (widgets, text) in enumerate(_in_lines(self.widgets, room)):
            if position == len(self._lines):
                halves = column(None, spacing=10), column(None, spacing=10)
                self._lines.append((row(*halves, spacing=_GAP), halves))
                self._stack.addLayout(self._lines[-1][0])
            line, halves = self._lines[position]
            compact = sum(_need(widget, False) for widget in widgets) > room
            line.setStretch(1, 0)
            for side, width in enumerate(_widths(widgets, room, compact)):
                line.setStretch(side, width)
                self._fit(widgets[side], width, compact)
                takes_text = text and isinstance(widgets[side], TableView)
                for place, widget in enumerate([widgets[side], text][: 2 if takes_text else 1]):
                    if widget and halves[side].indexOf(widget) != place:
                        halves[side].removeWidget(widget)
                        halves[side].insertWidget(place, widget)

    def _fit(self, widget: QWidget, width: int, compact: bool) -> None:
        if isinstance(widget, PlotView):
            fitting = self.height() - 10 - widget.height_around_canvas(width)
            widget.canvas.setFixedHeight(max(_LOWEST, min(fitting, round(0.8 * width), 480)))
        elif isinstance(widget, TableView):
            widget.set_compact(compact)
            # A long table scrolls by itself, but a matrix is only of use whole.
            if len(self._views) == 1 or (
                not widget.table.shaded and len(widget.table.cells) > _SHORT_TABLE
            ):
                widget.fill(self.height())


def _in_lines(widgets: list[QWidget], room: int) -> list[tuple[list[QWidget], QWidget | None]]:
    """Two views share a line where both fit. A text then goes under a table that has a plot
    beside it, where there would be a blank."""
    lines: list[tuple[list[QWidget], QWidget | None]] = []
    for widget in widgets:
        last, text = lines[-1] if lines else ([], None)
        is_text = not isinstance(widget, PlotView | TableView)
        if len(last) == 1 and _need(last[0], True) + _need(widget, True) <= room:
            last.append(widget)
        elif is_text and not text and set(map(type, last)) == {PlotView, TableView}:
            lines[-1] = last, widget
        else:
            lines.append(([widget], None))
    return lines


def _widths(widgets: list[QWidget], room: int, compact: bool) -> list[int]:
    """A table takes what it needs, and leaves the rest to a plot or a text."""
    tables = [isinstance(widget, TableView) for widget in widgets]
    if len(widgets) == 1 or not any(tables):
        return [room // len(widgets)] * len(widgets)
    needs = [_need(widget, compact) for widget in widgets]
    spare = room - sum(needs)
    shares = [0.5, 0.5] if all(tables) else [0.2 if table else 0.8 for table in tables]
    return [round(need + share * spare) for need, share in zip(needs, shares, strict=True)]


def _need(widget: QWidget, compact: bool) -> int:
    if isinstance(widget, TableView):
        return max(widget.compact_width if compact else widget.natural_width, _NARROWEST - 30)
    return _NARROWEST + 20 * isinstance(widget, PlotView)


class SectionTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        named(self.tabBar(), "Parts of the result")
        self.keys: list[str] = []
        self._wanted = ""
        self.tabBarClicked.connect(self._remember)

    def show_sections(
        self, sections: Sequence[Section], selection: CurveSelection, data: Dataset | None = None
    ) -> None:
        """The tab that the user last chose stays in front, so that results can be compared."""
        self.tabBar().blockSignals(True)
        pages = [self.widget(position) for position in range(self.count())]
        self.clear()
        for page in filter(None, pages):
            discard(page)
        self.tabBar().blockSignals(False)
        self.keys = [section.key or section.title for section in sections]
        for section in sections:
            self.addTab(Page(section.views, selection, data), literal(section.title))
        if self._wanted in self.keys:
            self.setCurrentIndex(self.keys.index(self._wanted))
        self._fit_tabs()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_tabs()

    def _fit_tabs(self) -> None:
        """Many tabs close up before any goes out of sight."""
        titles = map(self.tabText, range(self.count()))
        needed = sum(self.fontMetrics().horizontalAdvance(title) + _TAB_ROOM for title in titles)
        style = "QTabBar::tab { padding: 5px 5px }" * (needed > self.width())
        if style != self.tabBar().styleSheet():
            self.tabBar().setStyleSheet(style)

    def _remember(self, position: int) -> None:
        self._wanted = self.keys[position]
