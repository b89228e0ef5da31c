"""The panels in their splitters, whose sizes are remembered."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from fdagui.gui.commands.actions import Actions
from fdagui.gui.commands.editing import Editing
from fdagui.gui.panels.analysis import AnalysisPanel
from fdagui.gui.panels.curves import CurvesPanel
from fdagui.gui.panels.data import DataPanel
from fdagui.gui.panels.results import ResultsPanel
from fdagui.gui.panels.runs import RunsPanel
from fdagui.gui.settings import settings
from fdagui.gui.widgets import column
from fdagui.workspace.workspace import Workspace

_SIDE_SHARE = 0.17
_NARROWEST_SIDE = 280


class Panels(QWidget):
    def __init__(self, workspace: Workspace, actions: Actions, editing: Editing) -> None:
        super().__init__()
        self._workspace = workspace
        self.data = DataPanel(workspace, actions)
        self.curves = CurvesPanel(workspace, editing.crop_to)
        self.results = ResultsPanel(workspace, actions)
        self.analysis = AnalysisPanel(workspace, actions)
        self.runs = RunsPanel(workspace, actions)
        middle = _splitter(Qt.Orientation.Vertical, self.curves, self.results)
        right = _splitter(Qt.Orientation.Vertical, self.analysis, self.runs)
        across = _splitter(Qt.Orientation.Horizontal, self.data, middle, right)
        across.setStretchFactor(1, 1)
        self.splitters = {"across": across, "middle": middle, "right": right}
        self._laid_out = self._had_runs = False
        self.setLayout(column(across))
        self.setContentsMargins(8, 0, 8, 0)
        for name, splitter in self.splitters.items():
            splitter.splitterMoved.connect(lambda *_, name=name: self._remember(name))
        # Among the runs, Delete removes a run.
        actions["exclude"].setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        for part in (self.data, middle):
            part.addAction(actions["exclude"])
        workspace.runs_changed.connect(self._suit_runs)

    def showEvent(self, event: object) -> None:
        if not self._laid_out:
            self._laid_out = True
            self._lay_out()

    def reset_layout(self) -> None:
        settings().remove("splitters")
        self._lay_out()

    def enlarge(self) -> None:
        self.curves.setVisible(self.curves.isHidden())

    def _lay_out(self) -> None:
        width = self.window().width()
        side = max(_NARROWEST_SIDE, round(width * _SIDE_SHARE))
        self.curves.show()
        self._size("across", [side, width - 2 * side - 28, side])
        self._share_height()

    def _suit_runs(self) -> None:
        if bool(self._workspace.entries) != self._had_runs:
            self._share_height()

    def _share_height(self) -> None:
        """The curves have most of it until there is a result to read."""
        self._had_runs = bool(self._workspace.entries)
        self._size("middle", [4_200, 5_800] if self._had_runs else [8_000, 2_000])
        self._size("right", [6_000, 4_000] if self._had_runs else [8_000, 2_000])

    def _key(self, name: str) -> str:
        return f"splitters/{name}" + "-results" * (name != "across" and self._had_runs)

    def _size(self, name: str, usual: list[int]) -> None:
        state = settings().value(self._key(name))
        if not (isinstance(state, QByteArray) and self.splitters[name].restoreState(state)):
            self.splitters[name].setSizes(usual)

    def _remember(self, name: str) -> None:
        settings().setValue(self._key(name), self.splitters[name].saveState())


def _splitter(orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=6)
    for widget in widgets:
        splitter.addWidget(widget)
    return splitter
