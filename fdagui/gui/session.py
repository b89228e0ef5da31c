"""All that the user is working on. Panels observe the session, and never each other."""

from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from fdagui.data import Dataset, Goal, Record, Target
from fdagui.data.columns import is_numeric
from fdagui.gui.selection import CurveSelection
from fdagui.plugin import Table
from fdagui.predict.validation.settings import NO_GROUPS, Plan
from fdagui.recipes.building import obstacle
from fdagui.recipes.text import Recipe
from fdagui.report.reproduce import AnyResult
from fdagui.running.pictures import CURVES
from fdagui.storage.project import Run
from fdagui.workspace.annotations import likely_target

_MOST_UNDO_STEPS = 200
_WAVENUMBER_UNITS = ("cm⁻¹", "1/cm", "cm-1", "cm^-1")


class Display(Record):
    """How the curves are shown."""

    picture: str = CURVES
    colour: str | None = None
    """A column; None follows the target, and '' is one colour for all."""
    channel: int | None = None
    stage: str = "both"
    """'raw', 'processed' or 'both'."""
    reverse_x: bool = False
    importance: bool = True


class State(Enum):
    QUEUED = "Waiting"
    RUNNING = "Running…"
    DONE = "Done"
    FAILED = "Failed"


@dataclass(eq=False)
class Entry:
    """One run, from the moment that it is asked for."""

    name: str
    data: Dataset
    target: str
    recipe: str
    state: State = State.QUEUED
    result: AnyResult | None = None
    """For Auto while it runs, the result so far."""
    ranking: Table | None = None
    """Auto's candidates so far."""
    comment: str = ""
    error: tuple[str, str] = "", ""
    """The message, and details to copy."""
    stored: Run | None = None
    """As it was in the project, with the predictions that its model is checked by."""


@dataclass(frozen=True)
class Shown:
    """What the results pane shows: a run, one of Auto's candidates, or several runs compared."""

    entry: Entry | None = None
    candidate: AnyResult | None = None
    compared: tuple[Entry, ...] = ()

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.entry,) if self.entry else self.compared

    @property
    def result(self) -> AnyResult | None:
        finished = self.entry.result if self.entry and self.entry.state is State.DONE else None
        return self.candidate or finished


def has_views(result: AnyResult) -> bool:
    """Whether reading `sections` is now immediate."""
    return "sections" in vars(result)


class Session(QObject):
    opened = Signal()
    """Other work has replaced this. Every other signal comes first."""
    data_changed = Signal()
    plan_changed = Signal()
    recipe_changed = Signal()
    step_added = Signal(int)
    display_changed = Signal()
    runs_changed = Signal()
    shown_changed = Signal()
    views_ready = Signal()
    """The shown result's sections can now be read without waiting."""
    changed = Signal()
    """Follows any of the others."""

    def __init__(self) -> None:
        super().__init__()
        self.selection = CurveSelection()
        self.revision = 0
        """Counts the changes that are worth saving."""
        self._reset(None)
        self.display = Display()
        self._parts = (
            self.data_changed,
            self.plan_changed,
            self.recipe_changed,
            self.display_changed,
            self.runs_changed,
            self.shown_changed,
        )
        for signal in (*self._parts, self.selection.changed):
            signal.connect(self.changed)

    def _reset(self, data: Dataset | None) -> None:
        self._data = data
        self.plan = Plan("")
        self.recipe, self.recipe_fault = Recipe(()), ""
        self.unreadable_recipe = ""  # A project's, kept while a plugin that it needs is missing.
        self.entries: list[Entry] = []
        self.shown = Shown()
        self.notes = ""
        self.path: Path | None = None
        self.undo_steps: list[tuple[str, Dataset]] = []
        self.redo_steps: list[tuple[str, Dataset]] = []
        self.revision += 1
        self.opening = self.saved_revision = self.revision
        self._target: tuple[object, Target | None] = None, None

    def open(self, data: Dataset, **state: Any) -> None:
        """Start afresh on this data. `state` sets attributes, as a project does."""
        self._reset(data)
        self.display = Display(reverse_x=data.curves.axes.x_unit in _WAVENUMBER_UNITS)
        vars(self).update(state)
        self._drop_stale_choices()
        for signal in (*self._parts, self.opened):
            signal.emit()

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
    def recipe_obstacle(self) -> str:
        return self.recipe_fault or obstacle(self.recipe, self.goal)

    @property
    def finished(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state is State.DONE]

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose more than opening the same files gives back."""
        if not self.has_data or self.revision == self.saved_revision:
            return False
        edited = self.data.source is None or self.data.excluded or self.undo_steps
        return bool(self.path or self.finished or self.notes or edited)

    def is_stale(self, entry: Entry) -> bool:
        """Whether the run was made from other data than the present."""
        then, now = entry.data, self.data
        return not (
            then.curves.values is now.curves.values
            and then.excluded == now.excluded
            and then.columns.keys() == now.columns.keys()
            and all(column is now.columns[name] for name, column in then.columns.items())
        )

    def edit(self, what: str, data: Dataset) -> None:
        """Replace the data in a way that can be undone. `what` follows 'Undo' in the menu."""
        if data is not self.data:
            self.undo_steps = [*self.undo_steps[1 - _MOST_UNDO_STEPS :], (what, self.data)]
            self.redo_steps = []
            self._set_data(data)

    def undo(self) -> None:
        self._step(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._step(self.redo_steps, self.undo_steps)

    def set_plan(self, **changes: Any) -> None:
        self.plan = replace(self.plan, **changes)
        self.revision += 1
        self.plan_changed.emit()

    def set_recipe(self, recipe: Recipe, fault: str = "") -> None:
        """`fault` says what is wrong with something typed, which keeps the recipe from running."""
        if (recipe, fault) != (self.recipe, self.recipe_fault):
            self.recipe, self.recipe_fault = recipe, fault
            self.recipe_changed.emit()

    def set_display(self, **changes: Any) -> None:
        self.display = replace(self.display, **changes)
        self.display_changed.emit()

    def set_notes(self, notes: str) -> None:
        self.notes = notes
        self.mark_unsaved()

    def show(self, shown: Shown) -> None:
        self.shown = shown
        self.shown_changed.emit()

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.runs_changed.emit()
        self.show(Shown(entry))

    def update(self, entry: Entry, **changes: Any) -> None:
        vars(entry).update(changes)
        self.revision += entry.state is State.DONE
        self.runs_changed.emit()
        if entry in self.shown.entries:
            self.shown_changed.emit()

    def remove(self, entry: Entry) -> None:
        self.entries.remove(entry)
        self.revision += entry.state is State.DONE
        if entry in self.shown.entries:
            self.show(Shown(self.entries[-1] if self.entries else None))
        self.runs_changed.emit()

    def mark_saved(self, path: Path, revision: int) -> None:
        self.path, self.saved_revision = path, revision
        self.changed.emit()

    def mark_unsaved(self) -> None:
        self.revision += 1
        self.changed.emit()

    def _step(self, source: list[tuple[str, Dataset]], sink: list[tuple[str, Dataset]]) -> None:
        if source:
            what, data = source.pop()
            sink.append((what, self.data))
            self._set_data(data)

    def _set_data(self, data: Dataset) -> None:
        self._data = data
        self.revision += 1
        self._drop_stale_choices()
        self.data_changed.emit()

    def _drop_stale_choices(self) -> None:
        """Let go of every choice that names something which the data no longer have."""
        data, plan = self.data, self.plan
        if plan.target not in data.columns:
            plan = replace(plan, target=likely_target(data), goal=None)
        elif not is_numeric(data.columns[plan.target]):
            plan = replace(plan, goal=None)
        if plan.group not in (None, NO_GROUPS, "id", *data.columns):
            plan = replace(plan, group=None)
        if plan.test and plan.test.partition("=")[0] not in data.columns:
            plan = replace(plan, test=None)
        self.plan = plan
        if self.display.colour and self.display.colour not in data.columns:
            self.display = replace(self.display, colour=None)
        if self.selection.ids != data.ids:
            self.selection.reset(data.ids)
