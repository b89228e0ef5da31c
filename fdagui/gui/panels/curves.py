"""The curves panel: the data or a summary of them, before and after the recipe's first steps."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QToolButton

from fdagui.analysis.explore.plots import (
    CURVES,
    MOST_PANELS,
    PICTURES,
    curve_steps,
    explore,
    overlays,
)
from fdagui.analysis.recipe import Recipe
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.session import Session, has_views
from fdagui.gui.views.canvas import Tool
from fdagui.gui.views.plot import Legend, PlotView
from fdagui.gui.widgets import (
    Choice,
    Elided,
    column,
    discard,
    label,
    row,
    say,
    scrolling,
    styled,
    tool,
)
from fdagui.gui.worker import Latest
from fdagui.plugin import Bundle, Plot, Task
from fdagui.plugin.task import Cancelled, Monitor

_TOOLS = {
    Tool.SELECT: (
        "cursor-default-outline",
        "Select",
        "Click a curve, or drag a line across several. Ctrl adds.",
    ),
    Tool.ZOOM: ("magnify-plus-outline", "Zoom", "Drag a box to zoom in. The wheel zooms too."),
    Tool.PAN: (
        "hand-back-right-outline",
        "Pan",
        "Drag to move the plot. The middle button does too.",
    ),
    Tool.CROP: ("crop", "Crop", "Drag over the part of the curves to keep."),
}
_STAGES = ("Before and after", "both"), ("As read", "raw"), ("Processed", "processed")


class CurvesPanel(QFrame):
    def __init__(self, session: Session, crop_to: Callable[[float, float], None]) -> None:
        super().__init__()
        self._session, self._crop_to = session, crop_to
        self._jobs = Latest(self)
        self._asked: object = None
        self._plots: list[Plot] = []
        self._ids: tuple[str, ...] = ()
        self._drawn: object = None
        self._waiting: list[tuple[int, Plot]] = []
        self.views: list[PlotView] = []
        self.tool = Tool.SELECT
        self.picture = Choice(
            "Picture", lambda name: session.set_display(picture=name), "How to look at the curves"
        )
        self.colour = Choice(
            "Colour by",
            lambda name: session.set_display(colour=name),
            "The column that colours the curves",
        )
        self.channel = Choice(
            "Channel", lambda k: session.set_display(channel=k), "The channels to show"
        )
        self.stage = Choice(
            "Preview",
            lambda stage: session.set_display(stage=stage),
            "The curves before or after the recipe's first steps",
        )
        self.tools = {each: self._tool_button(each) for each in _TOOLS}
        self._exclusive = QButtonGroup(self)
        for each in self.tools.values():
            self._exclusive.addButton(each)
        self._legend, self._caption = Legend(session.selection), Elided(role="muted")
        self.message = label(role="error", wrap=True)
        self._grid = QGridLayout(spacing=4)
        self._grid.setContentsMargins(0, 0, 0, 0)
        choices = row(self.picture, self.colour, self.channel, self.stage, spacing=4)
        for choice, letters in (
            (self.picture, 8),
            (self.colour, 10),
            (self.channel, 7),
            (self.stage, 10),
        ):
            choice.setMinimumContentsLength(letters)
            choice.setMinimumWidth(60)
        buttons = row(
            *self.tools.values(),
            tool(
                "fit-to-screen-outline", "Show all", self.fit, "Show all (or double-click the plot)"
            ),
            tool("tray-arrow-down", "Save this figure", self.save_figure),
            spacing=0,
        )
        layout = column(
            row(choices, None, buttons),
            self._legend,
            self.message,
            area := scrolling(self._grid),
            self._caption,
            spacing=4,
            margin=10,
        )
        layout.setStretchFactor(area, 1)
        styled(self, "panel").setLayout(layout)
        # Several signals often come together, and one drawing serves them all.
        self._soon, self._next = (QTimer(self, singleShot=True, interval=0) for _ in range(2))
        self._soon.timeout.connect(self._refresh)
        self._next.timeout.connect(self._draw_next)
        for signal in (
            session.data_changed,
            session.plan_changed,
            session.recipe_changed,
            session.display_changed,
            session.shown_changed,
            session.views_ready,
        ):
            signal.connect(self._soon.start)
        session.data_changed.connect(self._forget_other_curves)
        self.use_tool(Tool.SELECT)
        say(self.message, "")

    def use_tool(self, chosen: Tool) -> None:
        self.tool = chosen
        self.tools[chosen].setChecked(True)
        for view in self.views:
            view.canvas.use_tool(chosen)

    def fit(self) -> None:
        for view in self.views:
            view.canvas.fit()

    def save_figure(self) -> None:
        """The plot that was last clicked, or else the first."""
        for view in sorted(self.views, key=lambda view: not view.canvas.hasFocus())[:1]:
            view.save()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _tool_button(self, chosen: Tool) -> QToolButton:
        symbol, name, help = _TOOLS[chosen]
        made = tool(symbol, name, lambda: self.use_tool(chosen), f"{name}\n{help}")
        made.setCheckable(True)
        return made

    def _forget_other_curves(self) -> None:
        """Until the new plots are ready, old ones must not select rows that mean other curves."""
        if self._ids != self._session.data.ids:
            self._ids = self._session.data.ids
            self._jobs.drop()
            self._asked = None
            self._show([], "")

    def _refresh(self) -> None:
        session = self._session
        data, display, target = session.data, session.display, session.target
        steps = Recipe(curve_steps(session.recipe))
        self._offer_choices(bool(steps.steps))
        stages = {"raw": [None], "processed": [steps], "both": [None, steps]}[
            display.stage if steps.steps else "raw"
        ]
        asked = data, target, display.picture, display.colour, display.channel, stages
        if asked == self._asked:
            self._draw()
            return
        self._asked = asked

        def work(monitor: Monitor) -> tuple[list[Plot], str]:
            colour = (
                target
                if display.colour is None
                else data.target(display.colour)
                if display.colour
                else None
            )
            drawn, fault = [], ""
            for after in stages:
                try:
                    drawn.append(
                        explore(
                            data,
                            display.picture,
                            colour,
                            channel=display.channel,
                            after=after,
                            target=target,
                            task=Task(monitor=monitor),
                        )
                    )
                except Cancelled:
                    raise
                except Exception as error:
                    fault = "No preview: " * bool(drawn) + explained(error)[0]
            return [plot for plots in zip(*drawn, strict=False) for plot in plots], fault

        self._jobs.start(work, lambda answer: self._show(*answer))

    def _offer_choices(self, previews: bool) -> None:
        data, display = self._session.data, self._session.display
        self.picture.offer([(name, name) for name in PICTURES], display.picture)
        columns = [(f"Colour: {name}", name) for name in data.columns]
        self.colour.offer([("Colour: target", None), *columns, ("One colour", "")], display.colour)
        names = data.curves.axes.channels
        every = "All channels" if len(names) <= MOST_PANELS else f"First {MOST_PANELS} channels"
        self.channel.offer(
            [(every, None), *((name, k) for k, name in enumerate(names))], display.channel
        )
        self.channel.setVisible(len(names) > 1)
        self.stage.offer(_STAGES, display.stage)
        self.stage.setVisible(previews)
        self.tools[Tool.CROP].setEnabled(display.picture != "FPCA scores")
        if not self.tools[self.tool].isEnabled():
            self.use_tool(Tool.SELECT)

    def _show(self, plots: list[Plot], fault: str) -> None:
        self._plots, self._drawn = plots, None
        say(self.message, fault)
        self._draw()

    def _draw(self) -> None:
        session = self._session
        display, entry, result = session.display, session.shown.entry, session.shown.result
        marked = (
            display.importance
            and display.picture == CURVES
            and entry
            and not session.is_stale(entry)
        )
        result = result if marked and result and has_views(result) else None
        if self._drawn == (result, display.reverse_x):
            return
        self._drawn = result, display.reverse_x
        extra, plots = overlays(result.sections) if result else {}, []
        for plot in self._plots:
            layers = plot.layers
            if isinstance(layers[0], Bundle) and plot.title.partition(":")[0] == CURVES:
                layers += extra.get(layers[0].channel, ())
            reverse = display.reverse_x and plot.x_label == session.data.curves.axes.x_label
            plots.append(replace(plot, layers=layers, reverse_x=reverse))
        self._legend.explain(plots)
        say(self._caption, plots[-1].caption if plots else "")
        while len(self.views) > len(plots):
            self.views[-1].canvas.stop()
            discard(self.views.pop())
        self._waiting = list(enumerate(plots))
        self._next.start()

    def _draw_next(self) -> None:
        """One plot at a time, so that many channels do not hold the window up."""
        if not self._waiting:
            return
        position, plot = self._waiting.pop(0)
        if position == len(self.views):
            self.views.append(self._new_view())
        view = self.views[position]
        before = view.canvas.plot
        view.draw(plot)
        view.title.setVisible(len(self._plots) > 1 or self._session.display.picture == "Boxplot")
        if not _same_frame(before, plot):
            view.canvas.fit()
        self._arrange()
        self._next.start()

    def _new_view(self) -> PlotView:
        view = PlotView(self._session.selection, bare=True)
        view.canvas.wheel_zooms = True
        view.canvas.use_tool(self.tool)
        view.canvas.cropped.connect(self._crop)
        view.canvas.moved.connect(lambda: self._follow(view))
        return view

    def _follow(self, leader: PlotView) -> None:
        """Panels along the same x zoom and pan together."""
        box = leader.canvas.box
        for canvas in (view.canvas for view in self.views if view is not leader):
            if all(box.autoRangeEnabled()):
                canvas.fit()
            elif canvas.plot.x_label == leader.canvas.plot.x_label:
                canvas.box.setXRange(*box.viewRange()[0], padding=0)

    def _arrange(self) -> None:
        count = max(len(self._plots), 1)
        paired = self.stage.isVisible() and self._session.display.stage == "both"
        most = max(1, self.width() // 240)
        columns = ceil(count / ceil(count / most))
        columns = max(2, columns // 2 * 2) if paired and count > 1 else columns
        for position in range(max(self._grid.columnCount(), columns)):
            self._grid.setColumnStretch(position, int(position < columns))
        for position, view in enumerate(self.views):
            self._grid.removeWidget(view)
            self._grid.addWidget(view, *divmod(position, columns))
            view.canvas.setMinimumHeight(120 if count > columns else 60)

    def _crop(self, low: float, high: float) -> None:
        self.use_tool(Tool.SELECT)
        self._crop_to(low, high)


def _same_frame(before: Plot, after: Plot) -> bool:
    """Whether a zoom that suited one plot still suits the other."""
    first, second = (next(iter(plot.layers), None) for plot in (before, after))
    return (
        isinstance(first, Bundle)
        and isinstance(second, Bundle)
        and first.channel == second.channel
        and np.may_share_memory(first.curves.values, second.curves.values)
    )
