"""Run an Analysis: the one way in for the window, the command line and Python."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import fdagui
from fdagui.data import Dataset, InputError, unknown
from fdagui.data.columns import cell_text
from fdagui.plugin import Analysis, Result
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.registry import registry
from fdagui.plugin.result import Request
from fdagui.plugin.task import Monitor
from fdagui.recipes.applying import parse_steps
from fdagui.recipes.text import checked_recipe, validated
from fdagui.resources import one_blas_thread
from fdagui.running.context import EngineContext

OnUpdate = Callable[[Result], object]


def analyse(
    id: str | type[Analysis],
    data: Dataset,
    /,
    *,
    seed: int = 0,
    monitor: Monitor | None = None,
    on_update: OnUpdate | None = None,
    **fields: Any,
) -> Result:
    """Answer a question about the data. `fdagui methods ID` lists an analysis's fields.

    `on_update` gets any results so far. Cancelling `monitor` raises Cancelled, unless the analysis
    returns what it has.
    """
    method = registry().find(id, Analysis, "analysis") if isinstance(id, str) else id
    given = checked_fields(method, fields)
    analysis = filled_in(method, given, data)
    context = new_context(data, seed, monitor, on_update)
    with one_blas_thread:
        result = context.monitor.run(lambda: analysis.run(data, context))
    if not isinstance(result, Result):
        raise TypeError(f"{method.id} must return a Result, not a {type(result).__name__}.")
    settings = {
        name: _as_typed(method.parameters()[name], value)
        for name, value in given.items()
        if method.parameters()[name].role != "value" or value != method.parameters()[name].default
    }
    return replace(
        result,
        name=result.name or method.name(),
        title=result.title or f"{method.name()}: {data.name}",
        notes=(*data.notes, *context.notes, *result.notes),
        request=result.request if result.request.analysis else Request(method.id, settings, seed),
    ).with_cards()


@dataclass
class _Context(EngineContext):
    def analyse(self, id: str, data: Dataset | None = None, **fields: Any) -> Result:
        fields = {"seed": self.seed, "monitor": self.monitor, **fields}
        return analyse(id, self.data if data is None else data, **fields)


def new_context(
    data: Dataset, seed: int, monitor: Monitor | None, on_update: OnUpdate | None
) -> EngineContext:
    if not 0 <= seed < 2**32:
        raise InputError(f"seed must be from 0 to {2**32 - 1:,}.")
    return _Context(data, seed, monitor or Monitor(), on_update=on_update)


def checked_fields(method: type[Analysis], fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that were given, once all is checked that needs no data. None means left out."""
    parameters, given = method.parameters(), {}
    for name, value in fields.items():
        if name not in parameters:
            raise unknown(f"{method.id} option", name, parameters)
        if value is None or (isinstance(value, str | list | tuple) and not len(value)):
            continue
        parameter = parameters[name]
        several = parameter.repeated and isinstance(value, list | tuple)
        values = tuple(_checked(parameter, each) for each in (value if several else [value]))
        given[name] = values if parameter.repeated else values[0]
    for name, parameter in parameters.items():
        if parameter.required and name not in given:
            raise InputError(f"{method.name()} needs '{name}' ({parameter.help.rstrip('.')}).")
    return given


def filled_in(method: type[Analysis], given: Mapping[str, Any], data: Dataset) -> Analysis:
    """The analysis, with the files that its fields name opened and its columns found."""
    parameters = method.parameters()
    return validated(method, {n: _found(parameters[n], value, data) for n, value in given.items()})


def _checked(parameter: Parameter, value: Any) -> Any:
    if parameter.role == "recipe":
        checked_recipe(value)
    elif parameter.role == "steps":
        parse_steps(value)
    elif parameter.role == "class":
        return cell_text(value)
    elif parameter.type == "choice" and isinstance(value, str):
        choices = {str(choice).lower(): choice for choice in parameter.choices}
        if value.lower() not in choices:
            raise unknown(parameter.name, value, choices)
        return choices[value.lower()]
    return value


def _found(parameter: Parameter, value: Any, data: Dataset) -> Any:
    if parameter.role in ("data", "model") and (paths := _paths(value)):
        return fdagui.read(*paths) if parameter.role == "data" else fdagui.load_model(paths[0])
    if parameter.role != "column":
        return value
    names = tuple(map(data.column_name, value if parameter.repeated else [value]))
    for name in names if parameter.holds else ():
        data.target(name, parameter.holds)
    return names if parameter.repeated else names[0]


def _as_typed(parameter: Parameter, value: Any) -> Any:
    """The value as a command would give it. What no file holds gets a name to save it under."""
    if parameter.role not in ("data", "model"):
        return value
    if isinstance(value, Dataset) and value.source and not value.source.options:
        return value.source.paths
    unsaved = f"{parameter.name}.csv" if parameter.role == "data" else f"{parameter.name}.fdamodel"
    return _paths(value) or unsaved


def _paths(value: object) -> tuple[str, ...]:
    listed = value if isinstance(value, list | tuple) else [value]
    named = (each for each in listed if isinstance(each, str | os.PathLike))
    return tuple(str(Path(each).expanduser().absolute()) for each in named)
