"""Working through many rows without large temporary arrays."""

from collections.abc import Callable, Iterator

import numpy as np

from fdagui.plugin import Array, Indices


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
