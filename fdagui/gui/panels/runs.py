"""The list of runs, the newest first, each with the results that led to it beneath it."""

from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QStyledItemDelegate, QTreeWidget, QTreeWidgetItem

from fdagui.gui.commands.actions import Actions
from fdagui.gui.theme import theme
from fdagui.gui.views.table import LEFT, Index, Role
from fdagui.gui.widgets import column, label, named, placeholder, row, styled, tip
from fdagui.plugin import Result
from fdagui.workspace.runs import RunEntry, RunState, ShownRuns, results_beneath
from fdagui.workspace.workspace import Workspace

_DETAIL = Role.UserRole
_STATES = {RunState.QUEUED: "Waiting", RunState.RUNNING: "Running…", RunState.FAILED: "Failed"}
_REMOVING = Qt.Key.Key_Delete, Qt.Key.Key_Backspace
_MENU = (
    ("rename", "remove_run", "compare"),
    ("predict", "save_model"),
    ("copy_python", "copy_command"),
)


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(40, 2 * option.fontMetrics.height() + 9)

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        colours, height = theme().colours, option.fontMetrics.height()
        box = QRect(option.rect.left() + 4, option.rect.top() + 4, option.rect.width() - 8, height)
        painter.save()
        for role, colour in ((Role.DisplayRole, colours.text), (_DETAIL, colours.muted)):
            font = QFont(option.font)
            if role == Role.DisplayRole and not index.parent().isValid():
                font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            text = painter.fontMetrics().elidedText(
                index.data(role), Qt.TextElideMode.ElideRight, box.width()
            )
            painter.drawText(box, LEFT, text)
            box.translate(0, height + 1)
        painter.restore()


class _RunTree(QTreeWidget):
    """Here Delete removes a run. It takes the key before the window's shortcut can."""

    def __init__(self, remove: QAction) -> None:
        super().__init__()
        self._remove = remove

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _REMOVING and not event.modifiers():
            if event.type() == QEvent.Type.KeyPress:
                self._remove.trigger()
            event.accept()
            return True
        return super().event(event)


class RunsPanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: dict[QTreeWidgetItem, ShownRuns] = {}
        self._unfolded: set[RunEntry] = set()
        self._clicking = False
        self.tree = named(_RunTree(actions["remove_run"]), "Runs")
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(14)
        self.tree.setUniformRowHeights(True)
        self.tree.setItemDelegate(_TwoLines(self))
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.tree.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.tree.setExpandsOnDoubleClick(False)
        self._empty = placeholder("Each run is kept here, to return to and compare.")
        self._menu = actions.menu(self, *_MENU)
        heading = row(
            label("RUNS", "heading"),
            None,
            actions.tool("compare", "compare-horizontal"),
            actions.tool("rename", "pencil-outline"),
            actions.tool("remove_run", "trash-can-outline"),
            spacing=0,
        )
        layout = column(heading, self.tree, self._empty, spacing=2, margin=10)
        layout.setContentsMargins(10, 6, 10, 6)
        layout.setStretchFactor(self._empty, 1)
        styled(self, "panel").setLayout(layout)
        self.tree.itemSelectionChanged.connect(self._choose)
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemDoubleClicked.connect(actions["rename"].trigger)
        self.tree.itemCollapsed.connect(lambda item: self._fold(item, True))
        self.tree.itemExpanded.connect(lambda item: self._fold(item, False))
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._offer_menu)
        for signal in (workspace.runs_changed, workspace.data_changed):
            signal.connect(self._refresh)
        workspace.shown_changed.connect(self._follow)

    def _refresh(self) -> None:
        entries, shown, tree = self._workspace.entries, self._workspace.shown, self.tree
        scrolled = tree.verticalScrollBar().value()
        tree.blockSignals(True)
        self._shown = {}
        self._unfolded &= set(entries)
        tree.clear()
        for entry in reversed(entries):
            item = self._item(ShownRuns(entry))
            tree.addTopLevelItem(item)
            item.setExpanded(entry in self._unfolded or (entry is shown.entry and bool(shown.path)))
        tree.blockSignals(False)
        tree.setVisible(bool(entries))
        self._empty.setVisible(not entries)
        tree.doItemsLayout()
        tree.verticalScrollBar().setValue(scrolled)
        self._follow()

    def _item(self, shown: ShownRuns) -> QTreeWidgetItem:
        entry, result, name = shown.entry, shown.result, shown.name
        assert entry
        detail = result.brief or result.headline if result else _STATES[entry.state]
        if not shown.path and (target := self._several_targets() and result and _target(result)):
            detail = f"{target} · {detail}"
        if remark := shown.remark:
            detail = f"{remark} · {detail}"
        if not shown.path and self._workspace.is_stale(entry):
            detail = f"Earlier data · {detail}"
        item = QTreeWidgetItem([name])
        item.setData(0, _DETAIL, detail)
        item.setData(0, Role.AccessibleTextRole, f"{name}: {detail}")
        item.setToolTip(0, tip(f"{name}\n{detail}"))
        self._shown[item] = shown
        for position in range(len(results_beneath(result)) if result else 0):
            item.addChild(self._item(ShownRuns(entry, (*shown.path, position))))
        return item

    def _several_targets(self) -> bool:
        results = (entry.result for entry in self._workspace.finished if entry.result)
        return len(set(map(_target, results)) - {""}) > 1

    def _fold(self, item: QTreeWidgetItem, folded: bool) -> None:
        if not item.parent() and (entry := self._shown[item].entry):
            (self._unfolded.discard if folded else self._unfolded.add)(entry)

    def _follow(self) -> None:
        if self._clicking:
            return
        shown = self._workspace.shown
        self.tree.blockSignals(True)
        for item, own in self._shown.items():
            if own == shown:
                self.tree.setCurrentItem(item)
        for item, own in self._shown.items():
            item.setSelected(own == shown or (own.entry in shown.compared and not own.path))
        self.tree.blockSignals(False)

    def _choose(self) -> None:
        chosen = [self._shown[item] for item in self.tree.selectedItems()]
        entries = tuple(dict.fromkeys(each.entry for each in chosen if each.entry))
        if not chosen:
            return
        shown = ShownRuns(compared=entries) if len(entries) > 1 else chosen[-1]
        self._clicking = True
        if shown != self._workspace.shown:
            self._workspace.show(shown)
        self._clicking = False
        if shown.result:
            self._workspace.inquiry.recall(shown.result)

    def _offer_menu(self, place: QPoint) -> None:
        self._menu.popup(self.tree.viewport().mapToGlobal(place))


def _target(result: Result) -> str:
    target = result.request.settings.get("target", "")
    return target if isinstance(target, str) else ", ".join(target)
