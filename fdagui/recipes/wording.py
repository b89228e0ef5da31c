"""A recipe in words, such as 'SNV, 1st derivative, PLS with 6 components'."""

from fdagui.data import counted
from fdagui.plugin import Value
from fdagui.recipes.building import recipe_of
from fdagui.recipes.text import RecipeStep, value_text

_MOST_LISTED = 3


def in_words(text: str) -> str:
    """Text that is no recipe, or that needs a missing plugin, stays as it is."""
    recipe = recipe_of(text)
    if recipe is None:
        return text
    words = ", ".join(map(step_in_words, recipe.steps))
    return words[0].upper() + words[1:]


def step_in_words(step: RecipeStep) -> str:
    method, given = step.method, dict(step.given)
    name = method.short_title or method.name()
    for (parameter, value), phrase in method.phrases:
        if given.get(parameter) == (value,):
            name = phrase
            del given[parameter]
    if not method.short_title and name.split()[0][1:].islower() and name == method.name():
        name = name[0].lower() + name[1:]
    settings = settings_in_words(RecipeStep(method, given))
    return f"{name} with {settings}" if settings else name


def settings_in_words(step: RecipeStep) -> str:
    return " and ".join(_setting(step, name, values) for name, values in step.given.items())


def _setting(step: RecipeStep, name: str, values: tuple[Value, ...]) -> str:
    kind, noun, texts = (
        step.method.parameters()[name].type,
        name.replace("_", " "),
        [*map(value_text, values)],
    )
    ranged = len(texts) > _MOST_LISTED and kind in ("int", "float")
    listed = f"{texts[0]} to {texts[-1]}" if ranged else " or ".join(texts)
    if kind == "bool" and len(values) == 1:
        return noun if values[0] else f"no {noun}"
    if kind == "int" and noun.endswith("s"):
        return counted(1, noun[:-1]) if values == (1,) else f"{listed} {noun}"
    return f"{listed} {noun}" if kind == "choice" else f"{noun} {listed}"
