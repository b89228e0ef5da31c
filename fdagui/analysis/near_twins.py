"""Replicates that no column marks: small sets of curves far closer to each other than to the rest.

Among independent curves of intrinsic dimension D, k·D·log(d[k+1] / d[k]) is a standard exponential
variable, d[k] being the distance to the k-th nearest neighbour. A set of k + 1 curves counts as
replicates when that gap is far too wide to be chance, and its members agree on who belongs.
"""

from collections.abc import Iterator

import numpy as np

from fdagui.analysis.splits import groups_per_class, renumbered
from fdagui.data import Array, Curves, Indices, Target

MOST_REPLICATES = 24
BINS = 96
BLOCK = 2_000
"""Neighbours are sought within blocks of similar curves, so that the cost stays linear."""
CLEAR_GAP = 12.0
COMMON_GAP = 4.0
"""The bar once many sets are found: the data then evidently come in replicates."""
FEWEST_GROUPS_IN_CLASS = 4


def near_twins(curves: Curves, target: Target) -> Iterator[Indices]:
    """Groupings of distinct curves: by their values, and by their shape with scatter removed."""
    if len(curves) < 10:
        return
    for features in _sketches(curves):
        groups = np.arange(len(curves))
        for block in _blocks(features, np.arange(len(curves))):
            groups[block] = block[_tight_sets(features[block])]
        if (groups != np.arange(len(groups))).any():
            yield _without_tight_classes(renumbered(groups), target)


def _sketches(curves: Curves) -> Iterator[Array]:
    starts = np.unique(np.linspace(0, len(curves.x), BINS, endpoint=False).astype(np.intp))
    binned = np.add.reduceat(curves.values, starts, axis=-1) / np.diff(starts, append=len(curves.x))
    centred = binned - binned.mean(axis=0)
    yield (centred / _positive(centred.std(axis=(0, 2), keepdims=True))).reshape(len(curves), -1)
    if len(starts) >= 8:
        slopes = np.diff(binned, axis=-1)
        slopes -= slopes.mean(axis=-1, keepdims=True)
        slopes /= _positive(np.linalg.norm(slopes, axis=-1, keepdims=True))
        yield (slopes - slopes.mean(axis=0)).reshape(len(curves), -1)


def _positive(scale: Array) -> Array:
    return np.where(scale > 0, scale, 1.0)


def _blocks(features: Array, rows: Indices) -> Iterator[Indices]:
    """Halve at the widest gap near the middle, along a direction of large spread."""
    if len(rows) <= BLOCK:
        yield rows
        return
    part = features[rows] - features[rows].mean(axis=0)
    along = part @ (part.T @ (part @ part[0]))
    order = np.argsort(along, kind="stable")
    third = len(rows) // 3
    cut = third + 1 + int(np.diff(along[order][third:-third]).argmax())
    yield from _blocks(features, rows[order[:cut]])
    yield from _blocks(features, rows[order[cut:]])


def _tight_sets(features: Array) -> Indices:
    """For each curve, the lowest-numbered member of its set."""
    count = len(features)
    own = np.arange(count)
    largest = min(MOST_REPLICATES, count // 4)
    reach = min(count - 1, largest + 12)
    norms = (features**2).sum(axis=1)
    squared = (-2 * features) @ features.T
    squared += norms
    squared[own, own] = np.inf
    nearest = np.sort(np.partition(squared, reach - 1, axis=1)[:, :reach], axis=1)
    # Below this floor, a distance is rounding error.
    floor = 1e-13 * norms.mean() + 1e-300
    gaps = np.diff(np.log(np.maximum(nearest + norms[:, None], floor)), axis=1) / 2
    gaps *= np.arange(1, reach)
    # The widest gap is the one under test, so it has no part in the estimate of 1 / D.
    usual = np.median((gaps.sum(axis=1) - gaps.max(axis=1)) / (reach - 2))
    if usual <= 0:
        return own
    others = gaps[:, :largest].argmax(axis=1)
    surprise = gaps[own, others] / usual
    suspects = np.flatnonzero(surprise > COMMON_GAP)
    within = squared[suspects] <= nearest[suspects, others[suspects], None]
    within[np.arange(len(suspects)), suspects] = True
    votes: dict[bytes, list[int]] = {}
    for row, members in zip(suspects, np.packbits(within, axis=1), strict=True):
        votes.setdefault(members.tobytes(), []).append(row)
    sets = [rows for rows in votes.values() if len(rows) == others[rows[0]] + 2]
    if sum(map(len, sets)) < count / 4:
        sets = [rows for rows in sets if surprise[rows].min() > CLEAR_GAP]
    leaders = own.copy()
    for rows in sets:
        leaders[rows] = rows[0]
    return leaders


def _without_tight_classes(groups: Indices, target: Target) -> Indices:
    """Dissolve sets that are a class or a large part of one, or whose numbers disagree."""
    if target.classes:
        dissolve = (groups_per_class(target, groups) < FEWEST_GROUPS_IN_CLASS)[target.values]
    else:
        sizes = np.bincount(groups)
        deviations = target.values - (np.bincount(groups, target.values) / sizes)[groups]
        spread = np.sqrt(np.bincount(groups, deviations**2) / sizes)
        # Few large clusters are kinds of sample, unless each has one value of the target.
        tolerance = 0.25 if len(sizes) >= 20 else 1e-9
        dissolve = (spread > tolerance * target.values.std())[groups]
    return renumbered(np.where(dissolve, len(groups) + np.arange(len(groups)), groups))
