"""Replicates that no column marks: small sets of curves far closer to each other than to the rest.

Among independent curves of intrinsic dimension D, k·D·log(d[k+1] / d[k]) is a standard exponential
variable, d[k] being the distance to the k-th nearest neighbour. Sets of k + 1 curves count as
replicates when that gap is far too wide to be chance: for one set, or on average over all curves.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fdagui.data import Array, Curves, Indices, Target
from fdagui.predict.design.groups import groups_per_class, merged, renumbered
from fdagui.resources import thread_count

MOST_REPLICATES = 24
FEWEST_GROUPS_IN_CLASS = 4
_BINS = 128
_BLOCK = 1_024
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
    with ThreadPoolExecutor(thread_count(0)) as pool:
        # Small data are done before a thread would have started.
        found = list((pool.map if len(curves) > _BLOCK // 2 else map)(_grouping, sketches))
    for groups in found:
        if (groups != np.arange(len(groups))).any():
            yield _without_tight_classes(groups, target)


def _grouping(features: Array) -> Indices:
    groups: Indices = np.arange(len(features))
    for block in _blocks(features, np.arange(len(features))):
        leaders = np.arange(len(features))
        leaders[block] = block[_tight_sets(features[block])]
        groups = merged(groups, leaders)
    return groups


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
    """Halve along a direction of large spread. The halves overlap, so that no set is cut in two."""
    if len(rows) <= _BLOCK:
        yield rows
        return
    part = features[rows] - features[rows].mean(axis=0)
    along = part @ (part.T @ (part @ part[0]))
    order = np.argsort(along, kind="stable")
    size = len(rows) * 11 // 20
    yield from _blocks(features, rows[order[:size]])
    yield from _blocks(features, rows[order[-size:]])


def _neighbours(features: Array, reach: int) -> tuple[Indices, Array]:
    """Each row's nearest other rows and their squared distances, both as (rows, reach)."""
    own, norms = np.arange(len(features)), (features**2).sum(axis=1)
    left = np.column_stack([-2 * features, np.ones(len(own)), norms])
    right = np.column_stack([features, norms, np.ones(len(own))]).T
    found = []
    for rows in np.array_split(own, 1 + len(own) // 100):
        squared = left[rows] @ right
        squared[rows - rows[0], rows] = 4 * norms.max() + 1
        # The row number rides in the last bits, since sorting values is much faster than argsort.
        bits = squared.view(np.int64)
        bits &= -_BLOCK
        bits |= own
        found.append(_least(squared, reach))
    nearest = np.concatenate(found)
    # Below this floor, a distance is rounding error.
    return nearest.view(np.int64) % _BLOCK, np.maximum(nearest, 1e-12 * norms.mean() + 1e-300)


def _least(keys: Array, count: int) -> Array:
    """Each row's lowest keys, ascending. They lie in the sets of four with the lowest minima."""
    sets = keys.shape[1] // 4
    fours, rest = keys[:, : 4 * sets].reshape(-1, 4, sets), keys[:, 4 * sets :]
    best = np.sort(fours.min(axis=1))[:, :count].view(np.int64) % _BLOCK % sets
    members = fours[np.arange(len(keys))[:, None], :, best].reshape(len(keys), -1)
    return np.sort(np.hstack([members, rest]))[:, :count]


def _tight_sets(features: Array) -> Indices:
    """For each curve, one member of its set."""
    count = len(features)
    largest = min(MOST_REPLICATES, count // 4)
    neighbours, squared = _neighbours(features, min(count - 1, largest + 12))
    gaps = np.diff(np.log(squared), axis=1) * np.arange(1, squared.shape[1])
    usual = np.median(gaps.mean(axis=0))
    if usual <= 1e-9:
        return np.arange(count)
    surprise = gaps[:, :largest] / usual
    leaders = _closed_sets(neighbours, surprise)
    # Capped, so that a few close pairs do not speak for all the curves.
    typical = np.minimum(surprise, 6).mean(axis=0)
    others = 1 + int(typical.argmax())
    if typical.max() > max(2, 1.3 + _CLEAR_Z * np.sqrt((others + 1) / count)):
        _join_nearest(leaders, neighbours[:, :others], squared[:, :others])
    return leaders


def _closed_sets(neighbours: Indices, surprise: Array) -> Indices:
    """Sets beyond a surprising gap, whose members all agree on who belongs."""
    others, widest = 1 + surprise.argmax(axis=1), surprise.max(axis=1)
    votes: dict[frozenset[int], list[int]] = {}
    for row in np.flatnonzero(widest > _COMMON_GAP).tolist():
        votes.setdefault(frozenset([row, *neighbours[row, : others[row]].tolist()]), []).append(row)
    sets = [rows for members, rows in votes.items() if len(rows) == len(members)]
    if sum(map(len, sets)) < len(neighbours) / 4:
        sets = [rows for rows in sets if widest[rows].min() > _CLEAR_GAP]
    leaders = np.arange(len(neighbours))
    for rows in sets:
        leaders[rows] = rows[0]
    return leaders


def _join_nearest(leaders: Indices, neighbours: Indices, squared: Array) -> None:
    """Join neighbours' sets, closest first, up to the size that the data show."""
    others = neighbours.shape[1]
    sizes = np.bincount(leaders, minlength=len(leaders))
    for link in np.argsort(squared, axis=None, kind="stable"):
        first, second = leaders[link // others], leaders[neighbours.flat[link]]
        if first != second and sizes[first] + sizes[second] <= others + 1:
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
