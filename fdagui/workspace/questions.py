"""The questions that can be asked of the data, and the settings that each is asked with."""

import operator
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from fdagui.data import Dataset, Goal, InputError, Target
from fdagui.data.columns import is_numeric
from fdagui.data.target import evident_goal
from fdagui.plugin import Analysis
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.registry import registry
from fdagui.predict.validation.settings import Plan
from fdagui.workspace.annotations import likely_target

_SHARED = {"task" if field.name == "goal" else field.name: field.name for field in fields(Plan)}
"""The settings that questions share, and where the Plan keeps each."""
_MOST_CONDITIONS = 60
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def by_suitability(data: Dataset, target: Target | None) -> dict[type[Analysis], float]:
    """Every installed question, the most suitable first."""

    def suitability(question: type[Analysis]) -> float:
        try:
            return float(question.suitability(data, target))
        except Exception:  # A plugin's fault must not keep data from opening.
            return 0.0

    scored = [(each, suitability(each)) for each in registry().of_kind(Analysis).values()]
    return dict(sorted(scored, key=lambda pair: -pair[1]))


def is_shared(parameter: Parameter) -> bool:
    return parameter.place == "shared" and parameter.name in _SHARED


def recipe_field(question: type[Analysis]) -> Parameter | None:
    """The field that the recipe editor fills."""
    listed = question.parameters().values()
    return next((each for each in listed if each.role in ("recipe", "steps")), None)


def own_fields(question: type[Analysis]) -> list[Parameter]:
    """Those that need a line of their own in the form."""
    return [
        each
        for each in question.parameters().values()
        if each.place != "command" and not is_shared(each) and each is not recipe_field(question)
    ]


def suitable_columns(parameter: Parameter, data: Dataset) -> list[str]:
    if parameter.holds == "classification":
        return list(_class_columns(data))
    return [
        name for name, cells in data.columns.items() if not parameter.holds or is_numeric(cells)
    ]


# These two read every cell, and are asked again whenever anything in the window changes.
@lru_cache(maxsize=1)
def _class_columns(data: Dataset) -> tuple[str, ...]:
    return tuple(n for n, cells in data.columns.items() if evident_goal(cells) == "classification")


@lru_cache(maxsize=1)
def _likeliest(data: Dataset, names: tuple[str, ...]) -> str:
    return likely_target(replace(data, columns={name: data.columns[name] for name in names}))


def usual_conditions(data: Dataset, first: str) -> list[str]:
    """Conditions such as 'class=A', for the columns of classes, starting with one column's."""
    conditions: list[str] = []
    for name in sorted(_class_columns(data), key=lambda name: name != first):
        if "=" not in name:
            classes = data.target(name, "classification").classes
            if len(conditions) + len(classes) <= _MOST_CONDITIONS:
                conditions += (f"{name}={each}" for each in classes)
    return conditions


def field_value(parameter: Parameter, chosen: Mapping[str, Any], data: Dataset, plan: Plan) -> Any:
    """What the user chose, while the data still have it. A column that is needed is guessed."""
    if is_shared(parameter):
        return getattr(plan, _SHARED[parameter.name])
    value = chosen.get(parameter.name)
    if parameter.role == "condition" and value and value.partition("=")[0] not in data.columns:
        return None
    if parameter.role == "class" and value and plan.target in data.columns:
        return value if value in data.target(plan.target, plan.goal).classes else None
    if parameter.role != "column":
        return value
    suitable = suitable_columns(parameter, data)
    kept = tuple(name for name in np.atleast_1d(value or []).tolist() if name in suitable)
    if not kept and parameter.required and suitable:
        kept = (plan.target if plan.target in suitable else _likeliest(data, tuple(suitable)),)
    return kept if parameter.repeated else next(iter(kept), None)


def settings(
    question: type[Analysis], chosen: Mapping[str, Any], data: Dataset, plan: Plan
) -> dict[str, Any]:
    """The fields that have a value, other than the recipe."""
    parameters = question.parameters()
    listed = [*filter(is_shared, parameters.values()), *own_fields(question)]
    values = {each.name: field_value(each, chosen, data, plan) for each in listed}
    return {name: value for name, value in values.items() if not _is_empty(value)}


def in_use(question: type[Analysis], given: Mapping[str, Any], goal: Goal | None) -> set[str]:
    """The fields that matter, with these settings and this kind of target."""
    parameters = question.parameters()
    whole = {name: each.default for name, each in parameters.items()} | dict(given)
    return {n for n, p in parameters.items() if p.matters(whole) and p.for_task in (None, goal)}


def check_limits(parameter: Parameter, value: Any) -> None:
    for bound, limit in parameter.limits.items():
        if not getattr(operator, bound)(value, limit):
            raise InputError(f"“{parameter.caption}” must be {_BOUNDS[bound]} {limit:,g}.")


def what_is_missing(question: type[Analysis], given: Mapping[str, Any]) -> str:
    """What to do about the first field that is needed and has no value; '' if there is none."""
    for parameter in question.parameters().values():
        if parameter.required and parameter.name not in given:
            if parameter.role != "column":
                return f"Choose “{parameter.caption}” first."
            kind = {"classification": " of classes", "regression": " of numbers", None: ""}
            return f"This needs a column{kind[parameter.holds]}. Add one under Edit."
    return ""


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str | tuple) and not value)
