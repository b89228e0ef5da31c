"""Recipes: steps with the values given for their parameters, and the text that spells them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from pydantic import ValidationError

from fdagui.data import Goal, InputError, listing, unknown
from fdagui.plugin import Form, Method, Predictor, Step, Transformer, Value
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.registry import Kind, registry

AUTO = "auto"
MOST_SETTINGS = 100_000

_STEP = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_ARGUMENT = re.compile(rf"\s*(\w+)\s*=\s*(\[[^\]]*\]|{_QUOTED}|[^,\[\]=]*?)\s*(?:,|$)")
_RANGE = re.compile(r"(-?\d+)\s*\.\.\s*(-?\d+)")


@dataclass(frozen=True)
class RecipeStep:
    method: type[Step]
    given: dict[str, tuple[Value, ...]] = field(default_factory=dict)
    """One value fixes a parameter, several are candidates; one that is left out is 'auto'."""

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={values_text(v)}" for name, v in self.given.items())
        return f"{self.method.id}({arguments})" if arguments else self.method.id

    def candidates(self, parameter: Parameter) -> tuple[Value, ...]:
        """The values to try, simplest first."""
        if parameter.name not in self.given:
            return parameter.candidates or (parameter.default,)
        values: Any = self.given[parameter.name]
        usual: Any = parameter.candidates
        if parameter.type in ("int", "float") and None not in values:
            return tuple(sorted(values, reverse=bool(usual) and usual[0] > usual[-1]))
        return tuple(values)

    def settings(self) -> list[Any]:
        """One instance of the method for each combination of candidates that matters."""
        parameters = self.method.parameters()
        grids = [self.candidates(parameter) for parameter in parameters.values()]
        if math.prod(map(len, grids)) > MOST_SETTINGS:
            raise too_many_settings(str(self))
        distinct: dict[tuple[Value, ...], Step] = {}
        for combination in product(*grids):
            values = dict(zip(parameters, combination, strict=True))
            values = {n: v for n, v in values.items() if parameters[n].matters(values)}
            key = tuple(values.get(name) for name in parameters)
            if key not in distinct:
                # Validation would turn a Relative into a plain number, so put the values back.
                distinct[key] = validated(self.method, values).model_copy(update=values)
        return list(distinct.values())

    def gives(self, form: Form) -> Form:
        """The form of a transformer's output, for input of this form."""
        forms: set[Form] = {setting.gives(form) for setting in self.settings()}
        if len(forms) > 1:
            raise InputError(f"The candidates in {self} must all give curves, or all features.")
        return forms.pop()


@dataclass(frozen=True)
class Recipe:
    steps: tuple[RecipeStep, ...]

    def __str__(self) -> str:
        return " | ".join(map(str, self.steps))

    @classmethod
    def parse(cls, text: str) -> "Recipe":
        """Checks names and values. `check` then says whether the steps can run in this order."""
        if not text.strip():
            raise InputError("The recipe is empty. Write one such as 'fpca | lda'.")
        return cls(tuple(map(_parse_step, text.split("|"))))

    @property
    def goals(self) -> tuple[Goal, ...]:
        last = self.steps[-1].method
        return last.goals if issubclass(last, Predictor) else ()

    def check(self) -> None:
        """Raise InputError, with the remedy, unless this is a whole recipe in a possible order."""
        self.check_order()
        if not self.steps or not self.goals:
            predictors = ", ".join(registry().of_kind(Predictor))
            raise InputError(f"The recipe must end with a predictor. Add one of: {predictors}.")

    def check_order(self) -> None:
        """Like `check`, for a recipe that may still lack its predictor."""
        reducer = None
        for position, step in enumerate(self.steps):
            method = step.method
            if reducer and "features" not in method.takes:
                raise InputError(
                    f"{method.id} needs curves, but {reducer} has already turned them into "
                    f"features. {_order_remedy(step, reducer)}"
                )
            if issubclass(method, Transformer):
                if not reducer and step.gives("curves") == "features":
                    reducer = method.id
            elif position < len(self.steps) - 1:
                raise InputError(
                    f"{method.id} makes the prediction, so nothing can follow it. Move it to the "
                    "end, and keep only one predictor."
                )


def _order_remedy(step: RecipeStep, reducer: str) -> str:
    if issubclass(step.method, Predictor):
        return f"Remove {reducer}, or choose another predictor."
    if step.gives("curves") == "features":
        return "Keep only one of the two."
    return f"Move {step.method.id} before {reducer}."


def is_auto(text: str) -> bool:
    return text.strip().lower() == AUTO


def checked_recipe(text: str) -> Recipe | None:
    """A whole recipe in a possible order, or None for Auto."""
    if is_auto(text):
        return None
    recipe = Recipe.parse(text)
    recipe.check()
    return recipe


def too_many_settings(recipe: str) -> InputError:
    return InputError(
        f"'{recipe}' has more than {MOST_SETTINGS:,} combinations to try. Give shorter lists."
    )


def parse_method(text: str, kind: type[Kind], what: str) -> Kind:
    """One method with one value for each parameter, from text such as 'name(size=3)'."""
    method, given = _parse_call(text, kind, what)
    if any(len(values) > 1 for values in given.values()):
        raise InputError(f"Give {method.id} one value for each parameter, not a list.")
    return validated(method, {name: values[0] for name, values in given.items()})


def _parse_step(text: str) -> RecipeStep:
    step = RecipeStep(*_parse_call(text, Step, "method"))
    _check_all_matter(step)
    return step


def _parse_call(
    text: str, kind: type[Kind], what: str
) -> tuple[type[Kind], dict[str, tuple[Value, ...]]]:
    match = _STEP.fullmatch(text)
    if not match:
        raise InputError(
            f"Cannot read the step '{text.strip()}'. Write steps as name(parameter=value), with "
            "'|' between them."
        )
    method = registry().find(match[1], kind, what)
    given: dict[str, tuple[Value, ...]] = {}
    rest = (match[2] or "").strip()
    while rest:
        argument = _ARGUMENT.match(rest)
        if not argument:
            raise InputError(f"Cannot read '{rest}' in {method.id}. Write it as parameter=value.")
        name, rest = argument[1].lower(), rest[argument.end() :].strip()
        if name in given:
            raise InputError(f"{method.id} is given {name} twice.")
        given[name] = parse_values(method, name, argument[2])
    return method, {name: values for name, values in given.items() if values}


def _check_all_matter(step: RecipeStep) -> None:
    """A parameter that would be ignored is a mistake."""
    settings = step.settings()
    for name in step.given:
        parameter = step.method.parameters()[name]
        if not any(parameter.matters(vars(setting)) for setting in settings):
            needs = (
                f"{other} is {listing(map(value_text, values))}"
                for other, values in parameter.only_if.items()
            )
            raise InputError(
                f"{step.method.id} uses {name} only where {' and '.join(needs)}. Set that too, or "
                f"remove {name}."
            )


def parse_values(method: type[Method], name: str, text: str) -> tuple[Value, ...]:
    """One parameter's values from text such as '5', '[1..10]' or '[a, b]'; none for 'auto'."""
    parameters = method.parameters()
    if name not in parameters:
        raise unknown(f"{method.id} parameter", name, parameters)
    text = text.strip()
    if is_auto(text):
        return ()
    words: list[str] = []
    for item in text[1:-1].split(",") if text.startswith("[") and text.endswith("]") else [text]:
        if parameters[name].type != "text" and (ends := _RANGE.fullmatch(item.strip())):
            low, high = sorted((int(ends[1]), int(ends[2])))
            if high - low > MOST_SETTINGS:
                raise too_many_settings(text)
            words += map(str, range(low, high + 1))
        else:
            words.append(item.strip().strip("\"'"))
    return tuple(dict.fromkeys(_typed(method, parameters[name], word) for word in words))


def _typed(method: type[Method], parameter: Parameter, word: str) -> Value:
    where = f"{method.id}({parameter.name}={word})"
    if parameter.type == "text":
        return word
    if parameter.type in ("choice", "bool"):
        choices = {value_text(c).lower(): c for c in parameter.choices or (True, False)}
        if word.lower() not in choices:
            raise unknown(f"{method.id} {parameter.name}", word, choices)
        return choices[word.lower()]
    try:
        number = float(word)
    except ValueError:
        raise InputError(f"{where}: {parameter.name} must be a number, or auto.") from None
    if parameter.type == "int" and not number.is_integer():
        raise InputError(f"{where}: {parameter.name} must be a whole number.")
    return int(number) if parameter.type == "int" else number


def validated(method: type[Kind], values: dict[str, Value]) -> Kind:
    """An instance of the method, or an InputError that names the parameter at fault."""
    for name in values.keys() - method.parameters().keys():
        raise unknown(f"{method.id} parameter", name, method.parameters())
    try:
        return method(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        name = "".join(map(str, fault["loc"][:1]))
        where = f"{method.id}({name}={value_text(values[name])})" if name in values else method.id
        reason = fault["msg"].removeprefix("Value error, ").replace("Input", name, 1)
        raise InputError(f"{where}: {reason.rstrip('.')}.") from None


def value_text(value: Value) -> str:
    if isinstance(value, str):
        return value if re.fullmatch(r"[\w.+-]+", value) else f'"{value}"'
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return AUTO if value is None else str(value).lower()


def values_text(given: Iterable[Value]) -> str:
    """The inverse of `parse_values`."""
    values: list[Any] = list(given)
    if len(values) <= 1:
        return value_text(values[0]) if values else AUTO
    whole = all(type(value) is int for value in values)
    if whole and len(values) > 2 and values == list(range(values[0], values[0] + len(values))):
        return f"[{values[0]}..{values[-1]}]"
    return f"[{','.join(map(value_text, values))}]"
