"""The list of samples in the Predict window."""

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableView

from fdagui.gui import exports
from fdagui.gui.theme import theme
from fdagui.gui.views.table import LEFT, RIGHT, Index, Role, TableWidget
from fdagui.gui.widgets import tip
from fdagui.plugin import Table
from fdagui.plugin.views import shown
from fdagui.report.text_tables import column_format

_OUTCOME = 2
_SYMBOLS = {"pass": "✓ ", "fail": "✗ ", "check": "⚠ ", "no result": "– "}
_PASSED, _FAILED = QColor(0, 158, 115, 60), QColor(230, 50, 40, 70)
_MEASURED_ROWS = 200


class _Samples(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.fill(Table("", (), ()))

    def fill(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        first = table.cells[:_MEASURED_ROWS]
        columns = [[cells[k] for cells in first] for k in range(len(table.header))]
        self._formats = list(map(column_format, columns))
        self._numeric = [any(isinstance(cell, int | float) for cell in each) for each in columns]
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.table.cells)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.header)

    def text(self, row: int, column: int) -> str:
        text = self._formats[column](self.table.cells[row][column])
        return _SYMBOLS.get(text, "") + text if column == _OUTCOME else text

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        cells, column = self.table.cells[index.row()], index.column()
        if role == Role.DisplayRole:
            return self.text(index.row(), column)
        if role == Role.TextAlignmentRole:
            return RIGHT if self._numeric[column] else LEFT
        if role == Role.ToolTipRole:
            return tip(shown(cells[column]))
        if role == Role.BackgroundRole and (outcome := cells[_OUTCOME]):
            if outcome == "pass":
                return _PASSED if column == _OUTCOME else None
            return _FAILED if outcome == "fail" else QColor(theme().colours.caution)
        if role == Role.FontRole and column == _OUTCOME:
            font = QFont()
            font.setBold(True)
            return font
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            return RIGHT if self._numeric[section] else LEFT
        return self.table.header[section] if role == Role.DisplayRole else None


class SampleList(TableWidget):
    """The newest sample is on top. It keeps its place for someone who has scrolled down."""

    def __init__(self) -> None:
        self._cells = _Samples()
        super().__init__(self._cells, "Samples")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setStretchLastSection(True)

    @property
    def table(self) -> Table:
        return self._cells.table

    def fill(self, table: Table) -> None:
        bar, more = self.verticalScrollBar(), len(table.cells) - len(self.table.cells)
        place = bar.value() and bar.value() + more
        self._cells.fill(table)
        rows = range(min(len(table.cells), _MEASURED_ROWS))
        texts = [
            [f"{name}  ", *(f"{self._cells.text(r, k)}  " for r in rows)]
            for k, name in enumerate(table.header[:-1])
        ]
        self.fit_columns(texts, 220)
        self.updateGeometries()
        bar.setValue(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        parts = self.selected_ranges()
        rows = sorted({r for part in parts for r in range(part.top(), part.bottom() + 1)})
        cells = [self.table.cells[r] for r in rows] or self.table.cells
        exports.copy_cells((self.table.header, *cells))
