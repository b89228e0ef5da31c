"""A fitted recipe: from curves to probabilities or numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fdagui.data import Array, Curves, Indices, InputError, Record, Target
from fdagui.plugin import Data, Fit, PredictorFit, Preprocessor, Selection, Step, Task, Value
from fdagui.recipes.probabilities import softmax
from fdagui.recipes.text import value_text

BATCH_VALUES = 8_000_000


class FittedStep(Record):
    method: Step
    fit: Fit

    def transform(self, data: Data) -> Data:
        fit: Any = self.fit
        output: Data = fit.transform(as_input(self.method, data))
        return output

    @property
    def settings(self) -> dict[str, Value]:
        """The values that were used, for the parameters that matter."""
        parameters = self.method.parameters()
        values = {**vars(self.method), **self.fit.settled()}
        return {name: values[name] for name in parameters if parameters[name].matters(values)}

    def __str__(self) -> str:
        """Recipe text with every number spelled out, and other parameters where they differ."""
        parameters = self.method.parameters()
        shown = [
            f"{name}={value_text(float(f'{value:.6g}') if isinstance(value, float) else value)}"
            for name, value in self.settings.items()
            if parameters[name].candidates or value != parameters[name].default
        ]
        return f"{self.method.id}({', '.join(shown)})" if shown else self.method.id


class Unanimous(PredictorFit):
    """Stands in for the predictor where a training fold holds a single class."""

    def predict(self, data: Any, /) -> Array:
        return np.zeros((len(data), 1))


class Chain(Record):
    steps: tuple[FittedStep, ...]
    learned_classes: Indices
    """Which of the study's `class_count` classes were in the training curves."""
    class_count: int
    sharpness: float = 1.0
    """Scores are multiplied by this: before the softmax, or beside covariates."""
    offsets: Array | None = None
    """Added to the predictor's scores, so that each class counts equally."""
    effects: Array | None = None
    """(terms, learned classes or 1): what the covariates add, after `sharpness`."""

    def __str__(self) -> str:
        return " | ".join(map(str, self.steps))

    def scores(self, data: Data, start: int = 0) -> Array:
        """(curves, learned classes or 1), for data that have been through `start` steps."""
        size = max(1, BATCH_VALUES // max(1, width(data)))
        if len(data) > size:
            batches = (data[first : first + size] for first in range(0, len(data), size))
            return np.concatenate([self.scores(batch, start) for batch in batches])
        last = self.steps[-1]
        fit: Any = last.fit
        scores: Array = fit.predict(as_input(last.method, transformed(self.steps[start:-1], data)))
        if not np.isfinite(scores).all():
            raise InputError(f"'{self}' gave an answer that is not a finite number.")
        scores = np.asarray(scores, dtype=np.float64).reshape(len(data), -1)
        return scores if self.offsets is None else scores + self.offsets

    def outputs(self, data: Data, start: int = 0, terms: Array | None = None) -> Array:
        """Probabilities as (curves, classes), or numbers as (curves, 1).

        Without the `terms` of their covariates, curves count as average in them.
        """
        return self.from_scores(self.scores(data, start), terms)

    def from_scores(self, scores: Array, terms: Array | None = None) -> Array:
        scores = scores * self.sharpness
        if terms is not None and self.effects is not None:
            scores = scores + terms @ self.effects
        if not self.class_count:
            return scores
        probabilities = np.zeros((len(scores), self.class_count))
        probabilities[:, self.learned_classes] = softmax(scores)
        return probabilities

    @property
    def selection(self) -> Selection | None:
        return next(filter(None, (step.fit.selection() for step in self.steps)), None)

    @property
    def reads(self) -> tuple[float, float]:
        """The range of x that the chain depends on."""
        first = self.steps[0].method
        return first.reads() if isinstance(first, Preprocessor) else (-np.inf, np.inf)


def fit_steps(
    settings: Iterable[Step], data: Data, target: Target | None, task: Task
) -> tuple[FittedStep, ...]:
    """Each step fitted on what the one before gives. Only steps that use no target get None."""
    given: Any = target
    steps: list[FittedStep] = []
    for setting in settings:
        task.check()
        data = as_input(setting, transformed(steps[-1:], data))
        steps.append(FittedStep(setting, setting.fit(data, given, task)))
    return tuple(steps)


def references(steps: Iterable[FittedStep]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (step.method.citation for step in steps))))


def transformed(steps: Iterable[FittedStep], data: Data) -> Data:
    for step in steps:
        data = step.transform(data)
    return data


def as_input(method: Step, data: Data) -> Data:
    """The data in a form that the method takes."""
    if isinstance(data, Curves) and "curves" not in method.takes:
        return data.as_features() if "features" in method.takes else data.as_irregular()
    return data


def width(data: Data) -> int:
    """Values for each curve."""
    values = data if isinstance(data, np.ndarray) else data.values
    return values.size // max(1, len(data))
