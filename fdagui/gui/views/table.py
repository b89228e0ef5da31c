"""A Table, linked to the selected curves, and the table widget that every panel shares."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QItemSelectionRange,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from fdagui.data import Indices
from fdagui.gui import exports
from fdagui.gui.theme import theme
from fdagui.gui.views.colours import colour_of
from fdagui.gui.widgets import Elided, column, label, named, observe, row, tip, tool
from fdagui.plugin import Table
from fdagui.plugin.views import shown
from fdagui.report.text_tables import column_format
from fdagui.workspace.selection import CurveSelection

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_MOST_ROWS_SHOWN = 20
_COMPACT_TYPE = 0.88
_MEASURED_ROWS, _SEARCHED_ROWS = 30, 1_000
_FORMATTED_ROWS = 500
_LONGEST_HEADINGS = 60


class TableWidget(QTableView):
    """Rows of one height, so that only those in sight cost anything."""

    def __init__(self, model: QAbstractTableModel, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        named(self, name).setModel(model)
        model.setParent(self)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        # With the table's own selection, painting the header would ask about every selected row.
        header.setSelectionModel(QItemSelectionModel(model, self))

    def selected_ranges(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(position) for position in range(selection.count())]

    def fit_columns(self, texts: list[list[str]], widest: int, font: QFont | None = None) -> int:
        """Size each column by some of its texts, and return their total width."""
        advance = QFontMetrics(font or self.font()).horizontalAdvance
        widths = [min(max(map(advance, cells)) + 15, widest) for cells in texts]
        for position, width in enumerate(widths):
            self.setColumnWidth(position, width)
        return sum(widths)


class _Cells(QAbstractTableModel):
    def __init__(self, table: Table, selection: CurveSelection) -> None:
        super().__init__()
        self.table, self.selection = table, selection
        self.chosen, self._marked = np.zeros(0, dtype=bool), set(table.marked)
        square = table.shaded and table.header[1:] == tuple(cells[0] for cells in table.cells)
        self.numbered = square and sum(map(len, table.header[1:])) > _LONGEST_HEADINGS
        """Whether the rows of a square table are numbered, and its columns go by those numbers."""
        first = table.cells[:: 1 + len(table.cells) // _FORMATTED_ROWS]
        self._formats = [
            column_format([cells[k] for cells in first], k in table.probabilities)
            for k in range(len(table.header))
        ]
        self.numeric = [
            any(isinstance(cells[k], int | float) for cells in first)
            for k in range(len(table.header))
        ]

    @cached_property
    def largest(self) -> float:
        numbers = (c for cells in self.table.cells for c in cells if isinstance(c, int | float))
        return max((abs(number) for number in numbers if number == number), default=0) or 1

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.table.cells)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.header)

    def text(self, row: int, column: int) -> str:
        text = self._formats[column](self.table.cells[row][column])
        return f"{row + 1}:  {text}" if self.numbered and not column else text

    def heading(self, column: int) -> str:
        return str(column) if self.numbered and column else self.table.header[column]

    def curves_behind(self, row: int, column: int) -> Indices:
        links = self.table.rows[row] if self.table.rows else ()
        rows = links[column if len(links) > 1 else 0] if links else None
        return np.arange(0) if rows is None else rows

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        cell = self.table.cells[index.row()][index.column()]
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.TextAlignmentRole:
            centred = self.table.shaded and index.column()
            aligned = RIGHT if self.numeric[index.column()] else LEFT
            return Qt.AlignmentFlag.AlignCenter if centred else aligned
        if role == Role.ToolTipRole:
            return tip(shown(cell))
        if role == Role.BackgroundRole:
            if self.table.shaded and isinstance(cell, int | float) and cell == cell:
                return colour_of(5, 0.7 * (abs(cell) / self.largest) ** 0.6)
            if self._is_chosen(index):
                return QColor(theme().colours.selected)
            return QColor(theme().colours.caution) if index.row() in self._marked else None
        if role == Role.FontRole and self.table.shaded and self._is_chosen(index):
            font = QFont()  # Its size is left to the table.
            font.setBold(True)
            font.setUnderline(True)
            return font
        return None

    def _is_chosen(self, index: Index) -> bool:
        rows = self.curves_behind(index.row(), index.column()) if len(self.chosen) else ()
        return len(rows) > 0 and bool(self.chosen.take(rows, mode="clip").any())

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole and not (self.table.shaded and section):
            return RIGHT if self.numeric[section] else LEFT
        if role == Role.ToolTipRole:
            return tip(self.table.header[section])
        return self.heading(section) if role == Role.DisplayRole else None


class TableView(QWidget):
    def __init__(self, table: Table, selection: CurveSelection) -> None:
        super().__init__()
        self.table, self._selection = table, selection
        self._cells = _Cells(table, selection)
        self._choosing = False
        self.grid = grid = TableWidget(self._cells, f"Table: {table.title}")
        if all(len(links) == 1 for links in table.rows) and table.rows:
            grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        cells, measured = (
            self._cells,
            range(len(table.cells))[:: 1 + len(table.cells) // _MEASURED_ROWS],
        )
        self._texts = [
            [cells.heading(k), *(cells.text(r, k) for r in measured), _longest_text(table, k)]
            for k in range(len(table.header))
        ]
        self._compact = False
        self.compact_width, self.natural_width = self._fit_columns(True), self._fit_columns(False)
        self._limit_rows(_MOST_ROWS_SHOWN)
        grid.horizontalHeader().setStretchLastSection(bool(table.header) and not cells.numeric[-1])
        heading = row(
            Elided(table.title, "title"),
            None,
            tool("content-copy", "Copy this table", self.copy, "Copy, to paste in a spreadsheet"),
            tool("tray-arrow-down", "Save this table", lambda: exports.save_table(self, table)),
            spacing=0,
        )
        caption = [label(table.caption, "muted", wrap=True)] if table.caption else []
        self.setLayout(column(heading, grid, *caption, None, spacing=2))
        grid.selectionModel().selectionChanged.connect(self._choose)
        grid.installEventFilter(self)
        observe(self, selection.changed, self._follow)
        self._follow()

    def set_compact(self, compact: bool) -> None:
        """In smaller type, so that it can share a line."""
        if compact != self._compact:
            self._compact = compact
            self.grid.setStyleSheet(f"* {{ font-size: {_font(compact).pointSizeF()}pt }}" * compact)
            self._fit_columns(compact)

    def _fit_columns(self, compact: bool) -> int:
        """Returns the width that the table then needs."""
        width = self.grid.fit_columns(
            self._texts, 200 if self.table.shaded else 340, _font(compact)
        )
        return width + 10 * (len(self.table.cells) > _MOST_ROWS_SHOWN)

    def fill(self, height: int) -> None:
        """As many rows as fit with the title and the caption, so that only the table scrolls."""
        around = (4 + 2 * bool(self.table.caption)) * self.fontMetrics().height()
        self._limit_rows(
            max(4, (height - around) // self.grid.verticalHeader().defaultSectionSize())
        )

    def _limit_rows(self, most: int) -> None:
        rows = min(len(self.table.cells), most) * self.grid.verticalHeader().defaultSectionSize()
        # Where rows go on, room for a scroll bar would show as half a row.
        spare = 10 * (len(self.table.cells) <= most)
        self.grid.setFixedHeight(rows + self.grid.horizontalHeader().sizeHint().height() + spare)

    def copy(self) -> None:
        exports.copy_cells((self.table.header, *self.table.cells))

    def eventFilter(self, watched: object, event: object) -> bool:
        if not (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.matches(QKeySequence.StandardKey.Copy)
        ):
            return False
        rows, columns = self._selected()
        cells = [[self.table.cells[row][k] for k in columns] for row in rows]
        whole = len(rows) in (0, len(self.table.cells)) and len(columns) != 1
        exports.copy_cells((self.table.header, *self.table.cells) if whole else cells)
        return True

    def _selected(self) -> tuple[list[int], list[int]]:
        ranges = self.grid.selected_ranges()
        rows = {row for part in ranges for row in range(part.top(), part.bottom() + 1)}
        columns = {k for part in ranges for k in range(part.left(), part.right() + 1)}
        return sorted(rows), sorted(columns)

    def _choose(self) -> None:
        if not self.table.rows or self._choosing:
            return
        behind = [
            self._cells.curves_behind(row, k)
            for part in self.grid.selected_ranges()
            for row in range(part.top(), part.bottom() + 1)
            for k in range(part.left(), part.right() + 1)[: len(self.table.rows[row])]
        ]
        self._choosing = True
        self._selection.choose(np.concatenate([np.arange(0), *behind]))
        self._choosing = False

    def _follow(self) -> None:
        rows = self._selection.rows
        self._cells.chosen = np.zeros(rows[-1] + 2 if len(rows) else 0, dtype=bool)
        self._cells.chosen[rows] = True
        if not self._choosing:
            self._choosing = True
            self.grid.clearSelection()
            self._choosing = False
        self.grid.viewport().update()


def _font(compact: bool) -> QFont:
    font = QApplication.font()
    if compact:
        font.setPointSize(round(_COMPACT_TYPE * font.pointSizeF()))
    return font


def _longest_text(table: Table, column: int) -> str:
    """A rare remark would be missed among the rows that are measured."""
    cells = (row[column] for row in table.cells[:_SEARCHED_ROWS])
    return max((cell for cell in cells if isinstance(cell, str)), key=len, default="")
