"""Views side by side on a page, and pages under tabs."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QTabWidget, QWidget

from fdagui.gui.selection import CurveSelection
from fdagui.gui.views.plot import PlotView
from fdagui.gui.views.table import TableView
from fdagui.gui.widgets import column, discard, label, literal, named, scrolling
from fdagui.plugin import Plot, Table, View
from fdagui.plugin.views import Section

_NARROWEST_COLUMN = 350
_GAP = 20


def view_widget(view: View, selection: CurveSelection | None = None) -> QWidget:
    """A widget for any view. Without a `selection`, it is linked to nothing."""
    selection = selection or CurveSelection()
    if isinstance(view, Table):
        return TableView(view, selection)
    if isinstance(view, Plot):
        plot = PlotView(selection)
        plot.draw(view)
        return plot
    text = QWidget()
    parts = label(view.title, "title", wrap=True), label(view.text, wrap=True)
    text.setLayout(column(*parts, None, spacing=4))
    return text


class Page(QWidget):
    """Makes its widgets one at a time once it is shown, so that the window stays live."""

    def __init__(self, views: Sequence[View], selection: CurveSelection) -> None:
        super().__init__()
        self._views, self._selection = views, selection
        self.widgets: list[QWidget] = []
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(_GAP)
        self._grid.setVerticalSpacing(12)
        content = column(self._grid, None)
        content.setContentsMargins(0, 8, 4, 0)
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
            self.widgets.append(view_widget(self._views[len(self.widgets)], self._selection))
            self._arrange()
            self._next.start()

    def _arrange(self) -> None:
        width, line, place = self.width() - 14, 0, 0
        columns = 2 if width >= 2 * _NARROWEST_COLUMN + _GAP and len(self._views) > 1 else 1
        for position in range(2):
            self._grid.setColumnStretch(position, int(position < columns))
        for widget in self.widgets:
            wide = isinstance(widget, TableView) and widget.natural_width > (width - _GAP) / 2
            span = columns if wide else 1
            if place + span > columns:
                line, place = line + 1, 0
            self._grid.removeWidget(widget)
            self._grid.addWidget(widget, line, place, 1, span, Qt.AlignmentFlag.AlignTop)
            place += span
            if isinstance(widget, PlotView):
                widget.canvas.setFixedHeight(max(190, min(self.height() - 90, 380)))
            elif isinstance(widget, TableView) and len(self._views) == 1:
                widget.limit_rows(max(5, self.height() // 22 - 4))


class SectionTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        named(self.tabBar(), "Parts of the result")
        self._wanted = ""
        self.tabBarClicked.connect(self._remember)

    def show_sections(self, sections: Sequence[Section], selection: CurveSelection) -> None:
        """The tab that the user last chose stays in front, so that results can be compared."""
        self.tabBar().blockSignals(True)
        pages = [self.widget(position) for position in range(self.count())]
        self.clear()
        for page in filter(None, pages):
            discard(page)
        self.tabBar().blockSignals(False)
        for section in sections:
            position = self.addTab(Page(section.views, selection), literal(section.title))
            if self.tabText(position) == self._wanted:
                self.setCurrentIndex(position)

    def _remember(self, position: int) -> None:
        self._wanted = self.tabText(position)
