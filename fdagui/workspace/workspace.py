"""All that the user is working on. Panels observe the workspace, and never each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fdagui.data import Dataset, Goal, InputError, Target, edits
from fdagui.data.columns import Column, is_numeric
from fdagui.figures.appearance import restyled, same_axes, with_appearance
from fdagui.figures.style import FigureStyle
from fdagui.plugin import Analysis, Result
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.result import Request
from fdagui.predict.design.measure import NO_GROUPS
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.applying import curve_steps, parse_steps
from fdagui.recipes.building import obstacle, recipe_of
from fdagui.recipes.text import Recipe
from fdagui.workspace import questions
from fdagui.workspace.annotations import likely_target
from fdagui.workspace.events import Event
from fdagui.workspace.history import History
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
        self.question_changed: Event[[]] = Event()
        """Another question, or another value in its form."""
        self.recipe_changed: Event[[]] = Event()
        self.step_added: Event[[int]] = Event()
        self.display_changed: Event[[]] = Event()
        self.runs_changed: Event[[]] = Event()
        self.shown_changed: Event[[]] = Event()
        self.views_ready: Event[[]] = Event()
        """The shown result's sections can now be read without waiting."""
        self.answered: Event[[Request]] = Event()
        """The user has settled something about the design, so this should be asked again."""
        self.changed: Event[[]] = Event()
        """Comes with any of the others."""
        self.selection = CurveSelection()
        self.revision = 0
        """Counts the changes that are worth saving."""
        self._reset(None)
        self._parts = (
            self.data_changed,
            self.plan_changed,
            self.question_changed,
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
        self.questions: dict[type[Analysis], float] = {}
        """With how well each suits the data, the best first."""
        self.chosen_question: str | None = None
        """An Analysis's id. None follows the suggestion."""
        self.field_values: dict[str, dict[str, Any]] = {}
        """What the user has put in each question's form."""
        self.field_fault = ""
        self.recipe, self.recipe_fault = Recipe(()), ""
        self._unreadable_recipe = ""  # Kept while a plugin that it needs is missing.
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
        question: str | None = None,
        field_values: dict[str, dict[str, Any]] | None = None,
        recipe: str = "",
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
        self._parse_recipe(recipe)
        self.display = display or self.display
        self.chosen_question, self.field_values = question, field_values or {}
        self.entries, self.shown = list(entries), shown or self.shown
        self.notes, self.path = notes, path
        self.figure_style = figure_style or FigureStyle()
        self._drop_stale_choices()
        self.questions = questions.by_suitability(data, self.target)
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
    def question(self) -> type[Analysis] | None:
        chosen = (each for each in self.questions if each.id == self.chosen_question)
        return next(chosen, next(iter(self.questions), None))

    @property
    def recipe_field(self) -> Parameter | None:
        return questions.recipe_field(self.question) if self.question else None

    def settings(self, with_recipe: bool = True) -> dict[str, Any]:
        """The keywords that `analyse` needs for the question as its form stands."""
        assert self.question
        chosen, field = self.field_values.get(self.question.id, {}), self.recipe_field
        given = questions.settings(self.question, chosen, self.data, self.plan)
        if with_recipe and field and self.recipe.steps:
            given[field.name] = str(self.recipe)
        return given

    def obstacle(self, with_recipe: bool = True) -> str:
        """Why the question cannot be asked yet, with the remedy; '' if it can."""
        if not self.question:
            return "No plugin that answers a question is turned on."
        missing = questions.what_is_missing(self.question, self.settings(with_recipe))
        return self.field_fault or missing or (self._recipe_obstacle() if with_recipe else "")

    def _recipe_obstacle(self) -> str:
        field = self.recipe_field
        if field and self._unreadable_recipe:
            return f"The recipe {self._unreadable_recipe} needs a plugin that is off or missing."
        if not field or self.recipe_fault or not self.recipe.steps:
            return self.recipe_fault
        if field.role == "recipe":
            return obstacle(self.recipe, self.goal)
        try:
            parse_steps(str(self.recipe))
        except InputError as error:
            return str(error)
        return ""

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

    def choose_question(self, id: str) -> None:
        """Each question keeps its own recipe. One that only prepares the curves starts from the
        steps that are on show."""
        before, field, on_show = self.question, self.recipe_field, self.recipe
        if before and field:
            self.field_values.setdefault(before.id, {})[field.name] = self.recipe_text
        self.chosen_question, self.field_fault = id, ""
        field, text = self.recipe_field, ""
        if field:
            inherits = field.role == "steps" and not field.default
            start = str(Recipe(curve_steps(on_show))) if inherits else ""
            text = self.field_values.get(id, {}).get(field.name, start)
        self._parse_recipe(text)
        self.question_changed.emit()
        self.recipe_changed.emit()

    def set_field(self, name: str, value: Any, fault: str = "") -> None:
        """None leaves a field to its default. `fault` says what is wrong with something typed."""
        assert self.question
        self.chosen_question, self.field_fault = self.question.id, fault
        self.field_values.setdefault(self.question.id, {})[name] = value
        self.question_changed.emit()

    def recall(self, result: Result) -> None:
        """Turn to a result's question and recipe, so that it can be changed and asked again."""
        if any(each.id == result.request.analysis for each in self.questions):
            self.choose_question(result.request.analysis)
            given = result.request.settings.get(self.recipe_field.name) if self.recipe_field else ""
            text = given[0] if isinstance(given, tuple) else given
            self.set_recipe(recipe_of(text or "") or Recipe(()))

    def use_plugins(self) -> None:
        """After some were turned on or off."""
        self.questions = questions.by_suitability(self.data, self.target)
        self._parse_recipe(self.recipe_text)
        for event in (self.question_changed, self.recipe_changed, self.display_changed):
            event.emit()

    def set_recipe(self, recipe: Recipe, fault: str = "") -> None:
        """`fault` says what is wrong with something typed, which keeps the recipe from running."""
        if (recipe, fault, "") != (self.recipe, self.recipe_fault, self._unreadable_recipe):
            self.recipe, self.recipe_fault, self._unreadable_recipe = recipe, fault, ""
            self.chosen_question = self.question.id if self.question else None
            self.recipe_changed.emit()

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

    def _parse_recipe(self, text: str) -> None:
        recipe = recipe_of(text)
        self.recipe, self.recipe_fault = recipe or Recipe(()), ""
        self._unreadable_recipe = "" if recipe else text

    def _set_data(self, data: Dataset) -> None:
        if data is self._data:
            return
        before, self._data = self.data, data
        self.revision += 1
        self._drop_stale_choices()
        if before.columns.keys() != data.columns.keys():
            self.questions = questions.by_suitability(data, self.target)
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
        if plan.test and plan.test.partition("=")[0] not in data.columns:
            plan = replace(plan, test=None)
        self.plan = plan
        if self.display.colour and self.display.colour not in data.columns:
            self.display = replace(self.display, colour=None)
        if self.selection.ids != data.ids:
            self.selection.reset(data.ids)
