"""Working through many rows without large temporary arrays."""

from collections.abc import Callable, Iterator

import numpy as np

from fdagui.plugin import Array, Indices, Target


def row_blocks(rows: int, width: int, values: int = 1 << 17) -> Iterator[slice]:
    """Consecutive rows, about `values` numbers at a time."""
    step = max(1, values // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def rowwise(function: Callable[[Array], Array], values: Array, block: int = 1 << 17) -> Array:
    """A function of (rows, points), applied along the last axis a cache-sized block at a time."""
    rows = values.reshape(-1, values.shape[-1])
    parts = row_blocks(*rows.shape, block)
    first = function(rows[next(parts, slice(0))])
    result = np.empty((len(rows), first.shape[1]))
    result[: len(first)] = first
    for part in parts:
        result[part] = function(rows[part])
    return result.reshape(*values.shape[:-1], first.shape[1])


def spread_rows(rows: int, most: int) -> Indices:
    """At most `most` rows, spread over all of them with no period that classes could share."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def sample_rows(target: Target, most: int) -> Indices:
    """About `most` rows, with some of every class however rare."""
    rows = spread_rows(len(target), most)
    if not target.classes or len(rows) == len(target):
        return rows
    rare = np.flatnonzero(target[rows].counts < 5)
    return np.unique(
        np.concatenate([rows, *(np.flatnonzero(target.values == k)[:5] for k in rare)])
    )
