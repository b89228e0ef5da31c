"""All that the user is working on. Panels observe the workspace, and never each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fdagui.data import Dataset, Goal, Target, edits
from fdagui.data.columns import Column, is_numeric
from fdagui.figures.appearance import restyled, same_axes, with_appearance
from fdagui.figures.style import FigureStyle
from fdagui.plugin import Result
from fdagui.plugin.result import Request
from fdagui.predict.design.measure import NO_GROUPS
from fdagui.predict.validation.settings import Plan
from fdagui.workspace.annotations import likely_target
from fdagui.workspace.events import Event
from fdagui.workspace.history import History
from fdagui.workspace.inquiry import Inquiry
from fdagui.workspace.runs import RunEntry, RunState, ShownRuns
from fdagui.workspace.selection import CurveSelection


@dataclass(frozen=True)
class Display:
    """How the curves are shown."""

    picture: str = ""
    """A Picture's id. With none that is installed, the first is shown."""
    colour: str | None = None
    """A column; None follows the target, and '' is one colour for all."""
    channel: int | None = None
    stage: str = "both"
    """'raw', 'processed' or 'both'."""
    importance: bool = True
    """Whether the shown result's strip goes beneath the curves."""


class Workspace:
    def __init__(self) -> None:
        self.opened: Event[[]] = Event()
        """Other work has replaced this. Every other event comes first."""
        self.data_changed: Event[[]] = Event()
        self.plan_changed: Event[[]] = Event()
        self.display_changed: Event[[]] = Event()
        self.runs_changed: Event[[]] = Event()
        self.shown_changed: Event[[]] = Event()
        self.views_ready: Event[[]] = Event()
        """The shown result's sections can now be read without waiting."""
        self.answered: Event[[Request]] = Event()
        """The user has settled something about the design, so this should be asked again."""
        self.changed: Event[[]] = Event()
        """Comes with any of the others."""
        self.selection, self.inquiry = CurveSelection(), Inquiry(self)
        self.revision = 0
        """Counts the changes that are worth saving."""
        self._reset(None)
        self._parts = (
            self.data_changed,
            self.plan_changed,
            self.inquiry.question_changed,
            self.inquiry.recipe_changed,
            self.display_changed,
            self.runs_changed,
            self.shown_changed,
        )
        for event in (*self._parts, self.selection.changed):
            event.connect(self.changed.emit)

    def _reset(self, data: Dataset | None) -> None:
        self._data = data
        self.plan = Plan("")
        self.display = Display()
        self.entries: list[RunEntry] = []
        self.shown = ShownRuns()
        self.notes = ""
        self.figure_style = FigureStyle()
        self.path: Path | None = None
        self.history = History()
        self.revision += 1
        self.opened_revision = self.saved_revision = self.revision
        self._target: tuple[object, Target | None] = None, None

    def open(
        self,
        data: Dataset,
        *,
        plan: Plan | None = None,
        inquiry: dict[str, Any] | None = None,
        display: Display | None = None,
        entries: Sequence[RunEntry] = (),
        shown: ShownRuns | None = None,
        notes: str = "",
        figure_style: FigureStyle | None = None,
        path: Path | None = None,
    ) -> None:
        """Start afresh on this data. A project gives the rest too."""
        self._reset(data)
        self.plan = plan or self.plan
        self.inquiry.restore(inquiry or {})
        self.display = display or self.display
        self.entries, self.shown = list(entries), shown or self.shown
        self.notes, self.path = notes, path
        self.figure_style = figure_style or FigureStyle()
        self._drop_stale_choices()
        self.inquiry.rank_questions()
        for event in (*self._parts, self.opened):
            event.emit()

    @property
    def has_data(self) -> bool:
        return self._data is not None

    @property
    def data(self) -> Dataset:
        assert self._data is not None
        return self._data

    @property
    def target(self) -> Target | None:
        key = self._data, self.plan.target, self.plan.goal
        if self._target[0] != key:
            known = self.data.target(self.plan.target, self.plan.goal) if self.plan.target else None
            self._target = key, known
        return self._target[1]

    @property
    def goal(self) -> Goal | None:
        return self.target.goal if self.target else None

    @property
    def finished(self) -> list[RunEntry]:
        return [entry for entry in self.entries if entry.state is RunState.DONE]

    @property
    def new_columns(self) -> dict[str, Column]:
        """Those of the shown result that fit the data and are not yet among its columns."""
        result = self.shown.result
        if result is None or not result.columns or result.data.ids != self.data.ids:
            return {}
        return {
            name: column
            for name, column in result.columns.items()
            if not any(column is each for each in self.data.columns.values())
        }

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose more than opening the same files gives back."""
        if not self.has_data or self.revision == self.saved_revision:
            return False
        edited = self.data.source is None or self.data.excluded or self.history.done
        return bool(self.path or self.finished or self.notes or edited)

    def is_stale(self, entry: RunEntry) -> bool:
        """Whether the run was made from other data than the present. A new column changes none."""
        then, now = entry.data, self.data
        return not (
            then.curves.values is now.curves.values
            and (then.excluded, then.answers) == (now.excluded, now.answers)
            and all(column is now.columns.get(name) for name, column in then.columns.items())
        )

    def edit(self, what: str, data: Dataset) -> None:
        """Replace the data in a way that can be undone. `what` follows 'Undo' in the menu."""
        if data is not self.data:
            self.history.record(what, self.data)
            self._set_data(data)

    def answer(self, result: Result, yes: bool) -> None:
        """Remember the answer to a result's question."""
        question, request = result.question, result.request
        assert question
        if yes and question.test:
            self.set_plan(test=question.test)
            request = replace(request, settings={**request.settings, "test": question.test})
        else:
            self.edit("answer", self.data.answering({question.key: yes}))
        self.answered.emit(request)

    def add_new_columns(self) -> None:
        """The curves are then coloured by the first."""
        if columns := self.new_columns:
            self.edit("add columns", edits.add_columns(self.data, columns, self.shown.name))
            self.set_display(colour=list(self.data.columns)[-len(columns)])

    def undo(self) -> None:
        self._set_data(self.history.undo(self.data))

    def redo(self) -> None:
        self._set_data(self.history.redo(self.data))

    def set_plan(self, **changes: Any) -> None:
        self.plan = replace(self.plan, **changes)
        self.revision += 1
        self.plan_changed.emit()

    def set_display(self, **changes: Any) -> None:
        self.display = replace(self.display, **changes)
        self.display_changed.emit()

    def set_figure_style(self, style: FigureStyle) -> None:
        if style != self.figure_style:
            self.figure_style = style
            self.mark_unsaved()

    def set_notes(self, notes: str) -> None:
        self.notes = notes
        self.mark_unsaved()

    def show(self, shown: ShownRuns) -> None:
        self.shown = shown
        self.shown_changed.emit()

    def add(self, entry: RunEntry) -> None:
        self.entries.append(entry)
        self.runs_changed.emit()
        self.show(ShownRuns(entry))

    def rename(self, entry: RunEntry, name: str, comment: str) -> None:
        entry.name, entry.comment = name, comment
        self.run_changed(entry)

    def run_changed(self, entry: RunEntry) -> None:
        if entry not in self.entries:
            return
        self.revision += entry.state is RunState.DONE
        self.runs_changed.emit()
        if entry in self.shown.entries:
            self.shown_changed.emit()

    def remove(self, entry: RunEntry) -> None:
        self.entries.remove(entry)
        self.revision += entry.state is RunState.DONE
        if entry in self.shown.entries:
            self.show(ShownRuns(self.entries[-1] if self.entries else None))
        self.runs_changed.emit()

    def mark_saved(self, path: Path, revision: int) -> None:
        self.path, self.saved_revision = path, revision
        self.changed.emit()

    def mark_unsaved(self) -> None:
        self.revision += 1
        self.changed.emit()

    def _set_data(self, data: Dataset) -> None:
        if data is self._data:
            return
        before, self._data = self.data, data
        self.revision += 1
        self._drop_stale_choices()
        if before.columns.keys() != data.columns.keys():
            self.inquiry.rank_questions()
        same_numbers = before.curves.values is data.curves.values
        if same_numbers and not (same_axes(before, data) and before.colours == data.colours):
            self._restyle_runs(before)
        self.data_changed.emit()

    def _restyle_runs(self, before: Dataset) -> None:
        """Those whose axes meant the same as the data's follow the data's new appearance."""
        for entry in self.entries:
            if same_axes(entry.data, before):
                old, entry.data = entry.data, with_appearance(entry.data, self.data)
                if entry.result and entry.result.data is old:
                    entry.result = restyled(entry.result, entry.data)

    def _drop_stale_choices(self) -> None:
        """Let go of every choice that names something which the data no longer have."""
        data, plan = self.data, self.plan
        if plan.target not in data.columns:
            plan = replace(plan, target=likely_target(data), goal=None)
        elif not is_numeric(data.columns[plan.target]):
            plan = replace(plan, goal=None)
        if plan.group not in (None, NO_GROUPS, "id", *data.columns):
            plan = replace(plan, group=None)
        if plan.test and "=" in plan.test and plan.test.partition("=")[0] not in data.columns:
            plan = replace(plan, test=None)
        self.plan = plan
        if self.display.colour and self.display.colour not in data.columns:
            self.display = replace(self.display, colour=None)
        if self.selection.ids != data.ids:
            self.selection.reset(data.ids)
