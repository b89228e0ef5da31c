"""The panels in their splitters, whose sizes are remembered."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from fdagui.gui.commands.actions import Actions
from fdagui.gui.commands.groups import CommandGroups
from fdagui.gui.panels.analysis import AnalysisPanel
from fdagui.gui.panels.curves import CurvesPanel, RangeTool
from fdagui.gui.panels.data import DataPanel
from fdagui.gui.panels.results import ResultsPanel
from fdagui.gui.panels.runs import RunsPanel
from fdagui.gui.settings import settings
from fdagui.gui.widgets import column
from fdagui.workspace.workspace import Workspace

_SIDE_SHARE = 0.17
_NARROWEST_SIDE = 256
_EMPTY_PANE, _LOWEST_CURVES, _LOWEST_RUNS = 100, 255, 150
_QUESTION_HEIGHT, _PAGE_HEIGHT = 510, 305
"""What a question's form and a tab of results need."""


class Panels(QWidget):
    def __init__(self, workspace: Workspace, actions: Actions, commands: CommandGroups) -> None:
        super().__init__()
        self._workspace = workspace
        crop = "Drag over the part of the curves to keep."
        band = "Drag over a band, to make its area, height or position a column."
        range_tools = [
            RangeTool("Crop", "crop", crop, commands.editing.crop_to),
            RangeTool("Measure", "ruler", band, commands.deriving.measure_band),
        ]
        self.data = DataPanel(workspace, actions)
        self.curves = CurvesPanel(workspace, actions, range_tools)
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
        self._reading_results = False
        self._last_shown = workspace.shown
        workspace.runs_changed.connect(self._suit_runs)
        workspace.shown_changed.connect(self._follow_shown)
        workspace.views_ready.connect(self._share_height)
        workspace.opened.connect(self.setFocus)
        self.results.tabs.tabBarClicked.connect(lambda: self._give_room(True))
        for choice in (self.curves.picture, self.curves.channel, self.curves.stage):
            choice.activated.connect(lambda: self._give_room(False))
        workspace.inquiry.step_added.connect(lambda _: self._give_room(False))

    def showEvent(self, event: object) -> None:
        if not self._laid_out:
            self._laid_out = True
            self._lay_out()

    def resizeEvent(self, event: object) -> None:
        if self._laid_out:
            self._share_width()
            self._share_height()

    def reset_layout(self) -> None:
        settings().remove("splitters")
        self._lay_out()

    def enlarge_results(self) -> None:
        self._toggle(self.results, self.curves)

    def enlarge_curves(self) -> None:
        self._toggle(self.curves, self.results)

    def _toggle(self, enlarged: QWidget, other: QWidget) -> None:
        other.setVisible(other.isHidden())
        enlarged.show()

    def _lay_out(self) -> None:
        self.curves.show()
        self.results.show()
        self._share_width()
        self._share_height()

    def _share_width(self) -> None:
        width = self.window().width()
        side = max(_NARROWEST_SIDE, round(width * _SIDE_SHARE))
        self._size("across", [side, width - 2 * side - 28, side])

    def _suit_runs(self) -> None:
        if bool(self._workspace.entries) != self._had_runs:
            self._share_height()

    def _follow_shown(self) -> None:
        if self._workspace.shown != self._last_shown:
            self._last_shown = self._workspace.shown
            self.results.show()
            self._reading_results = True
            self._share_height()

    def _give_room(self, to_results: bool) -> None:
        """To what the user has just turned to."""
        if to_results != self._reading_results:
            self._reading_results = to_results
            self._share_height()

    def _share_height(self) -> None:
        self._had_runs = bool(self._workspace.entries)
        height = self.splitters["middle"].height()
        curves, runs = height - _EMPTY_PANE, _EMPTY_PANE
        if self._had_runs:
            curves, runs = round(0.6 * height), max(_LOWEST_RUNS, height - _QUESTION_HEIGHT)
        if self._had_runs and self._reading_results:
            # A long verdict or many cautions take from the curves, not from the result's plots.
            left = height - self.results.height_above_tabs() - _PAGE_HEIGHT
            curves = max(_LOWEST_CURVES, min(round(0.44 * height), left))
        self._size("middle", [curves, height - curves])
        self._size("right", [height - runs, runs])

    def _key(self, name: str) -> str:
        """The user's own sizes are kept for each state."""
        state = "-results" * self._had_runs + "-read" * (self._reading_results and name == "middle")
        return f"splitters/{name}" + state * (name != "across")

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
