"""The curves panel: the data or a summary of them, before and after the recipe's first steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QFrame, QToolButton

from fdagui.data import Dataset, Target
from fdagui.gui.commands.actions import Actions
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.macos import native_help
from fdagui.gui.views.canvas import Tool
from fdagui.gui.views.grid import PlotGrid
from fdagui.gui.widgets import Choice, column, label, placeholder, row, say, styled, tool
from fdagui.gui.worker import Latest
from fdagui.plugin import Image, Picture, Plot, Result, Strip
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Cancelled, Monitor
from fdagui.recipes.applying import curve_steps
from fdagui.recipes.text import Recipe
from fdagui.running.pictures import MOST_PANELS, draw
from fdagui.workspace.workspace import Display, Workspace

_TOOLS = {
    Tool.SELECT: ("cursor-default-outline", "Click a curve, or drag across several. Ctrl adds."),
    Tool.ZOOM: ("magnify-plus-outline", "Drag a box to zoom in. The wheel zooms too."),
    Tool.PAN: ("hand-back-right-outline", "Drag to move the plot. The middle button does too."),
}
_STAGES = ("Before and after", "both"), ("As read", "raw"), ("Processed", "processed")
_PATIENCE_MILLISECONDS = 120


class RangeTool(NamedTuple):
    """Something to do with a stretch of x that the user drags over."""

    name: str
    symbol: str
    help: str
    use: Callable[[float, float], object]


class _Request(NamedTuple):
    """All that the plots depend on."""

    data: Dataset
    target: Target | None
    picture: type[Picture]
    colour: str | None
    channel: int | None
    stages: tuple[str, ...]
    """The steps before each, as recipe text."""

    def plots(self, monitor: Monitor) -> tuple[list[Plot], str]:
        """Each stage's plots in turn, and why any are missing."""
        colour = self.target if self.colour is None else self.colour or None
        after = partial(draw, self.picture(), self.data, colour=colour, channel=self.channel)
        drawn, fault = list[list[Plot]](), ""
        for steps in self.stages:
            try:
                drawn.append(after(steps=steps, target=self.target, monitor=monitor))
            except Cancelled:
                raise
            except Exception as error:
                fault = "No preview: " * bool(drawn) + explained(error)[0]
        return [plot for plots in zip(*drawn, strict=False) for plot in plots], fault

    def channel_of(self, position: int, plots: int) -> int:
        """Each channel has as many plots as the others."""
        shown = min(self.data.curves.channels, MOST_PANELS)
        return position * shown // plots if self.channel is None else self.channel


class CurvesPanel(QFrame):
    def __init__(
        self, workspace: Workspace, actions: Actions, range_tools: Sequence[RangeTool]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._jobs = Latest(self)
        self._asked: _Request | None = None
        self._plots: list[Plot] = []
        self._drawn: tuple[Result | None, ...] = ()
        self.picture = self._choice("picture", "Picture", "How to look at the curves", 8)
        self.colour = self._choice("colour", "Colour by", "The column that gives the colours", 10)
        self.channel = self._choice("channel", "Channel", "The channels to show", 7)
        self.stage = self._choice("stage", "Preview", "Before or after the recipe's steps", 10)
        self.grid = PlotGrid(workspace.selection)
        self._exclusive = QButtonGroup(self)
        self._range_tools = {each.name: each for each in range_tools}
        self._tool = ""
        self.tools: dict[str, QToolButton] = {}
        for each, (symbol, help) in _TOOLS.items():
            self._add_tool(each.value.capitalize(), symbol, help, each)
        for name, symbol, help, _ in range_tools:
            self._add_tool(name, symbol, help, Tool.RANGE)
        self.message, self.drawing = label(role="error", wrap=True), placeholder("Drawing…")
        fit = actions.tool("fit", "fit-to-screen-outline")
        save = tool("tray-arrow-down", "Save this figure", self.grid.save_figure)
        self.enlarge = actions.tool("enlarge_curves", "arrow-expand-vertical")
        choices = row(self.picture, self.colour, self.channel, self.stage, spacing=4)
        heading = row(choices, None, row(*self.tools.values(), fit, save, self.enlarge, spacing=0))
        layout = column(heading, self.message, self.drawing, self.grid, spacing=2)
        layout.setContentsMargins(10, 6, 10, 2)
        for stretching in (self.drawing, self.grid):
            layout.setStretchFactor(stretching, 1)
        styled(self, "panel").setLayout(layout)
        say(self.message, "")
        self.drawing.hide()
        self._select = self.tools[Tool.SELECT.value.capitalize()]
        self._select.click()
        self.grid.range_dragged.connect(self._use_range)
        # An old picture must not stand for long under a new name, nor a quick one flicker.
        self._overdue = QTimer(self, singleShot=True, interval=_PATIENCE_MILLISECONDS)
        self._overdue.timeout.connect(partial(self._set_waiting, True))
        # Several changes often come together, and one drawing serves them all.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh)
        workspace.changed.connect(self._soon.start)
        workspace.views_ready.connect(self._soon.start)
        workspace.data_changed.connect(self._forget_other_curves)

    def _choice(self, field: str, name: str, help: str, letters: int) -> Choice:
        choice = Choice(name, lambda value: self._workspace.set_display(**{field: value}), help)
        choice.setMinimumContentsLength(letters)
        choice.setMinimumWidth(60)
        return choice

    def _add_tool(self, name: str, symbol: str, help: str, dragging: Tool) -> None:
        def take() -> None:
            self._tool = name
            self.grid.use_tool(dragging)

        self.tools[name] = tool(symbol, name, take, native_help(f"{name}\n{help}"))
        self.tools[name].setCheckable(True)
        self._exclusive.addButton(self.tools[name])

    def _use_range(self, low: float, high: float) -> None:
        chosen = self._range_tools[self._tool]
        self._select.click()
        chosen.use(low, high)

    def _set_waiting(self, waiting: bool) -> None:
        self._overdue.stop()
        self.grid.setVisible(not waiting)
        self.drawing.setVisible(waiting)

    def _forget_other_curves(self) -> None:
        """Until the new plots are ready, old ones must not select rows that mean other curves."""
        before, now = self._asked, self._workspace.data
        if before and (before.data.ids != now.ids or before.data.name != now.name):
            self._jobs.drop()
            self._asked = None
            self._show(([], ""))

    def _refresh(self) -> None:
        workspace, display = self._workspace, self._workspace.display
        if not workspace.has_data:
            return
        pictures = registry().of_kind(Picture)
        if not pictures:
            self._asked = None
            self._show(([], "No plugin that draws the curves is turned on."))
            return
        picture = pictures.get(display.picture) or next(iter(pictures.values()))
        steps = str(Recipe(curve_steps(workspace.inquiry.recipe)))
        stages = {"raw": ("",), "processed": (steps,), "both": ("", steps)}
        shown = stages[display.stage if steps else "raw"]
        asked = _Request(
            workspace.data, workspace.target, picture, display.colour, display.channel, shown
        )
        if asked == self._asked and self.stage.isHidden() != bool(steps):
            self._draw()
            return
        if self._asked and asked[2:] != self._asked[2:]:
            self._overdue.start()
        self._asked = asked
        self.picture.offer([(each.name(), id) for id, each in pictures.items()], picture.id)
        self._offer_choices(workspace.data, display, picture)
        self.stage.setVisible(bool(steps))
        self._jobs.start(asked.plots, self._show)

    def _offer_choices(self, data: Dataset, display: Display, picture: type[Picture]) -> None:
        # The target's entry follows the target.
        target = self._workspace.plan.target
        columns = [(f"Colour: {name}", None if name == target else name) for name in data.columns]
        chosen = None if display.colour == target else display.colour
        self.colour.offer([*columns, ("One colour", "")], chosen)
        self.colour.setVisible(bool(columns))
        names = [(name, k) for k, name in enumerate(data.curves.axes.channels)]
        every = "All channels" if len(names) <= MOST_PANELS else f"First {MOST_PANELS} channels"
        self.channel.offer([(every, None), *names], display.channel)
        self.channel.setVisible(len(names) > 1)
        self.stage.offer(_STAGES, display.stage)
        for name in self._range_tools:
            self.tools[name].setEnabled(picture.along_x)
        if not self.tools[self._tool].isEnabled():
            self._select.click()

    def _show(self, answer: tuple[list[Plot], str]) -> None:
        self._plots, self._drawn = answer[0], ()
        say(self.message, answer[1])
        self._draw()
        self._set_waiting(False)

    def _draw(self) -> None:
        """With the shown result's strips, if it was made from these data."""
        workspace, asked = self._workspace, self._asked
        entry, result = workspace.shown.entry, workspace.shown.result
        fresh = entry and result and result.is_complete and not workspace.is_stale(entry)
        result = result if fresh and workspace.display.importance else None
        if self._drawn == (result,):
            return
        self._drawn = (result,)
        strips, plots = _strips(result) if result else {}, []
        for position, plot in enumerate(self._plots):
            channel = asked.channel_of(position, len(self._plots)) if asked else 0
            strip = strips.get((plot.x_label, channel))
            takes_it = strip and not any(isinstance(layer, Image) for layer in plot.layers)
            plots.append(replace(plot, strip=strip) if takes_it else plot)
        self.grid.draw(
            plots, asked.data if asked else None, paired=bool(asked and len(asked.stages) > 1)
        )


def _strips(result: Result) -> dict[tuple[str, int], Strip]:
    """The first for each horizontal axis and channel."""
    plots = [view for each in result.sections for view in each.views if isinstance(view, Plot)]
    return {(p.x_label, p.strip.channel): p.strip for p in reversed(plots) if p.strip}
