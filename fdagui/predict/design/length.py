"""Records whose length gives the target away."""

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, Record, Target, within
from fdagui.predict.design.groups import means
from fdagui.predict.design.likeness import as_normal, orthonormal
from fdagui.predict.design.sketch import extents

_GOES_WITH = 2.6
_SHORTEST_SHARE = 0.2
"""Of the median length: a shared range that is shorter says little of the curves."""


class Lengths(Record):
    """Where the records start or end goes with the target."""

    shared: tuple[float, float] | None
    """The range that all cover; None if there is too little of it."""
    stretched: bool = False
    """Whether the recipe puts each curve on its own length, so that none was cut."""


def telling_lengths(curves: AnyCurves, target: Target) -> Lengths | None:
    starts, ends = extents(curves)
    if max(_association(starts, target), _association(ends, target)) < _GOES_WITH:
        return None
    low, high = float(starts.max()), float(ends.min())
    if high - low < _SHORTEST_SHARE * np.median(ends - starts):
        return Lengths(None)
    part = within(curves, low, high)
    points = len(part.x) if isinstance(part, Curves) else np.diff(part.offsets).min()
    return Lengths((low, high) if points > 1 else None)


def _association(values: Array, target: Target) -> float:
    """Kruskal and Wallis's or Spearman's test, in standard errors of a normal variable."""
    if not np.ptp(values):
        return 0.0
    levels = np.unique(values, return_inverse=True)[1]
    ranks = means(np.argsort(np.argsort(values))[:, None].astype(np.float64), levels)[levels]
    matrix = target.matrix / (np.ptp(target.matrix) or 1)
    known = orthonormal(matrix - matrix.mean(axis=0), matrix.shape[1])
    explained = ((known.T @ orthonormal(ranks - ranks.mean(), 1)) ** 2).sum()
    degrees = max(1, known.shape[1])
    return as_normal((len(values) - 1) * explained / degrees, degrees)
