"""What is to be predicted: classes or numbers."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fdagui.data.amounts import read_amounts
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
    unit: str = ""
    """Of numbers that were typed with one."""

    def __post_init__(self) -> None:
        if self.classes:
            object.__setattr__(self, "goal", "classification")

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Indices | slice) -> "Target":
        return Target(self.name, self.values[rows], self.classes, self.goal, self.unit)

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
    """Words are classes; so are two distinct numbers, or a few whole ones that keep recurring."""
    if not is_numeric(column):
        return "regression" if _are_typed_amounts(column) else "classification"
    present = column[~is_missing(column)]
    levels = np.unique(present)
    whole = bool((levels == np.round(levels)).all())
    coded = whole and len(levels) <= min(MOST_CODED_CLASSES, len(present) / 2)
    # Codes count up one by one; 0, 10, 20, 50, 100, 200 are amounts.
    if coded and len(levels) > 4:
        coded = np.ptp(levels) < 1.5 * len(levels) or _count_in_series(levels)
    return "classification" if coded or len(levels) <= 2 else "regression"


def _count_in_series(levels: Column) -> bool:
    """As 101, 102, 201, 202, 304 do: a first digit for the series, and a last that counts."""
    steps = np.diff(levels)
    counting = np.mean(steps == 1) >= 1 / 3 and steps.max() >= 5
    return counting and any(
        levels[0] > base and (levels % base).max() <= min(0.6 * base, 20)
        for base in (10, 100, 1000)
    )


def _are_typed_amounts(column: Column) -> bool:
    """Several numbers, which are text only for a unit or a detection limit."""
    if not any(cell.lstrip("<>≤≥ +-−.,")[:1].isdigit() for cell in np.unique(column)[:50].tolist()):
        return False
    amounts = read_amounts(column)
    levels = np.unique(amounts.values[~np.isnan(amounts.values)])
    limited = (amounts.below | amounts.above).any()
    if (
        amounts.unread.any()
        or len(levels) <= 4
        or not (amounts.unit or limited or (levels % 1).any())
    ):
        return False
    # '1a' to '6a' are names.
    return bool(
        limited or (levels % 1).any() or (np.diff(levels) != 1).any() or len(amounts.unit) > 1
    )


def as_target(name: str, column: Column, goal: Goal) -> Target:
    """`column` must be numeric for regression."""
    missing = is_missing(column)
    if goal == "regression":
        return Target(name, np.where(missing, np.nan, column))
    levels, codes = np.unique(column[~missing], return_inverse=True)
    values = np.full(len(column), -1)
    values[~missing] = codes
    return Target(name, values, tuple(texts(levels)), goal)
