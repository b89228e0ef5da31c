"""One setting fitted to one example, and ways to compare what steps give."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fdagui.conformance.examples import Example
from fdagui.data import Array, Curves, InputError, IrregularCurves
from fdagui.plugin.fits import Data, Fit, PredictorFit
from fdagui.plugin.methods import Form, Step
from fdagui.plugin.task import Monitor, Task

ROUNDING = 1e-5
"""Leaves room for work done in single precision."""


@dataclass(frozen=True)
class Case:
    setting: Step
    example: Example

    def __str__(self) -> str:
        parameters = self.setting.parameters()
        changed = [f"{n}={value}" for n, value in self.setting if value != parameters[n].default]
        return ", ".join([*changed, str(self.example)])

    def on(self, example: Example) -> "Case":
        return replace(self, example=example)

    @property
    def is_refused(self) -> bool:
        """Some settings rightly refuse some data, such as a cut that would leave nothing."""
        try:
            _ = self.fit
        except Exception as fault:
            # The checks meet any other fault again, and report it.
            return isinstance(fault, InputError)
        return False

    def task(self, monitor: Monitor | None = None) -> Task:
        return Task(0, np.arange(len(self.example.target)), monitor or Monitor())

    @cached_property
    def fit(self) -> Fit:
        return self.setting.fit(self.example.train, self.example.target, self.task())

    @cached_property
    def output(self) -> Data:
        """For the test curves."""
        return applied(self.fit, self.example.test)


def applied(fit: Any, data: Data) -> Data:
    output: Data = fit.predict(data) if isinstance(fit, PredictorFit) else fit.transform(data)
    return output


def form_of(data: object) -> Form | None:
    if isinstance(data, Curves):
        return "curves"
    if isinstance(data, IrregularCurves):
        return "irregular"
    return "features" if isinstance(data, np.ndarray) and data.ndim == 2 else None


def numbers(data: Data) -> Array:
    return data if isinstance(data, np.ndarray) else data.values


def alike(first: Data, second: Data, tolerance: float = ROUNDING) -> bool:
    """Whether they differ by no more than this share of the largest value."""
    if not isinstance(first, np.ndarray) and not isinstance(second, np.ndarray):
        return alike(first.x, second.x) and alike(first.values, second.values, tolerance)
    one, other = numbers(first), numbers(second)
    limit = tolerance * np.abs(other).max(initial=0)
    return one.shape == other.shape and bool((np.abs(one - other) <= limit).all())


def contrasts(predictions: Any) -> Array:
    """Adding a constant to all the class scores of a curve changes nothing, so take it away."""
    values = np.asarray(predictions, dtype=np.float64)
    return values - values.mean(axis=1, keepdims=True) if values.ndim == 2 else values
