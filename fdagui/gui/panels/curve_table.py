"""The virtual table of curves: ids and annotations, sorted, filtered and editable."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence

from fdagui.data import Dataset, Indices, InputError, edits
from fdagui.data.columns import cell_text, is_numeric
from fdagui.gui import exports
from fdagui.gui.dialogs.messages import tell
from fdagui.gui.theme import theme
from fdagui.gui.views.table import LEFT, RIGHT, Index, Role, TableWidget
from fdagui.gui.widgets import tip
from fdagui.gui.worker import Latest
from fdagui.plugin.views import Cell
from fdagui.workspace.annotations import filtered, sorted_rows
from fdagui.workspace.workspace import Workspace

_MOST_RANGES = 200
"""Qt's own selection slows with each separate range, so beyond this rows are only tinted."""
_VIEWING = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_TICKING = _VIEWING | Qt.ItemFlag.ItemIsUserCheckable
_EDITING = _VIEWING | Qt.ItemFlag.ItemIsEditable


class CurveModel(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.names: list[str] = []
        self.order: Indices = np.arange(0)
        """The Dataset row on each line."""
        self.chosen = self._excluded = np.zeros(0, dtype=bool)
        self._struck = QFont()
        self._struck.setStrikeOut(True)
        # Qt asks about seven roles for each cell that it paints, so each must be quick to answer.
        self._roles: dict[int, Callable[[int, int], object]] = {
            Role.DisplayRole: lambda row, k: _brief(self.cell(row, k)),
            Role.EditRole: lambda row, k: cell_text(self.cell(row, k)),
            Role.ToolTipRole: lambda row, k: tip(cell_text(self.cell(row, k))),
            Role.TextAlignmentRole: lambda _, k: self._alignments[k],
            Role.CheckStateRole: lambda row, k: None if k else self._tick(row),
            Role.FontRole: lambda row, _: self._struck if self._excluded[row] else None,
            Role.ForegroundRole: lambda row, _: self._tint("faint", self._excluded[row]),
            Role.BackgroundRole: lambda row, _: self._tint("selected", self.chosen[row]),
        }

    def arrange(self, data: Dataset, order: Indices) -> None:
        """Keeps the view's place if the same lines and columns are still there."""
        names = ["id", *data.columns]
        same = names == self.names and np.array_equal(order, self.order)
        if not same:
            self.beginResetModel()
        self._data, self.names, self.order = data, names, order
        self._alignments = [
            LEFT,
            *(RIGHT if is_numeric(c) else LEFT for c in data.columns.values()),
        ]
        self._excluded = np.isin(np.arange(len(data)), data.excluded)
        self.chosen = np.isin(np.arange(len(data)), self._workspace.selection.rows)
        if not same:
            self.endResetModel()

    def cell(self, row: int, column: int) -> Cell:
        cell: Cell = (
            self._data.columns[self.names[column]][row].item() if column else self._data.ids[row]
        )
        return cell

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        answer = self._roles.get(role)
        return answer(self.order[index.row()], index.column()) if answer else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical or section >= len(self.names):
            return None
        if role == Role.ToolTipRole:
            return tip(f"{self.names[section]}\nClick to sort.")
        if role == Role.TextAlignmentRole:
            return self._alignments[section]
        return self.names[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITING if index.column() else _TICKING

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        workspace, rows = self._workspace, [int(self.order[index.row()])]
        if role == Role.CheckStateRole:
            what, change = (
                ("include", edits.include)
                if self._excluded[rows[0]]
                else ("exclude", edits.exclude)
            )
            workspace.edit(what, change(workspace.data, rows))
        elif value != self.data(index, Role.EditRole):
            try:
                name = self.names[index.column()]
                workspace.edit("relabel", edits.relabel(workspace.data, rows, name, str(value)))
            except InputError as error:
                self.refused.emit(str(error))
                return False
        return True

    def _tick(self, row: int) -> Qt.CheckState:
        return Qt.CheckState.Unchecked if self._excluded[row] else Qt.CheckState.Checked

    @staticmethod
    def _tint(name: str, wanted: bool) -> QColor | None:
        return QColor(getattr(theme().colours, name)) if wanted else None


def _brief(cell: Cell) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) and cell % 1 > 0 else cell_text(cell)


class CurveTable(TableWidget):
    arranged = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self.lines = CurveModel(workspace)
        super().__init__(self.lines, "Curves and their annotations")
        self._workspace = workspace
        self._query = ""
        self._syncing = False
        self._jobs = Latest(self)
        self.setSelectionBehavior(TableWidget.SelectionBehavior.SelectRows)
        self.setEditTriggers(
            TableWidget.EditTrigger.DoubleClicked | TableWidget.EditTrigger.EditKeyPressed
        )
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._rearrange)
        header.sectionPressed.disconnect()  # Pressing a heading would select every row.
        self.lines.refused.connect(lambda message: tell(self.window(), message))
        self.selectionModel().selectionChanged.connect(self._choose)
        workspace.data_changed.connect(self._load)
        workspace.opened.connect(self._start_afresh)
        workspace.plan_changed.connect(self._put_target_first)
        workspace.selection.changed.connect(self._follow)

    def filter(self, query: str) -> None:
        self._query = query
        self._rearrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        lines = self.lines
        rows = lines.order[lines.chosen[lines.order]] if lines.chosen.any() else lines.order
        columns = range(len(lines.names))
        exports.copy_cells([lines.names, *([lines.cell(row, k) for k in columns] for row in rows)])

    def _load(self) -> None:
        data, lines = self._workspace.data, self.lines
        other_columns = lines.names != ["id", *data.columns]
        other_curves = len(lines.chosen) != len(data) or not self._workspace.history.done
        self._arrange(np.arange(len(data)) if other_curves else lines.order)
        if other_columns or other_curves:
            sample = [*range(len(data))][:: 1 + len(data) // 30]
            texts = [
                [f"{name} ", *(_brief(lines.cell(row, k)) for row in sample)]
                for k, name in enumerate(lines.names)
            ]
            self.fit_columns(texts, 120)
            self.setColumnWidth(0, self.columnWidth(0) + 20)
        self._rearrange()

    def _start_afresh(self) -> None:
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.scrollToTop()
        self.horizontalScrollBar().setValue(0)

    def _put_target_first(self) -> None:
        names, header = self.lines.names, self.horizontalHeader()
        wanted = sorted(
            range(len(names)), key=lambda k: (k > 0, names[k] != self._workspace.plan.target)
        )
        for place, position in enumerate(wanted):
            header.moveSection(header.visualIndex(position), place)

    def _rearrange(self) -> None:
        data, query, header = self._workspace.data, self._query, self.horizontalHeader()
        position = header.sortIndicatorSection()
        name = self.lines.names[position] if 0 <= position < len(self.lines.names) else None
        falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

        def work(_: object) -> Indices:
            order = np.arange(len(data)) if name is None else sorted_rows(data, name, falling)
            return order[filtered(data, query)[order]]

        self._jobs.start(work, self._arrange)

    def _arrange(self, order: Indices) -> None:
        moved = not np.array_equal(order, self.lines.order)
        self.lines.arrange(self._workspace.data, order)
        if moved or not self.selectionModel().hasSelection() or not self.lines.chosen.any():
            self._follow()
        self._put_target_first()
        self.viewport().update()
        self.arranged.emit()

    def _choose(self) -> None:
        if self._syncing:
            return
        parts = [
            self.lines.order[part.top() : part.bottom() + 1] for part in self.selected_ranges()
        ]
        self._syncing = True
        self._workspace.selection.choose(np.concatenate([np.arange(0), *parts]))
        self._syncing = False

    def _follow(self) -> None:
        lines = self.lines
        lines.chosen = np.isin(np.arange(len(lines.chosen)), self._workspace.selection.rows)
        self.viewport().update()
        if self._syncing:
            return
        edges = np.flatnonzero(np.diff(lines.chosen[lines.order], prepend=False, append=False))
        ranges = QItemSelection()
        for top, stop in edges.reshape(-1, 2).tolist() if len(edges) <= 2 * _MOST_RANGES else ():
            ranges.select(lines.index(top, 0), lines.index(stop - 1, len(lines.names) - 1))
        self._syncing = True
        self.selectionModel().select(ranges, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False
        if len(edges):
            self.scrollTo(lines.index(int(edges[0]), max(self.columnAt(0), 0)))
