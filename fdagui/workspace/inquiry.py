"""What the user is about to ask: the question, the values in its form, and its recipe."""

from typing import Any, Protocol

from fdagui.data import Dataset, Goal, InputError, Target
from fdagui.plugin import Analysis, Later, Result
from fdagui.plugin.parameters import Parameter
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.applying import curve_steps, parse_steps
from fdagui.recipes.building import obstacle, recipe_of
from fdagui.recipes.text import Recipe, is_auto
from fdagui.workspace import questions
from fdagui.workspace.events import Event


class Subject(Protocol):
    """What the questions are about."""

    plan: Plan

    @property
    def data(self) -> Dataset: ...

    @property
    def target(self) -> Target | None: ...


class Inquiry:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.question_changed: Event[[]] = Event()
        """Another question, or another value in its form."""
        self.recipe_changed: Event[[]] = Event()
        self.step_added: Event[[int]] = Event()
        self.questions: dict[type[Analysis], float] = {}
        """With how well each suits the data, the best first."""
        self.recipe, self.recipe_fault = Recipe(()), ""
        self._unreadable_recipe = ""  # Kept while a plugin that it needs is missing.
        self.restore({})

    def restore(self, state: dict[str, Any]) -> None:
        """From what `state` gave, or afresh from nothing. Observers are not told."""
        self._chosen: str | None = state.get("question")
        """An Analysis's id. None follows the suggestion."""
        self._values: dict[str, dict[str, Any]] = state.get("fields", {})
        """What the user has put in each question's form."""
        self.field_fault = ""
        self._parse_recipe(state.get("recipe", ""))

    @property
    def state(self) -> dict[str, Any]:
        """For a project. A run's model is saved with that run, so must be chosen again."""
        fields = {
            id: {name: value for name, value in values.items() if not isinstance(value, Later)}
            for id, values in self._values.items()
        }
        return {"question": self._chosen, "fields": fields, "recipe": self.recipe_text}

    @property
    def question(self) -> type[Analysis] | None:
        chosen = (each for each in self.questions if each.id == self._chosen)
        return next(chosen, next(iter(self.questions), None))

    @property
    def recipe_field(self) -> Parameter | None:
        return questions.recipe_field(self.question) if self.question else None

    @property
    def recipe_text(self) -> str:
        return str(self.recipe) or self._unreadable_recipe

    @property
    def fields_in_use(self) -> set[str]:
        assert self.question
        return questions.in_use(self.question, self._given(), self._goal)

    def settings(self, with_recipe: bool = True) -> dict[str, Any]:
        """The keywords that `analyse` needs for the question as its form stands."""
        in_use, field = self.fields_in_use, self.recipe_field
        given = {name: value for name, value in self._given().items() if name in in_use}
        if with_recipe and field and self.recipe.steps:
            given[field.name] = str(self.recipe)
        return given

    def obstacle(self, with_recipe: bool = True) -> str:
        """Why the question cannot be asked yet, with the remedy; '' if it can."""
        if not self.question:
            return "No plugin that answers a question is turned on."
        missing = questions.what_is_missing(self.question, self.settings(with_recipe))
        return self.field_fault or missing or (self._recipe_obstacle() if with_recipe else "")

    def rank_questions(self) -> None:
        self.questions = questions.by_suitability(self._subject.data, self._subject.target)

    def use_plugins(self) -> None:
        """After some were turned on or off."""
        self.rank_questions()
        self._turn_to_recipe(self.recipe_text)

    def choose_question(self, id: str) -> None:
        """Each question keeps its own recipe. One that only prepares the curves starts from the
        steps that are on show."""
        before, field, on_show = self.question, self.recipe_field, self.recipe
        if before and field:
            self._values.setdefault(before.id, {})[field.name] = self.recipe_text
        self._chosen, self.field_fault = id, ""
        field, text = self.recipe_field, ""
        if field:
            inherits = field.role == "steps" and not field.default
            start = str(Recipe(curve_steps(on_show))) if inherits else ""
            text = self._values.get(id, {}).get(field.name, start)
        self._turn_to_recipe(text)

    def recall(self, result: Result) -> None:
        """Fill the form as it was for a result, so that it can be changed and asked again."""
        id, given = result.request.analysis, result.request.settings
        if not any(each.id == id for each in self.questions):
            return
        self.choose_question(id)
        assert self.question
        # A request names a run's model only by a file that it could be saved to.
        fields = (each for each in questions.own_fields(self.question) if each.role != "model")
        self._values.setdefault(id, {}).update({each.name: given.get(each.name) for each in fields})
        text = given.get(self.recipe_field.name) if self.recipe_field else None
        text = text[0] if isinstance(text, tuple) else text or ""
        self._turn_to_recipe("" if is_auto(text) else text)

    def set_field(self, name: str, value: Any, fault: str = "") -> None:
        """None leaves a field to its default. `fault` says what is wrong with something typed."""
        assert self.question
        self._chosen, self.field_fault = self.question.id, fault
        self._values.setdefault(self.question.id, {})[name] = value
        self.question_changed.emit()

    def set_recipe(self, recipe: Recipe, fault: str = "") -> None:
        """`fault` says what is wrong with something typed, which keeps the recipe from running."""
        if (recipe, fault, "") != (self.recipe, self.recipe_fault, self._unreadable_recipe):
            self.recipe, self.recipe_fault, self._unreadable_recipe = recipe, fault, ""
            self._chosen = self.question.id if self.question else None
            self.recipe_changed.emit()

    @property
    def _goal(self) -> Goal | None:
        return self._subject.target.goal if self._subject.target else None

    def _given(self) -> dict[str, Any]:
        assert self.question
        chosen = self._values.get(self.question.id, {})
        return questions.settings(self.question, chosen, self._subject.data, self._subject.plan)

    def _turn_to_recipe(self, text: str) -> None:
        self._parse_recipe(text)
        self.question_changed.emit()
        self.recipe_changed.emit()

    def _parse_recipe(self, text: str) -> None:
        recipe = recipe_of(text)
        self.recipe, self.recipe_fault = recipe or Recipe(()), ""
        self._unreadable_recipe = "" if recipe else text

    def _recipe_obstacle(self) -> str:
        field = self.recipe_field
        if field and self._unreadable_recipe:
            return f"The recipe {self._unreadable_recipe} needs a plugin that is off or missing."
        if not field or self.recipe_fault or not self.recipe.steps:
            return self.recipe_fault
        if field.role == "recipe":
            return obstacle(self.recipe, self._goal)
        try:
            parse_steps(str(self.recipe))
        except InputError as error:
            return str(error)
        return ""
