"""The list of samples in the Predict window, and the dialog that sets their limits."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QTableView, QWidget

from fdagui.data import InputError
from fdagui.data.columns import cell_text
from fdagui.gui import exports
from fdagui.gui.dialogs.form import FormDialog, text_field
from fdagui.gui.theme import theme
from fdagui.gui.views.table import LEFT, RIGHT, Index, Role, TableWidget
from fdagui.gui.widgets import Choice, column, form, label, literal, named, row, scrolling, tip
from fdagui.plugin import Table
from fdagui.plugin.views import shown
from fdagui.report.text_tables import column_format
from fdagui.running.routine.log import Log
from fdagui.running.routine.specification import BY_NAME, Limit, Specification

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


def ask_specification(parent: QWidget, log: Log, then: Callable[[Specification], object]) -> None:
    now, grid = log.specification, QGridLayout()
    readers: dict[str, Callable[[], Limit | None]] = {}
    for place, (target, classes) in enumerate(log.model.targets.items()):
        limit = now.limits.get(target, Limit())
        seen = {each.answers.get(target) for each in log.measurements} | set(limit.classes)
        classes = classes or tuple(sorted(each for each in seen if isinstance(each, str)))
        grid.addWidget(label(target), place, 0)
        if classes:
            boxes = {name: named(QCheckBox(literal(name)), f"{name} passes") for name in classes}
            for name, box in boxes.items():
                box.setChecked(name in limit.classes)
            grid.addLayout(column(*boxes.values(), spacing=2), place, 1)
            readers[target] = _ticked(boxes)
        else:
            low, high = (
                text_field(f"{name} {target}", "" if end is None else cell_text(end), "no limit")
                for name, end in (("Lowest", limit.low), ("Highest", limit.high))
            )
            grid.addLayout(row(label("from"), low, label("to"), high), place, 1)
            readers[target] = _typed(target, low, high)
    grid.setColumnStretch(1, 1)
    columns = dict.fromkeys(name for each in log.measurements for name in each.columns)
    options = {
        "": "None: each curve is a sample",
        BY_NAME: "Same name but for its ending: S12_1, S12_2",
        "id": "Same name",
    }
    options |= {name: f"Same {name}" for name in (*columns, now.replicates) if name not in options}
    replicates = Choice("Replicates", lambda _: None, "A sample is judged by its replicates' mean")
    replicates.offer(((text, key) for key, text in options.items()), now.replicates)

    def apply() -> None:
        limits = {target: limit for target, read in readers.items() if (limit := read())}
        then(Specification(limits, replicates.currentData()))

    lines = sum(len(classes or ()) or 1 for classes in log.model.targets.values())
    FormDialog(
        parent,
        "Limits",
        "Say what passes. This applies to the whole list, and is remembered for this model.",
        scrolling(column(grid, None)) if lines > 12 else grid,
        form(replicates),
        on_accept=apply,
        width=480,
    )


def _ticked(boxes: dict[str, QCheckBox]) -> Callable[[], Limit | None]:
    def read() -> Limit | None:
        names: Sequence[str] = [name for name, box in boxes.items() if box.isChecked()]
        return Limit(classes=tuple(names)) if names else None

    return read


def _typed(target: str, low: QLineEdit, high: QLineEdit) -> Callable[[], Limit | None]:
    def read() -> Limit | None:
        try:
            typed = (low.text() + high.text()).strip()
            return Limit.between(low.text(), high.text()) if typed else None
        except InputError as error:
            raise InputError(f"{target}: {error}") from error

    return read
