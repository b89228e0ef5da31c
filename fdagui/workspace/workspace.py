"""All that the user is working on. Panels observe the workspace, and never each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fdagui.data import Dataset, Goal, Target
from fdagui.data.columns import is_numeric
from fdagui.predict.validation.settings import NO_GROUPS, Plan
from fdagui.recipes.building import obstacle, recipe_of
from fdagui.recipes.text import Recipe
from fdagui.running.pictures import CURVES
from fdagui.workspace.annotations import likely_target
from fdagui.workspace.events import Event
from fdagui.workspace.history import History
from fdagui.workspace.runs import RunEntry, RunState, ShownRuns
from fdagui.workspace.selection import CurveSelection

_WAVENUMBER_UNITS = ("cm⁻¹", "1/cm", "cm-1", "cm^-1")


@dataclass(frozen=True)
class Display:
    """How the curves are shown."""

    picture: str = CURVES
    colour: str | None = None
    """A column; None follows the target, and '' is one colour for all."""
    channel: int | None = None
    stage: str = "both"
    """'raw', 'processed' or 'both'."""
    reverse_x: bool = False
    importance: bool = True


class Workspace:
    def __init__(self) -> None:
        self.opened: Event[[]] = Event()
        """Other work has replaced this. Every other event comes first."""
        self.data_changed: Event[[]] = Event()
        self.plan_changed: Event[[]] = Event()
        self.recipe_changed: Event[[]] = Event()
        self.step_added: Event[[int]] = Event()
        self.display_changed: Event[[]] = Event()
        self.runs_changed: Event[[]] = Event()
        self.shown_changed: Event[[]] = Event()
        self.views_ready: Event[[]] = Event()
        """The shown result's sections can now be read without waiting."""
        self.changed: Event[[]] = Event()
        """Comes with any of the others."""
        self.selection = CurveSelection()
        self.revision = 0
        """Counts the changes that are worth saving."""
        self._reset(None)
        self._parts = (
            self.data_changed,
            self.plan_changed,
            self.recipe_changed,
            self.display_changed,
            self.runs_changed,
            self.shown_changed,
        )
        for event in (*self._parts, self.selection.changed):
            event.connect(self.changed.emit)

    def _reset(self, data: Dataset | None) -> None:
        self._data = data
        self.plan = Plan("")
        self.recipe, self.recipe_fault = Recipe(()), ""
        self._unreadable_recipe = ""  # Kept while a plugin that it needs is missing.
        self.display = Display()
        self.entries: list[RunEntry] = []
        self.shown = ShownRuns()
        self.notes = ""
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
        recipe: str = "",
        display: Display | None = None,
        entries: Sequence[RunEntry] = (),
        shown: ShownRuns | None = None,
        notes: str = "",
        path: Path | None = None,
    ) -> None:
        """Start afresh on this data. A project gives the rest too."""
        self._reset(data)
        self.plan = plan or self.plan
        self._parse_recipe(recipe)
        self.display = display or Display(reverse_x=data.curves.axes.x_unit in _WAVENUMBER_UNITS)
        self.entries, self.shown = list(entries), shown or self.shown
        self.notes, self.path = notes, path
        self._drop_stale_choices()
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
    def recipe_text(self) -> str:
        return str(self.recipe) or self._unreadable_recipe

    @property
    def recipe_obstacle(self) -> str:
        return self.recipe_fault or obstacle(self.recipe, self.goal)

    @property
    def finished(self) -> list[RunEntry]:
        return [entry for entry in self.entries if entry.state is RunState.DONE]

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose more than opening the same files gives back."""
        if not self.has_data or self.revision == self.saved_revision:
            return False
        edited = self.data.source is None or self.data.excluded or self.history.done
        return bool(self.path or self.finished or self.notes or edited)

    def is_stale(self, entry: RunEntry) -> bool:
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
            self.history.record(what, self.data)
            self._set_data(data)

    def undo(self) -> None:
        self._set_data(self.history.undo(self.data))

    def redo(self) -> None:
        self._set_data(self.history.redo(self.data))

    def set_plan(self, **changes: Any) -> None:
        self.plan = replace(self.plan, **changes)
        self.revision += 1
        self.plan_changed.emit()

    def set_recipe(self, recipe: Recipe, fault: str = "") -> None:
        """`fault` says what is wrong with something typed, which keeps the recipe from running."""
        if (recipe, fault) != (self.recipe, self.recipe_fault):
            self.recipe, self.recipe_fault = recipe, fault
            self.recipe_changed.emit()

    def read_recipe(self, text: str) -> None:
        self._parse_recipe(text)
        self.recipe_changed.emit()

    def set_display(self, **changes: Any) -> None:
        self.display = replace(self.display, **changes)
        self.display_changed.emit()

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

    def _parse_recipe(self, text: str) -> None:
        recipe = recipe_of(text)
        self.recipe, self.recipe_fault = recipe or Recipe(()), ""
        self._unreadable_recipe = "" if recipe else text

    def _set_data(self, data: Dataset) -> None:
        if data is self._data:
            return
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
