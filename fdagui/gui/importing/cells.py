"""The table as it is in the file, tinted by what each cell was taken for."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from fdagui.gui.theme import theme
from fdagui.gui.views.colours import colour_of
from fdagui.gui.views.table import Index, TableWidget
from fdagui.gui.widgets import tip
from fdagui.plugin import Preview, Role

_ROLES: dict[Role, tuple[str, int]] = {
    "id": ("ids", 3),
    "annotation": ("annotations", 2),
    "x": ("x", 1),
    "values": ("curve values", 0),
}
_TINT = 0.2


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.preview = Preview()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.preview.cells)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.preview.column_names)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        text, meaning = self.preview.cells[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return text[:200]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(text[:1000])
        if role == Qt.ItemDataRole.BackgroundRole and meaning in _ROLES:
            return colour_of(_ROLES[meaning][1], _TINT)
        if role == Qt.ItemDataRole.ForegroundRole and meaning not in _ROLES:
            return QColor(theme().colours.muted)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        across = orientation == Qt.Orientation.Horizontal
        names = self.preview.column_names if across else self.preview.row_names
        return names[section] if role == Qt.ItemDataRole.DisplayRole else None


class CellsView(TableWidget):
    def __init__(self) -> None:
        self._cells = _Cells()
        super().__init__(self._cells, "The table in the file")
        self.setShowGrid(True)
        self.setCornerButtonEnabled(False)
        self.setStyleSheet("QTableCornerButton::section { background: transparent; border: none; }")
        self.verticalHeader().show()

    def display(self, preview: Preview) -> None:
        moved = preview.row_names != self._cells.preview.row_names
        self._cells.beginResetModel()
        self._cells.preview = preview
        self._cells.endResetModel()
        used = [at for at, row in enumerate(preview.cells) if any(r in _ROLES for _, r in row)]
        start = used[0] if used else 0
        rows = preview.cells[max(0, start - 2) : start + 12]
        self.fit_columns(
            [["00000", *(text for text, _ in cells)] for cells in zip(*rows, strict=True)], 170
        )
        if moved:
            self.verticalScrollBar().setValue(0)
            self.scrollTo(
                self._cells.index(max(0, start - 3), 0), TableWidget.ScrollHint.PositionAtTop
            )


def legend() -> QLabel:
    entries = (
        f"<span style='color: {colour_of(colour).name()}'>■</span>&nbsp;{name}"
        for name, colour in _ROLES.values()
    )
    return QLabel("&nbsp;&nbsp; ".join(entries), textFormat=Qt.TextFormat.RichText)
