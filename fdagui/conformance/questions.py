"""Checks on the methods that are given a whole data set: analyses and pictures."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fdagui.conformance.checking import Check, require
from fdagui.conformance.examples import Example
from fdagui.conformance.promises import check_cancels
from fdagui.conformance.steps import reloaded
from fdagui.conformance.views import check_view
from fdagui.data import Dataset, Goal, InputError
from fdagui.plugin import Analysis, Picture, Plot, Result, Shape
from fdagui.plugin.parameters import Parameter
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.predict.validate import fit
from fdagui.running.analyses import analyse
from fdagui.running.pictures import draw

_EVERY_COMMAND_HAS = (
    "checksum data exclude exclude_rows help json labels monitor on_update report save_model "
    "save_project seed where"
)


def example_data(count: int = 18, points: int = 12, channels: int = 1) -> Dataset:
    """With the columns 'class' and 'amount', both of which the curves tell."""
    example = Example.of("curves", 0, count, points, channels)
    amount = example.labels.values
    columns = {"class": np.where(amount > np.median(amount), "high", "low"), "amount": amount}
    ids = tuple(str(row + 1) for row in range(len(amount)))
    return Dataset(example.curves, ids, columns, name="example")


def _awkward_data() -> Iterator[tuple[str, Dataset]]:
    data = example_data()
    curves: Any = data.curves
    unseen = np.random.default_rng(1).uniform(size=curves.values.shape) < 0.5
    unseen[..., [0, -1]] = False
    sparse = curves.with_values(np.where(unseen, np.nan, curves.values)).as_irregular()
    yield "3 channels", example_data(channels=3)
    yield "irregular curves", replace(data, curves=sparse)
    yield "4 curves", data.take(range(4))
    yield "identical curves", replace(data, curves=curves.with_values(curves.values * 0 + 0.5))


@dataclass(frozen=True)
class Asked:
    """An analysis with a value for each field that it needs."""

    method: type[Analysis]
    given: dict[str, Any]

    def on(self, data: Dataset, monitor: Monitor | None = None) -> Result:
        parameters = self.method.parameters().items()
        needed = {
            name: _example_value(each, data)
            for name, each in parameters
            if (each.required or each.role == "recipe") and name not in self.given
        }
        return analyse(self.method, data, monitor=monitor, **needed, **self.given)

    @cached_property
    def result(self) -> Result:
        return self.on(example_data()).complete()


def _example_value(parameter: Parameter, data: Dataset) -> Any:
    match parameter.role:
        case "column":
            return "amount" if parameter.holds == "regression" else "class"
        case "condition":
            return "class=high"
        case "recipe":
            return _quickest_recipe("classification")
        case "data":
            return replace(data, curves=replace(data.curves, values=0.9 * data.curves.values))
        case "model":
            return fit(data, "amount", _quickest_recipe("regression"))
    raise InputError(f"{parameter.name} needs a default, or a value in `example`.")


def _quickest_recipe(goal: Goal) -> str:
    shape = Shape(goal, 30, 12, 1, 2 * (goal == "classification"), False)
    return min(registry().candidates(shape)[0], key=lambda candidate: candidate.cost).recipe


@Check
def free_names(asked: Asked) -> None:
    """Rename the field: every analysis has an option or a keyword of that name already."""
    for name in asked.method.parameters():
        require(name not in _EVERY_COMMAND_HAS.split(), f"The field {name} hides a common option.")


@Check
def answers(asked: Asked) -> None:
    """Return a Result with a headline, a verdict and a summary of plain values. Give each layer
    arrays of equal length, and each new column a value for every row. If the made-up columns
    'class' and 'amount' do not suit the fields, name others' values in `example`."""
    result = asked.result
    require(result.headline and result.verdict, "The headline or the verdict is empty.")
    json.dumps(result.summary)
    for view in (view for section in result.sections for view in section.views):
        check_view(view, len(result.data))
    for caution in result.cautions:
        require(caution["code"] and caution["text"], "A caution lacks its code or its text.")
    for name, column in result.columns.items():
        require(np.shape(column) == (len(result.data),), f"'{name}' lacks a value for each row.")
    require(asked.method.makes_model or not result.models, "It needs `makes_model = True`.")
    if result.models:
        rows = result.model.assess(result.data).table.cells
        require(len(rows) == len(result.data), "Its model does not answer for every curve.")


@Check
def repeatable(asked: Asked) -> None:
    """Draw random numbers from `context.rng()`, and leave the data as they are."""
    data = example_data()
    again = asked.on(data)
    require(replace(data).checksum == example_data().checksum, "It changed the data.")
    words = [(each.verdict, each.summary) for each in (asked.result, again)]
    require(words[0] == words[1], "Two runs with the same seed differ.")


@Check
def saved_and_loaded(asked: Asked) -> None:
    """Keep only arrays, numbers, text, tuples, dictionaries and Records in a Result."""
    loaded = reloaded(asked.result, asked.method)
    require(loaded.summary == asked.result.summary, "The summary changes on saving.")


@Check
def exclusions(asked: Asked) -> None:
    """Take the curves from `context.prepare`, or the rows from `context.rows`: the data also hold
    the curves that the user has excluded."""
    data = replace(example_data(), excluded=(3,))
    values = data.curves.values.copy()
    values[3] = 1e3 * values[3, :, ::-1]
    spoilt = replace(data, curves=replace(data.curves, values=values))
    same = asked.on(spoilt).headline == asked.on(data).headline
    require(same, "An excluded curve changes the headline.")


@Check
def cancellation(asked: Asked) -> None:
    """Call `context.check()` in every long loop, and let the Cancelled that it raises pass."""
    check_cancels("run", lambda monitor: asked.on(example_data(), monitor))


@Check
def awkward_data(asked: Asked) -> None:
    """Answer, or raise InputError with the cause, whatever the number of curves and channels."""
    for what, data in _awkward_data():
        with suppress(InputError), Check.on(what):
            asked.on(data).complete()


ANALYSIS_CHECKS = (repeatable, saved_and_loaded, exclusions, cancellation, awkward_data)


@Check
def draws(picture: Picture) -> None:
    """Return a list of Plots, with arrays of equal length in each layer, whether `scene.colour`
    holds classes, numbers or is None. Raise InputError for curves that cannot be drawn."""
    data = example_data()
    for colour in (None, "class", "amount"):
        with Check.on(f"colour {colour}"):
            require(_drawn(picture, data, colour), "It draws nothing.")
    for what, awkward in _awkward_data():
        with suppress(InputError), Check.on(what):
            _drawn(picture, awkward, "class")


def _drawn(picture: Picture, data: Dataset, colour: str | None) -> list[Plot]:
    before = replace(data).checksum
    plots = draw(picture, data, colour=colour)
    require(replace(data).checksum == before, "It changed the data.")
    for plot in plots:
        require(isinstance(plot, Plot), f"A {type(plot).__name__} is no Plot.")
        check_view(plot, len(data))
    return plots
