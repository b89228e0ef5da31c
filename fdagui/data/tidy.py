"""Turn values as they were given into Curves, saying what had to be repaired."""

import numpy as np

from fdagui.data.curves import Axes, Curves
from fdagui.data.errors import InputError, counted, listing
from fdagui.data.record import Array

MOST_VALUES = 250_000_000


def check_size(values: int) -> None:
    if values > MOST_VALUES:
        raise InputError(f"There are {values:,} values; the limit is {MOST_VALUES:,}.")


def tidy_curves(x: Array, values: Array, axes: Axes) -> tuple[Curves, list[str]]:
    """Sort x and average repeated x values. `values` is (curves, channels, points)."""
    check_size(values.size)
    if not values.size:
        raise InputError("There are no curves.")
    if not np.isfinite(x).all():
        raise InputError("Some x values are missing or infinite.")
    notes = []
    if (np.diff(x) < 0).any():
        order = np.argsort(x, kind="stable")
        x, values = x[order], values.take(order, axis=-1)
        notes.append("The x values were sorted into ascending order.")
    if infinite := int(np.count_nonzero(np.isinf(values))):
        values = np.where(np.isinf(values), np.nan, values)
        notes.append(f"Treated as missing: {counted(infinite, 'infinite value')}.")
    distinct, starts, copies = np.unique(x, return_index=True, return_counts=True)
    if len(distinct) < len(x):
        present = np.add.reduceat(~np.isnan(values), starts, axis=-1, dtype=np.intp)
        with np.errstate(invalid="ignore"):
            values = np.add.reduceat(np.nan_to_num(values), starts, axis=-1) / present
        repeated = listing(f"{value:g}" for value in distinct[copies > 1])
        notes.append(f"Values at a repeated x were averaged: x = {repeated}.")
    if missing := int(np.count_nonzero(np.isnan(values))):
        notes.append(
            f"{counted(missing, 'value is', 'values are')} missing; "
            "analyses fill gaps from each curve's own neighbouring points."
        )
    return Curves(distinct, np.ascontiguousarray(values), axes), notes
