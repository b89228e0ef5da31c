"""The curves panel: the data or a summary of them, before and after the recipe's first steps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QFrame, QToolButton

from fdagui.data import Dataset, Target
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.views.canvas import Tool
from fdagui.gui.views.grid import PlotGrid
from fdagui.gui.widgets import Choice, column, label, row, say, styled, tool
from fdagui.gui.worker import Latest
from fdagui.plugin import Bundle, Plot, Task
from fdagui.plugin.task import Cancelled, Monitor
from fdagui.recipes.text import Recipe
from fdagui.running.pictures import (
    CURVES,
    MOST_PANELS,
    PICTURES,
    curve_steps,
    explore,
    overlays,
)
from fdagui.workspace.runs import has_views
from fdagui.workspace.workspace import Display, Workspace

_TOOLS = {
    Tool.SELECT: ("cursor-default-outline", "Click a curve, or drag across several. Ctrl adds."),
    Tool.ZOOM: ("magnify-plus-outline", "Drag a box to zoom in. The wheel zooms too."),
    Tool.PAN: ("hand-back-right-outline", "Drag to move the plot. The middle button does too."),
    Tool.CROP: ("crop", "Drag over the part of the curves to keep."),
}
_STAGES = ("Before and after", "both"), ("As read", "raw"), ("Processed", "processed")


class _Request(NamedTuple):
    """All that the plots depend on."""

    data: Dataset
    target: Target | None
    picture: str
    colour: str | None
    channel: int | None
    stages: tuple[Recipe | None, ...]

    def plots(self, monitor: Monitor) -> tuple[list[Plot], str]:
        """Each stage's plots in turn, and why any are missing."""
        colour = self.data.target(self.colour) if self.colour else None
        colour = self.target if self.colour is None else colour
        draw = partial(explore, self.data, self.picture, colour, channel=self.channel)
        drawn, fault = list[list[Plot]](), ""
        for after in self.stages:
            try:
                drawn.append(draw(after=after, target=self.target, task=Task(monitor=monitor)))
            except Cancelled:
                raise
            except Exception as error:
                fault = "No preview: " * bool(drawn) + explained(error)[0]
        return [plot for plots in zip(*drawn, strict=False) for plot in plots], fault


class CurvesPanel(QFrame):
    def __init__(self, workspace: Workspace, crop_to: Callable[[float, float], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self._jobs = Latest(self)
        self._asked: _Request | None = None
        self._plots: list[Plot] = []
        self._drawn: object = None
        self.picture = self._choice("picture", "Picture", "How to look at the curves", 8)
        self.colour = self._choice("colour", "Colour by", "The column that gives the colours", 10)
        self.channel = self._choice("channel", "Channel", "The channels to show", 7)
        self.stage = self._choice("stage", "Preview", "Before or after the recipe's steps", 10)
        self.grid = PlotGrid(workspace.selection)
        self._exclusive = QButtonGroup(self)
        self.tools = {each: self._tool_button(each) for each in _TOOLS}
        self.message = label(role="error", wrap=True)
        fit = tool("fit-to-screen-outline", "Show all", self.grid.fit, "Show all (double-click)")
        save = tool("tray-arrow-down", "Save this figure", self.grid.save_figure)
        choices = row(self.picture, self.colour, self.channel, self.stage, spacing=4)
        heading = row(choices, None, row(*self.tools.values(), fit, save, spacing=0))
        layout = column(heading, self.message, self.grid, spacing=4, margin=10)
        layout.setContentsMargins(10, 8, 10, 4)
        layout.setStretchFactor(self.grid, 1)
        styled(self, "panel").setLayout(layout)
        say(self.message, "")
        self.tools[Tool.SELECT].click()
        self.grid.cropped.connect(crop_to)
        self.grid.cropped.connect(self.tools[Tool.SELECT].click)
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

    def _tool_button(self, chosen: Tool) -> QToolButton:
        (symbol, help), name = _TOOLS[chosen], chosen.value.capitalize()
        made = tool(symbol, name, lambda: self.grid.use_tool(chosen), f"{name}\n{help}")
        made.setCheckable(True)
        self._exclusive.addButton(made)
        return made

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
        steps = Recipe(curve_steps(workspace.recipe))
        stages = {"raw": (None,), "processed": (steps,), "both": (None, steps)}
        shown = stages[display.stage if steps.steps else "raw"]
        asked = _Request(
            workspace.data,
            workspace.target,
            display.picture,
            display.colour,
            display.channel,
            shown,
        )
        if asked == self._asked and self.stage.isHidden() != bool(steps.steps):
            self._draw()
            return
        self._asked = asked
        self._offer_choices(workspace.data, display)
        self.stage.setVisible(bool(steps.steps))
        self._jobs.start(asked.plots, self._show)

    def _offer_choices(self, data: Dataset, display: Display) -> None:
        self.picture.offer([(name, name) for name in PICTURES], display.picture)
        columns = [(f"Colour: {name}", name) for name in data.columns]
        self.colour.offer([("Colour: target", None), *columns, ("One colour", "")], display.colour)
        self.colour.setVisible(bool(columns))
        names = [(name, k) for k, name in enumerate(data.curves.axes.channels)]
        every = "All channels" if len(names) <= MOST_PANELS else f"First {MOST_PANELS} channels"
        self.channel.offer([(every, None), *names], display.channel)
        self.channel.setVisible(len(names) > 1)
        self.stage.offer(_STAGES, display.stage)
        self.tools[Tool.CROP].setEnabled(display.picture != "FPCA scores")
        if not self.tools[self.grid.tool].isEnabled():
            self.tools[Tool.SELECT].click()

    def _show(self, answer: tuple[list[Plot], str]) -> None:
        self._plots, self._drawn = answer[0], None
        say(self.message, answer[1])
        self._draw()

    def _draw(self) -> None:
        """With what matters to the shown result, if that was made from these data."""
        workspace, display = self._workspace, self._workspace.display
        entry, result = workspace.shown.entry, workspace.shown.result
        fresh = entry and result and has_views(result) and not workspace.is_stale(entry)
        result = result if fresh and display.importance and display.picture == CURVES else None
        if self._drawn == (result, display.reverse_x):
            return
        self._drawn = result, display.reverse_x
        extra, plots = overlays(result.sections) if result else {}, []
        for plot in self._plots:
            layers = plot.layers
            if isinstance(layers[0], Bundle) and plot.title.partition(":")[0] == CURVES:
                layers += extra.get(layers[0].channel, ())
            reverse = display.reverse_x and plot.x_label == workspace.data.curves.axes.x_label
            plots.append(replace(plot, layers=layers, reverse_x=reverse))
        self.grid.draw(plots, paired=bool(self._asked and len(self._asked.stages) > 1))
