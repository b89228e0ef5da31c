"""The table as it is in the file, tinted by what each cell was taken for."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QPushButton

from fdagui.gui.importing.marking import Dragged
from fdagui.gui.theme import theme
from fdagui.gui.views.colours import colour_of
from fdagui.gui.views.table import Index, TableWidget
from fdagui.gui.widgets import button, tip
from fdagui.plugin import Preview, Role

_ROLES: dict[Role, tuple[str, int]] = {
    "x": ("x", 1),
    "values": ("values", 0),
    "annotation": ("labels", 2),
    "id": ("ids", 3),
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

    def dragged(self) -> Dragged | None:
        ranges = self.selected_ranges()
        rows = {row for own in ranges for row in range(own.top(), own.bottom() + 1)}
        columns = {column for own in ranges for column in range(own.left(), own.right() + 1)}
        return Dragged(sorted(rows), sorted(columns)) if ranges else None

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


def markers(on_mark: Callable[[Role], object]) -> dict[Role, QPushButton]:
    """A button for each role. In its colour, so that together they are the legend."""
    made = {}
    for role, (name, colour) in _ROLES.items():
        made[role] = button(name, partial(on_mark, role), f"Take the selected cells as {name}")
        (swatch := QPixmap(10, 10)).fill(colour_of(colour))
        made[role].setIcon(swatch)
    return made
