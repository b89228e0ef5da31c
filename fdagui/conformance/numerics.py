"""Checks on data that real laboratories produce, and that trip up numerical code."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fdagui.conformance import steps
from fdagui.conformance.case import Case, numbers
from fdagui.conformance.checking import Broken, Check, explained, require
from fdagui.conformance.examples import Example
from fdagui.data import Array, InputError, IrregularCurves
from fdagui.plugin.fits import Data
from fdagui.plugin.methods import Predictor

_CONSTANT = 7
"""The point at which all the curves of one example agree."""


@Check
def learns(case: Case) -> None:
    """Give the likeliest class the highest score, with columns in the order of `target.classes`.
    Choose defaults that work on plain data."""
    if isinstance(case.setting, Predictor):
        predicted, truth = numbers(case.output), case.example.truth
        if truth.classes:
            right = np.mean(predicted.argmax(axis=1) == truth.values)
            require(right > 0.5, f"It gets only {right:.0%} of an easy problem right.")
        else:
            left = np.mean((predicted - truth.values) ** 2) / np.var(truth.values)
            require(left < 0.8, "On an easy problem it does hardly better than the mean.")


@Check
def any_units(case: Case) -> None:
    """Take thresholds, widths and penalties relative to the data's own scale, as with Relative,
    and never add a fixed epsilon. If units matter by nature, set `depends_on_units = True`."""
    if case.setting.depends_on_units:
        return
    example, curves = case.example, case.example.curves
    rescaled = {
        "values times 1e-18": example.with_values(curves.values * 1e-18),
        "values times 1e9": example.with_values(curves.values * 1e9),
        "x in metres": replace(example, curves=replace(curves, x=curves.x * 1e-9)),
    }
    if not example.labels.classes:
        labels = replace(example.labels, values=example.labels.values * 1e-9)
        rescaled["the target times 1e-9"] = replace(example, labels=labels)
    for change, other in rescaled.items():
        output = _checked(case.on(other), change).output
        if not isinstance(case.setting, Predictor):
            same = _same_pattern(output, case.output)
        elif example.labels.classes:
            same = np.array_equal(numbers(output).argmax(1), numbers(case.output).argmax(1))
        else:
            restored = numbers(output) * example.labels.values[0] / other.labels.values[0]
            same = np.abs(restored - numbers(case.output)).max() < 0.1 * example.labels.values.std()
        require(same, f"The answer changes with {change}.")


def _same_pattern(first: Data, second: Data) -> bool:
    """Whether each feature is the same, but for its offset, scale and sign."""
    one, other = _standardised(first), _standardised(second)
    if one.shape != other.shape:
        return False
    return bool(np.abs(one * np.sign((one * other).sum(axis=0)) - other).max() < 0.02)


def _standardised(data: Data) -> Array:
    values = data.values.T if isinstance(data, IrregularCurves) else numbers(data)
    values = values.reshape(len(values), -1).astype(np.float64)
    centred = values - values.mean(axis=0)
    sizes = np.linalg.norm(centred, axis=0)
    # A feature that never varies holds only rounding.
    varies = sizes > 1e-9 * np.linalg.norm(values, axis=0)
    if values.shape[1] > 2:
        varies &= sizes > 1e-9 * sizes.max()
    standardised: Array = centred / np.where(varies, sizes, np.inf)
    return standardised


@Check
def awkward_data(case: Case) -> None:
    """Guard each division by a spread or a norm, cap sizes at what the data allow, and work along
    the last axis so that channels follow. To refuse such data, raise InputError with the reason."""
    for what, example in _awkward(case.example):
        try:
            awkward = _checked(case.on(example), what)
        except InputError:
            continue
        if what == "a constant column" and (selection := awkward.fit.selection()) is not None:
            require(_CONSTANT not in selection.columns, "It selects a constant column.")
            require(selection.relevance[_CONSTANT] == 0, "A constant column has some relevance.")


def _awkward(example: Example) -> Iterator[tuple[str, Example]]:
    form, classes, values = example.form, len(example.labels.classes), example.curves.values
    constant, zeros = values.copy(), values.copy()
    constant[..., _CONSTANT] = 0.1
    zeros[[0, -1]] = 0
    yield "a constant column", example.with_values(constant)
    yield "a curve of zeros", example.with_values(zeros)
    yield "curves that are all the same", example.with_values(values[[0] * len(values)])
    yield "4 curves", Example.of(form, min(classes, 2), count=4)
    yield "10 curves of 200 points", Example.of(form, min(classes, 2), count=10, points=200)
    yield "curves of 3 points", Example.of(form, classes, points=3)
    if form != "features":
        yield "regions cut out", replace(example, curves=replace(example.curves, breaks=(9, 10)))
        yield "3 channels", Example.of(form, classes, channels=3)
    if not classes:
        flat = replace(example.labels, values=np.full(len(values), 2.0))
        yield "a target that never varies", replace(example, labels=flat)
        return
    yield "12 classes", Example.of(form, 12)
    codes = np.arange(len(values)) % 2
    codes[0] = 2
    yield "a class of one curve", replace(example, labels=replace(example.labels, values=codes))


def _checked(case: Case, what: str) -> Case:
    """The case, once its output and views are known to be sound."""
    try:
        steps.fits.run(case)
        steps.views.run(case)
    except InputError:
        raise
    except Exception as fault:
        raise Broken(f"With {what}: {explained(fault)}") from fault
    return case


CHECKS = (learns, any_units, awkward_data)
