"""The list of runs, best first, with the recipes that Auto tried beneath it."""

from typing import Any

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import QFrame, QStyledItemDelegate, QTreeWidget, QTreeWidgetItem

from fdagui.gui.commands.actions import Actions
from fdagui.gui.theme import theme
from fdagui.gui.views.table import LEFT, Index, Role
from fdagui.gui.widgets import column, label, named, placeholder, row, styled, tip
from fdagui.predict.validated import Result
from fdagui.recipes.building import recipe_of
from fdagui.workspace.runs import RunEntry, RunState, ShownRuns
from fdagui.workspace.workspace import Workspace

_DETAIL = Role.UserRole
_STATES = {RunState.QUEUED: "Waiting", RunState.RUNNING: "Running…", RunState.FAILED: "Failed"}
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


class RunsPanel(QFrame):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: dict[QTreeWidgetItem, ShownRuns] = {}
        self._folded: set[RunEntry] = set()
        self._clicking = False
        self.tree = named(QTreeWidget(), "Runs")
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
        layout = column(heading, self.tree, self._empty, spacing=4, margin=10)
        layout.setStretchFactor(self._empty, 1)
        styled(self, "panel").setLayout(layout)
        QShortcut(
            QKeySequence("Del"),
            self.tree,
            actions["remove_run"].trigger,
            context=Qt.ShortcutContext.WidgetShortcut,
        )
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

    def _place(self, entry: RunEntry) -> tuple[bool, bool, bool, str, float]:
        """Unfinished runs, then those on the present data by target and by loss."""
        done = entry.state is RunState.DONE
        loss = entry.result.loss if done and isinstance(entry.result, Result) else float("inf")
        return (
            entry.state is RunState.FAILED,
            done,
            self._workspace.is_stale(entry),
            entry.target,
            loss,
        )

    def _refresh(self) -> None:
        entries, tree = self._workspace.entries, self.tree
        scrolled = tree.verticalScrollBar().value()
        tree.blockSignals(True)
        self._shown = {}
        self._folded &= set(entries)
        tree.clear()
        several_targets = len({entry.target for entry in entries}) > 1
        for entry in sorted(entries, key=self._place):
            done = entry.state is RunState.DONE and entry.result
            detail = [
                "Earlier data" * self._workspace.is_stale(entry),
                entry.target * several_targets,
                _score(done.headline) if done else _STATES[entry.state],
            ]
            item = self._item(entry.name, " · ".join(filter(None, detail)), ShownRuns(entry))
            tree.addTopLevelItem(item)
            for each in getattr(entry.result, "candidates", ()):
                simplest = "Simplest · " * (each is getattr(entry.result, "simplest", None))
                item.addChild(
                    self._item(
                        each.recipe, simplest + _score(each.headline), ShownRuns(entry, each)
                    )
                )
            item.setExpanded(entry not in self._folded and entry is self._workspace.shown.entry)
        tree.blockSignals(False)
        tree.setVisible(bool(entries))
        self._empty.setVisible(not entries)
        tree.doItemsLayout()
        tree.verticalScrollBar().setValue(scrolled)
        self._follow()

    def _item(self, name: str, detail: str, shown: ShownRuns) -> QTreeWidgetItem:
        item = QTreeWidgetItem([name])
        item.setData(0, _DETAIL, detail)
        item.setData(0, Role.AccessibleTextRole, f"{name}: {detail}")
        item.setToolTip(0, tip(f"{name}\n{detail}"))
        self._shown[item] = shown
        return item

    def _fold(self, item: QTreeWidgetItem, folded: bool) -> None:
        if entry := self._shown[item].entry:
            (self._folded.add if folded else self._folded.discard)(entry)

    def _follow(self) -> None:
        if self._clicking:
            return
        shown = self._workspace.shown
        self.tree.blockSignals(True)
        for item, own in self._shown.items():
            if own == shown:
                self.tree.setCurrentItem(item)
        for item, own in self._shown.items():
            item.setSelected(own == shown or (own.entry in shown.compared and not own.candidate))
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
        source = shown.result or shown.entry
        if source and (recipe := recipe_of(source.recipe)):
            self._workspace.set_recipe(recipe)

    def _offer_menu(self, place: QPoint) -> None:
        self._menu.popup(self.tree.viewport().mapToGlobal(place))


def _score(headline: str) -> str:
    return headline.partition("; guessing")[0]
