"""Checks that every setting of every step must pass."""

import json
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np

from fdagui.conformance.case import Case, alike, applied, form_of, numbers
from fdagui.conformance.checking import Check, require
from fdagui.conformance.views import check_view
from fdagui.data import Curves
from fdagui.plugin.fits import PredictorFit, TransformerFit
from fdagui.plugin.methods import Method, Transformer
from fdagui.plugin.state import decode, encode


@Check
def fits(case: Case) -> None:
    """Work on every form in `takes`, for classes and for numbers unless the kind rules one out.
    Give the form that `gives` declares: Curves with values as (curves, channels, points), or
    features as (curves, features). Predict numbers as (curves,) or scores as (curves, classes)."""
    step, example = case.setting, case.example
    wanted = TransformerFit if isinstance(step, Transformer) else PredictorFit
    require(isinstance(case.fit, wanted), f"`fit` must return a {wanted.__name__}.")
    output, count, classes = case.output, len(example.truth), len(example.target.classes)
    if isinstance(step, Transformer):
        form = step.gives(example.form)
        found = form_of(output) or type(output).__name__
        require(found == form, f"`gives` declares {form}, but the output is {found}.")
        require(len(output) == count, f"{count} curves went in, and {len(output)} came out.")
    else:
        shape = (count, classes) if classes else (count,)
        found = str(getattr(output, "shape", type(output).__name__))
        require(found == str(shape), f"`predict` gave {found}, not an array of shape {shape}.")
    if isinstance(output, Curves):
        due = (count, len(output.axes.channels), len(output.x))
        require(output.values.shape == due, f"The values are {output.values.shape}, not {due}.")
        require((np.diff(output.x) > 0).all(), "The x of the output does not ascend.")
    require(numbers(output).size, "The output is empty.")
    require(np.isfinite(numbers(output)).all(), "The output holds NaN or infinity.")


@Check
def repeatable(case: Case) -> None:
    """Draw random numbers from `task.rng()` or seed a library with `task.seed`. Keep nothing
    between calls, and leave the input as it is: write `a = a - b`, not `a -= b`."""
    example = case.example
    train, target, test = example.train, example.target, example.test
    output = applied(case.setting.fit(train, target, case.task()), test)
    require(alike(train, example.train, 0), "`fit` changed the training curves.")
    require(alike(target.values, example.target.values, 0), "`fit` changed the target.")
    require(alike(test, example.test, 0), "Applying the fit changed its input.")
    require(alike(output, case.output, 1e-9), "Two fits with the same seed differ.")


@Check
def alone_or_in_a_batch(case: Case) -> None:
    """Treat each new curve on its own. Whatever comes from several curves, such as a mean or a
    scale, must be learned in `fit`: otherwise test curves leak into each other."""
    for rows in (slice(0, 1), slice(4, 7)):
        part = applied(case.fit, case.example.test[rows])
        require(alike(part, case.output[rows]), "A curve's answer depends on the other curves.")


@Check
def saved_and_loaded(case: Case) -> None:
    """Keep only arrays, numbers, text, tuples and other Records in a fit's fields. Define each
    Record at the top level of a module, under a name that no other in the package has."""
    loaded = reloaded(case.fit, type(case.setting))
    # Clusters are sent settings and fits by pickle.
    _, sent = pickle.loads(pickle.dumps((case.setting, case.fit)))
    for copy, how in ((loaded, "saved and loaded"), (sent, "pickled")):
        output = applied(copy, case.example.test)
        require(alike(output, case.output, 1e-9), f"A fit answers differently once {how}.")


def reloaded(value: object, method: type[Method]) -> Any:
    """The value as a file would give it back. `method` need not be installed."""
    document, arrays = encode(value)
    document = json.loads(json.dumps(document, allow_nan=False))
    methods = {each.id: each for each in _kinds_of(Method) if hasattr(each, "id")}
    return decode(document, [array.copy() for array in arrays], {**methods, method.id: method})[0]


def _kinds_of(base: type[Method]) -> Iterator[type[Method]]:
    for method in base.__subclasses__():
        yield method
        yield from _kinds_of(method)


@Check
def views(case: Case) -> None:
    """Return a list of Plot, Table and Text from `views`, with arrays of equal length in each
    layer. Give `profiles` one value for each input feature, and `settled` parameter names."""
    fit, train, target = case.fit, case.example.train, case.example.target
    shown = fit.views(train, target)
    encode(shown)
    for view in shown:
        check_view(view, len(target))
    if case.example.form != "irregular":
        width = numbers(train)[0].size
        for name, profile in fit.profiles().items():
            require(profile.shape == (width,), f"'{name}' is {profile.shape}, not ({width},).")
            require(np.isfinite(profile).all(), f"'{name}' holds NaN or infinity.")
        if (selection := fit.selection()) is not None:
            columns = selection.columns.tolist()
            require(len(set(columns) & set(range(width))) == len(columns), "A point recurs.")
    for name in fit.settled():
        require(name in case.setting.parameters(), f"`settled` names {name}, not a parameter.")


CHECKS = (alone_or_in_a_batch, saved_and_loaded, views)
