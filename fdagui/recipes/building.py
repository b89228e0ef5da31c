"""Building a recipe one step at a time."""

from collections.abc import Mapping

from fdagui.data import Goal, InputError
from fdagui.plugin import Predictor, Step, Value
from fdagui.recipes.text import Recipe, RecipeStep


def with_step(recipe: Recipe, method: type[Step], goal: Goal | None) -> tuple[Recipe, int] | None:
    """The recipe with the method in the last place where it fits, and that place.

    A predictor replaces the one that is there. None if the method fits nowhere.
    """
    steps = list(recipe.steps)
    places = range(len(steps), -1, -1)
    if issubclass(method, Predictor):
        if goal and goal not in method.goals:
            return None
        steps = [step for step in steps if not issubclass(step.method, Predictor)]
        places = range(len(steps), len(steps) + 1)
    for place in places:
        longer = Recipe((*steps[:place], RecipeStep(method), *steps[place:]))
        try:
            longer.check_order()
        except InputError:
            continue
        return longer, place
    return None


def with_values(step: RecipeStep, changes: Mapping[str, tuple[Value, ...]]) -> RecipeStep:
    """No values means 'auto'. Parameters that no longer matter are dropped."""
    given = {name: values for name, values in {**step.given, **changes}.items() if values}
    kept = in_use(RecipeStep(step.method, given))
    return RecipeStep(step.method, {name: given[name] for name in kept if name in given})


def in_use(step: RecipeStep) -> list[str]:
    """The parameters that matter under some setting of the step."""
    settings = [vars(setting) for setting in step.settings()]
    parameters = step.method.parameters().items()
    return [name for name, parameter in parameters if any(map(parameter.matters, settings))]


def obstacle(recipe: Recipe, goal: Goal | None) -> str:
    """Why the recipe cannot run, with the remedy; '' if it can."""
    try:
        recipe.check_order()
    except InputError as error:
        return str(error)
    wanted = {"classification": "a classifier", "regression": "a regressor", None: "a predictor"}
    if not recipe.steps or not recipe.goals:
        return f"To run this recipe, add {wanted[goal]} as its last step."
    if goal and goal not in recipe.goals:
        does, holds = ("numbers", "classes") if goal == "classification" else ("classes", "numbers")
        name = recipe.steps[-1].method.name()
        return f"{name} predicts {does}, but the target holds {holds}. Add {wanted[goal]} instead."
    return ""


def recipe_of(text: str) -> Recipe | None:
    """None for Auto, for no text, and for a recipe whose plugin is missing."""
    try:
        return Recipe.parse(text)
    except InputError:
        return None
