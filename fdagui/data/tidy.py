"""Turn values as they were given into Curves, saying what had to be repaired."""

import numpy as np

from fdagui.data.curves import Axes, Curves
from fdagui.data.errors import InputError, counted, listing
from fdagui.data.record import Array

MOST_VALUES = 250_000_000
_LARGEST = 1e150
"""Larger numbers overflow when squared: they are an instrument's marks for 'no value'."""


def check_size(values: int) -> None:
    if values > MOST_VALUES:
        raise InputError(
            f"There are about {values:,} values; the limit is {MOST_VALUES:,}. "
            "Use fewer curves or points."
        )


def tidy_curves(x: Array, values: Array, axes: Axes) -> tuple[Curves, list[str]]:
    """Sort x and average repeated x values. `values` is (curves, channels, points)."""
    check_size(values.size)
    if not values.size:
        raise InputError("There are no curves.")
    notes = []
    rising = (x[1:] > x[:-1]).all()
    if not rising and (x[1:] < x[:-1]).any():
        order = np.argsort(x, kind="stable")
        x, values = x[order], values.take(order, axis=-1)
        notes.append("The x values were sorted into ascending order.")
    if not (x[0] > -_LARGEST and x[-1] < _LARGEST) or (not rising and np.isnan(x).any()):
        raise InputError("Some x values are missing or infinite.")
    complete = values.min() > -_LARGEST and values.max() < _LARGEST
    if not complete and (infinite := (values >= _LARGEST) | (values <= -_LARGEST)).any():
        values = np.where(infinite, np.nan, values)
        notes.append(f"Treated as missing: {counted(int(infinite.sum()), 'infinite value')}.")
    if not rising and (x[1:] == x[:-1]).any():
        x, starts, copies = np.unique(x, return_index=True, return_counts=True)
        values = average_runs(values, starts)
        repeated = listing(f"{value:g}" for value in x[copies > 1])
        notes.append(f"Values at a repeated x were averaged: x = {repeated}.")
    if not complete:
        notes += gap_notes(values)
    return Curves(np.ascontiguousarray(x), np.ascontiguousarray(values), axes), notes


def average_runs(values: Array, starts: np.ndarray) -> Array:
    """The mean of the values present in each run along the last axis."""
    present = np.add.reduceat(~np.isnan(values), starts, axis=-1, dtype=np.intp)
    with np.errstate(invalid="ignore"):
        means: Array = np.add.reduceat(np.nan_to_num(values), starts, axis=-1) / present
    return means


def gap_notes(values: Array) -> list[str]:
    missing = np.isnan(values)
    if missing.all():
        raise InputError("The curves have no values.")
    notes = []
    if count := int(np.count_nonzero(missing)):
        notes.append(
            f"{counted(count, 'value is', 'values are')} missing; "
            "analyses fill gaps from each curve's own neighbouring points."
        )
    if short := int(missing[..., [0, -1]].any(axis=(1, 2)).sum()):
        notes.append(
            f"{counted(short, 'curve lacks', 'curves lack')} the start or the end of the x range. "
            "Analyses repeat the nearest value there, unless the recipe crops that part."
        )
    return notes
