"""Replicates that no column marks: small sets of curves far closer to each other than to the rest.

Among independent curves of intrinsic dimension D, k·D·log(d[k+1] / d[k]) is a standard exponential
variable, d[k] being the distance to the k-th nearest neighbour. Sets of k + 1 curves count as
replicates when that gap is far too wide to be chance: for one set, or on average over all curves.
"""

from collections.abc import Iterator

import numpy as np

from fdagui.analysis.splits import groups_per_class, renumbered
from fdagui.data import Array, Curves, Indices, Target

MOST_REPLICATES = 24
FEWEST_GROUPS_IN_CLASS = 4
_BINS = 128
_BLOCK = 1_000
"""Neighbours are sought within blocks of similar curves, so that the cost stays linear."""
_CLEAR_GAP = 16.0
_COMMON_GAP = 4.0
"""The bar for one set once many are found: the data then evidently come in replicates."""
_CLEAR_Z = 5.0


def near_twins(curves: Curves, target: Target) -> Iterator[Indices]:
    """Groupings of distinct curves. Each is evidence on its own."""
    if len(curves) < 10:
        return
    sketches = list(_sketches(curves))
    if (runs := _runs(sketches, target)) is not None:
        yield runs
        return
    for features in sketches:
        groups = np.arange(len(curves))
        for block in _blocks(features, np.arange(len(curves))):
            groups[block] = block[_tight_sets(features[block])]
        if (groups != np.arange(len(groups))).any():
            yield _without_tight_classes(renumbered(groups), target)


def _sketches(curves: Curves) -> Iterator[Array]:
    """Short summaries: the values, a smoother copy, and the shape with scatter removed."""
    binned = _binned(curves.values, _BINS)
    centred = binned - binned.mean(axis=0)
    centred /= _positive(centred.std(axis=(0, 2), keepdims=True))
    yield centred.reshape(len(curves), -1)
    if len(curves.x) >= _BINS // 4:
        yield _binned(centred, _BINS // 8).reshape(len(curves), -1)
    if len(curves.x) >= 8:
        slopes = np.diff(binned, axis=-1)
        slopes -= slopes.mean(axis=-1, keepdims=True)
        slopes /= _positive(np.linalg.norm(slopes, axis=-1, keepdims=True))
        yield (slopes - slopes.mean(axis=0)).reshape(len(curves), -1)


def _binned(values: Array, bins: int) -> Array:
    points = values.shape[-1]
    starts = np.unique(np.arange(bins) * points // bins)
    return np.asarray(np.add.reduceat(values, starts, axis=-1) / np.diff(starts, append=points))


def _positive(scale: Array) -> Array:
    return np.where(scale > 0, scale, 1.0)


def _runs(sketches: list[Array], target: Target) -> Indices | None:
    """Replicates measured one after another: runs of rows, of one length, that are more alike
    than one run is to the next of its class."""
    count, strongest, found = len(target), 0.0, None
    for size in range(2, min(MOST_REPLICATES, count // 10) + 1):
        if count % size or np.ptp(target.values.reshape(-1, size), axis=1).any():
            continue
        groups, values = np.arange(count) // size, target.values[::size]
        if target.classes and groups_per_class(target, groups).min() < FEWEST_GROUPS_IN_CLASS:
            continue
        order = np.argsort(values, kind="stable")
        pairs = (
            np.diff(values[order]) == 0 if target.classes else np.ones(len(order) - 1, dtype=bool)
        )
        for features in sketches:
            runs = features.reshape(-1, size, features.shape[1])[order]
            inside = np.log(np.linalg.norm(np.diff(runs, axis=1), axis=2) + 1e-150).mean(axis=1)
            between = np.log(np.linalg.norm(runs[1:, 0] - runs[:-1, -1], axis=1) + 1e-150)
            contrast = (between - inside[1:])[pairs]
            if contrast.mean() > max(
                strongest, _CLEAR_Z * contrast.std(ddof=1) / len(contrast) ** 0.5
            ):
                strongest, found = float(contrast.mean()), groups
    return found


def _blocks(features: Array, rows: Indices) -> Iterator[Indices]:
    """Halve at the widest gap near the middle, along a direction of large spread."""
    if len(rows) <= _BLOCK:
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
    """For each curve, one member of its set."""
    count = len(features)
    own = np.arange(count)
    largest = min(MOST_REPLICATES, count // 4)
    reach = min(count - 1, largest + 12)
    norms = (features**2).sum(axis=1)
    # Squared distances, but for each row's own norm, which does not change its order.
    far = (-2 * features) @ features.T
    far += norms
    far[own, own] = np.inf
    nearest = np.sort(np.partition(far, reach - 1, axis=1)[:, :reach], axis=1)
    # Below this floor, a distance is rounding error.
    squared = np.maximum(nearest + norms[:, None], 1e-13 * norms.mean() + 1e-300)
    gaps = np.diff(np.log(squared), axis=1) * np.arange(1, reach)
    usual = np.median(gaps.mean(axis=0))
    if usual <= 0:
        return own
    surprise = gaps[:, :largest] / usual
    leaders = _closed_sets(far, nearest, surprise)
    # Capped, so that a few close pairs do not speak for all the curves.
    typical = np.minimum(surprise, 6).mean(axis=0)
    z = (typical - 1.3) * np.sqrt(count / np.arange(2, largest + 2))
    others = int(typical.argmax())
    if z[others] > _CLEAR_Z and typical[others] > 2:
        _join_nearest(
            leaders,
            np.where(far <= nearest[:, others, None], far + norms[:, None], np.inf),
            others + 2,
        )
    return leaders


def _closed_sets(far: Array, nearest: Array, surprise: Array) -> Indices:
    """Sets beyond a surprising gap, whose members all agree on who belongs."""
    others, widest = surprise.argmax(axis=1), surprise.max(axis=1)
    suspects = np.flatnonzero(widest > _COMMON_GAP)
    within = far[suspects] <= nearest[suspects, others[suspects], None]
    within[np.arange(len(suspects)), suspects] = True
    votes: dict[bytes, list[int]] = {}
    for row, members in zip(suspects, np.packbits(within, axis=1), strict=True):
        votes.setdefault(members.tobytes(), []).append(row)
    sets = [rows for rows in votes.values() if len(rows) == others[rows[0]] + 2]
    if sum(map(len, sets)) < len(far) / 4:
        sets = [rows for rows in sets if widest[rows].min() > _CLEAR_GAP]
    leaders = np.arange(len(far))
    for rows in sets:
        leaders[rows] = rows[0]
    return leaders


def _join_nearest(leaders: Indices, distances: Array, size: int) -> None:
    """Join sets along the finite distances, shortest first, up to the size that the data show."""
    pairs = np.argwhere(np.isfinite(distances))
    sizes = np.bincount(leaders, minlength=len(leaders))
    for pair in pairs[np.argsort(distances[tuple(pairs.T)], kind="stable")]:
        first, second = leaders[pair]
        if first != second and sizes[first] + sizes[second] <= size:
            leaders[leaders == second] = first
            sizes[first] += sizes[second]


def _without_tight_classes(groups: Indices, target: Target) -> Indices:
    """Dissolve sets that are a class or a large part of one, or whose numbers disagree."""
    sizes = np.bincount(groups)
    if target.classes:
        dissolve = (groups_per_class(target, groups) < FEWEST_GROUPS_IN_CLASS)[target.values]
        dissolve |= sizes[groups] > target.counts[target.values] / 3
    else:
        deviations = target.values - (np.bincount(groups, target.values) / sizes)[groups]
        spread = np.sqrt(np.bincount(groups, deviations**2) / sizes)
        # A few large clusters are kinds of sample, unless each has one value of the target.
        tolerance = 0.25 if len(sizes) >= 20 else 1e-9
        dissolve = (spread > tolerance * target.values.std())[groups]
    return renumbered(np.where(dissolve, len(groups) + np.arange(len(groups)), groups))
