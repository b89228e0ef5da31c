"""Turn values as they were given into Curves, saying what had to be repaired."""

import numpy as np

from fdagui.data import sweeps
from fdagui.data.curves import Axes, Curves
from fdagui.data.errors import InputError, counted, listing
from fdagui.data.record import Array
from fdagui.data.remarks import Note

MOST_VALUES = 250_000_000
_LARGEST_RATIO, _ALWAYS_UNPACKED = 100, 64_000_000
_OWN_LENGTHS = (
    "Predictions use the range that all share. To use more, exclude the short curves, or start "
    "the recipe with stretch."
)
_LARGEST = 1e150
"""Larger numbers overflow when squared: they are an instrument's marks for 'no value'."""


def check_size(values: int) -> None:
    if values > MOST_VALUES:
        raise InputError(
            f"There are about {values:,} values; the limit is {MOST_VALUES:,}. "
            "Use fewer curves or points."
        )


def check_unpacked(size: int, packed: int) -> None:
    """Refuse a compressed file whose content, of `size` bytes, is out of all proportion to it."""
    limit = min(max(_LARGEST_RATIO * packed, _ALWAYS_UNPACKED), 16 * MOST_VALUES)
    if size > limit:
        raise InputError(
            f"It unpacks to over {limit // 1_000_000:,} MB, the limit for a file of its size. "
            "If it is sound, unpack it first, or save it without compression."
        )


def tidy_curves(x: Array, values: Array, axes: Axes) -> tuple[Curves, list[str]]:
    """Sort x and average repeated x values, but keep sweeps apart.

    `values` is (curves, channels, points).
    """
    check_size(values.size)
    if not values.size:
        raise InputError("There are no curves.")
    notes: list[str] = []
    rising = (x[1:] > x[:-1]).all()
    if not rising and (swept := sweeps.as_channels(x, values, axes)):
        x, values, axes = swept
        notes.append(
            Note(
                "sweeps",
                f"x is swept more than once; each sweep is a channel: {listing(axes.channels)}.",
            )
        )
    elif not rising and sweeps.returns(x):
        x, axes = sweeps.along_path(x), sweeps.path_axes(axes)
        notes.append(sweeps.ALONG_PATH)
    elif not rising and (x[1:] < x[:-1]).any():
        order = np.argsort(x, kind="stable")
        x, values = x[order], values.take(order, axis=-1)
        notes.append(Note("sorted", "The x values were sorted into ascending order."))
    if not (x[0] > -_LARGEST and x[-1] < _LARGEST) or (not rising and np.isnan(x).any()):
        raise InputError("Some x values are missing or infinite.")
    complete = values.min() > -_LARGEST and values.max() < _LARGEST
    if not complete and (infinite := (values >= _LARGEST) | (values <= -_LARGEST)).any():
        values = np.where(infinite, np.nan, values)
        notes.append(
            Note(
                "infinite", f"Treated as missing: {counted(int(infinite.sum()), 'infinite value')}."
            )
        )
    if not rising and (x[1:] == x[:-1]).any():
        x, starts, copies = np.unique(x, return_index=True, return_counts=True)
        values = average_runs(values, starts)
        repeated = listing(f"{value:g}" for value in x[copies > 1])
        notes.append(Note("averaged", f"Values at a repeated x were averaged: x = {repeated}."))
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
    notes: list[str] = []
    before = np.logical_and.accumulate(missing, axis=-1)
    beyond = before | np.logical_and.accumulate(missing[..., ::-1], axis=-1)[..., ::-1]
    if count := int(np.count_nonzero(missing & ~beyond)):
        notes.append(
            Note(
                "gaps",
                f"{counted(count, 'value is', 'values are')} missing; "
                "analyses fill gaps from each curve's own neighbouring points.",
            )
        )
    if short := int(beyond.any(axis=(1, 2)).sum()):
        shared = np.count_nonzero(~beyond[~missing.all(axis=-1)].any(axis=0))
        text = (
            f"{counted(short, 'curve lacks', 'curves lack')} the start or the end of the x range, "
            f"so only {shared:,} of the {values.shape[-1]:,} points lie within every curve. "
        )
        notes.append(Note("lengths", text + _OWN_LENGTHS))
    return notes
