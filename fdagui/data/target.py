"""What is to be predicted: classes or numbers."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fdagui.data.columns import Column, is_missing, is_numeric, texts
from fdagui.data.record import Array, Indices, Mask, Record

Goal: TypeAlias = Literal["classification", "regression"]

MOST_CODED_CLASSES = 20


class Target(Record):
    """One value for each curve. Methods get no missing value, and every class is present."""

    name: str
    values: NDArray[Any]
    """Positions in `classes` (-1 where missing), or numbers (NaN where missing)."""
    classes: tuple[str, ...] = ()
    goal: Goal = "regression"
    """Whether it holds classes or numbers. With `classes`, it is always classification."""

    def __post_init__(self) -> None:
        if self.classes:
            object.__setattr__(self, "goal", "classification")

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Indices | slice) -> "Target":
        return Target(self.name, self.values[rows], self.classes, self.goal)

    @property
    def known(self) -> Mask:
        coded = self.goal == "classification"
        known: Mask = self.values >= 0 if coded else np.isfinite(self.values)
        return known

    @property
    def counts(self) -> Indices:
        """The number of curves in each class."""
        return np.bincount(self.values + 1, minlength=len(self.classes) + 1)[1:]

    @property
    def matrix(self) -> Array:
        """(curves, classes) of zeros and ones, or the numbers as (curves, 1)."""
        if self.classes:
            indicators: Array = np.eye(len(self.classes)).take(self.values, axis=0)
            return indicators
        return self.values[:, None]


def evident_goal(column: Column) -> Goal:
    """Text is classes; so are two distinct numbers, or a few whole numbers that keep recurring."""
    if not is_numeric(column):
        return "classification"
    present = column[~is_missing(column)]
    levels = np.unique(present)
    whole = bool((levels == np.round(levels)).all())
    coded = whole and len(levels) <= min(MOST_CODED_CLASSES, len(present) / 2)
    # Codes count up one by one; 0, 10, 20, 50, 100, 200 are amounts.
    if coded and len(levels) > 4:
        coded = np.ptp(levels) < 1.5 * len(levels)
    return "classification" if coded or len(levels) <= 2 else "regression"


def as_target(name: str, column: Column, goal: Goal) -> Target:
    """`column` must be numeric for regression."""
    missing = is_missing(column)
    if goal == "regression":
        return Target(name, np.where(missing, np.nan, column))
    levels, codes = np.unique(column[~missing], return_inverse=True)
    values = np.full(len(column), -1)
    values[~missing] = codes
    return Target(name, values, tuple(texts(levels)), goal)
