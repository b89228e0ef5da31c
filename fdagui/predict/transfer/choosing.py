"""Try each way to transfer a model, and weigh them by leaving standards out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fdagui.data import Array, Indices, Record
from fdagui.predict.transfer.corrections import (
    Averaged,
    Blind,
    Correction,
    InTurn,
    Offset,
    Piecewise,
)

METHODS = {
    "bias": "Bias correction",
    "slope": "Bias and slope correction",
    "piecewise": "Piecewise direct standardisation",
    "blind": "Blind to the differences",
    "piecewise_blind": "Piecewise, then blind",
}
_PRIOR = np.array([1.0, 0.5, 0.5, 3.0, 1.0])
"""Making the model blind is the surest bet, so a few standards must speak clearly against it."""
_SHARPNESS = 2.0

Outputs = Callable[[Array], Array]
"""The old model, from values on its grid to (curves, outputs)."""


class Adjustment(Record):
    """outputs = intercept + slope × the old model's outputs for the corrected curves."""

    correction: Correction
    slope: float = 1.0
    intercept: float = 0.0

    def outputs(self, model: Outputs, values: Array) -> Array:
        return self.intercept + self.slope * model(self.correction.apply(values))


@dataclass(frozen=True)
class Standards:
    old: Array
    new: Array
    """The same samples, both on the model's grid."""
    usual: Array
    """Other curves like those of the old instrument."""
    model: Outputs
    numeric: bool

    def __getitem__(self, rows: Indices) -> "Standards":
        return Standards(self.old[rows], self.new[rows], self.usual, self.model, self.numeric)

    def adjustments(self) -> list[Adjustment]:
        """One for each of METHODS."""
        old, new, usual = self.old, self.new, np.concatenate([self.usual, self.old[:100]])
        offset, piecewise = Offset.of(old, new), Piecewise.of(old, new)
        both = InTurn((piecewise, Blind.of(old, piecewise.apply(new), usual)))
        slope = 1.0
        if self.numeric and np.ptp(moved := self.model(offset.apply(new))[:, 0]):
            slope = float(np.cov(moved, self.model(old)[:, 0])[0, 1] / moved.var(ddof=1))
        ways = (
            (offset, 1.0),
            (offset, slope),
            (piecewise, 1.0),
            (Blind.of(old, new, usual), 1.0),
            (both, 1.0),
        )
        return [self.unbiased(*way) for way in ways]

    def unbiased(self, correction: Correction, slope: float) -> Adjustment:
        if not self.numeric:
            return Adjustment(correction)
        left = self.model(self.old) - slope * self.model(correction.apply(self.new))
        return Adjustment(correction, slope, float(left.mean()))

    def combined(self, adjustments: list[Adjustment], weights: Array) -> Adjustment:
        correction = Averaged(tuple(each.correction for each in adjustments), weights)
        return self.unbiased(correction, float(weights @ [each.slope for each in adjustments]))


@dataclass(frozen=True)
class Choice:
    adjustment: Adjustment
    weights: Array
    errors: Array
    """For each of METHODS: the root mean square distance of left-out standards from their old
    outputs."""
    held_out: Array
    """Each standard's outputs, from an adjustment and weights that it had no part in."""
    corrected: Array
    """Its curve, corrected likewise."""


def choose(
    standards: Standards, folds: list[tuple[Indices, Indices]], check: Callable[[], None]
) -> Choice:
    wanted = standards.model(standards.old)
    squares, tried = np.zeros((len(wanted), len(METHODS))), []
    for train, test in folds:
        check()
        tried.append(standards[train].adjustments())
        for column, each in enumerate(tried[-1]):
            errors = each.outputs(standards.model, standards.new[test]) - wanted[test]
            squares[test, column] = (errors**2).mean(axis=1)
    held_out, corrected = np.zeros_like(wanted), np.zeros_like(standards.new)
    for (train, test), adjustments in zip(folds, tried, strict=True):
        own = standards[train].combined(adjustments, _weights(squares[train]))
        held_out[test] = own.outputs(standards.model, standards.new[test])
        corrected[test] = own.correction.apply(standards.new[test])
    weights = _weights(squares)
    adjustment = standards.combined(standards.adjustments(), weights)
    return Choice(adjustment, weights, np.sqrt(squares.mean(axis=0)), held_out, corrected)


def _weights(squares: Array) -> Array:
    """The best method leads. With few standards it may only be lucky, so close rivals share."""
    errors = squares.mean(axis=0) + 1e-300
    weights = _PRIOR * (errors.min() / errors) ** _SHARPNESS
    return np.asarray(weights / weights.sum())
