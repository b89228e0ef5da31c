"""Tight clusters: sets of curves with an empty space around them.

Among independent curves of any smooth distribution, k·log(d[k+1] / d[k]) is an exponential
variable, d[k] being the distance to the k-th nearest curve. Its mean depends on the dimension, and
is estimated from the curves beyond. A far larger value is the edge of a cluster.
"""

from typing import NamedTuple

import numpy as np

from fdagui.data import Array, Indices, Mask
from fdagui.predict.design.groups import merged, renumbered
from fdagui.predict.design.likeness import orthonormal

MOST = 0.8
"""From this share in clusters, the data evidently come in them."""

_FEWEST_CURVES = 10
_PROBES, _PROBED_PAIRS = 48, 24_000
_NEAREST = 384
_BLOCK = 4_096
"""Neighbours are sought within blocks of similar curves, so that the cost stays linear."""
_FALSE_DISCOVERIES = 0.1
_COMMON = 24
_CLEAR, _MODEST = 7.0, 2.0
_RARE = 1e-3
"""Where few curves are in clusters, the chance of finding any that is not one."""


def clusters(scores: Array) -> Indices | None:
    """The finest clusters, if there are any."""
    if len(scores) < _FEWEST_CURVES or not (scores := scores - scores.mean(axis=0)).any():
        return None
    sizes = np.linalg.norm(scores, axis=0)
    most = min(15, len(scores) // 4)
    best = None
    # Replicates may differ in the largest components, as by scatter, or only in the smallest.
    for values in (scores / sizes.max(), orthonormal(scores, most)):
        found = np.arange(len(scores))
        for rows in _blocks(values, np.arange(len(values))):
            found[rows] = rows[_in_block(values[rows])]
        groups = renumbered(found)
        if covered(groups) > MOST:
            return groups
        if covered(groups) > (0 if best is None else covered(best)):
            best = groups
    return best


def covered(groups: Indices) -> float:
    """The share of the curves that are in a cluster."""
    return float(np.mean(np.bincount(groups)[groups] > 1))


def _blocks(values: Array, rows: Indices) -> list[Indices]:
    if len(rows) <= _BLOCK:
        return [rows]
    ranked = rows[np.argsort(values[rows, values[rows].var(axis=0).argmax()], kind="stable")]
    return [block for half in np.array_split(ranked, 2) for block in _blocks(values, half)]


class _Edges(NamedTuple):
    """For each curve, a gap among its neighbours."""

    chances: Array
    """Of so wide a gap among independent curves."""
    radii: Array
    nearest: Array
    """Squared distances to the first few neighbours."""
    gaps: Array
    """After each of those, in units of the gap that chance gives."""


def _in_block(values: Array) -> Indices:
    """For each curve, one curve of its cluster."""
    size = len(values)
    labels: Indices = np.arange(size)
    probes = np.random.default_rng(0).permutation(size)[: max(_PROBES, _PROBED_PAIRS // size)]
    probed = _edges(values, probes)
    some = _discovered(probed.chances).mean() > 0.25 or probed.chances.min() < _RARE / size
    if not some and _common_size(probed, _CLEAR / 2) is None:
        return labels
    parts = np.array_split(labels, -(-size // 512))
    found = (_edges(values, rows) for rows in parts)
    edges = _Edges(*map(np.concatenate, zip(*found, strict=True)))
    clustered, common = _discovered(edges.chances), _common_size(edges, _CLEAR)
    # Where most curves are replicates, the rest probably are too.
    usual = clustered.mean() > 0.5
    if usual:
        radii = np.where(clustered, edges.radii, np.median(edges.radii[clustered]))
        if common is not None:
            # At the size that most clusters have, a modest gap is enough.
            radii = np.where(edges.gaps[:, common] > _MODEST, edges.nearest[:, common], radii)
    elif common is not None:
        radii, clustered = edges.nearest[:, common], np.zeros(size, dtype=bool)
    else:
        radii = np.where(edges.chances < _RARE / size, edges.radii, -1)
    for rows in parts:
        distances = _squared_distances(values, rows)
        linked = distances <= np.minimum(radii[rows, None], radii) * (1 + 1e-9)
        # Only the nearer half of its cluster is sure to be a curve's own.
        ranked = np.argsort(np.where(linked, distances, np.inf), axis=1)
        own, half = np.arange(len(rows)), linked.sum(axis=1) // 2
        for rank in (0 * half, np.minimum(half, 1), half // 2, half):
            partners = np.arange(size)
            partners[rows] = np.where(linked[own, ranked[own, rank]], ranked[own, rank], rows)
            labels = _joined(labels, partners)
        if usual or common is not None:
            joined = np.arange(size)
            joined[rows] = np.where(~clustered[rows], distances.argmin(axis=1), rows)
            labels = _joined(labels, joined)
    return np.unique(labels, return_index=True)[1][labels]


def _common_size(edges: _Edges, bar: float) -> int | None:
    """The neighbour after which curves have a gap on average, if none shows one alone."""
    root = len(edges.gaps) ** 0.5
    z = (np.minimum(edges.gaps, _CLEAR) - 1).sum(axis=0) / root
    # One size must stand out from the next: a lumpy distribution widens all the gaps.
    z = z[:-1] - np.maximum(z[1:], 0)
    return int(z.argmax()) if len(z) and z.max() > max(bar, root / 2) else None


def _joined(labels: Indices, partners: Indices) -> Indices:
    """The grouping in which each curve is also with its partner."""
    both = np.append(np.arange(len(labels)), np.arange(len(labels)))
    return renumbered(merged(np.append(labels, labels[partners]), both)[: len(labels)])


def _squared_distances(values: Array, rows: Indices) -> Array:
    """Infinite from a curve to itself."""
    squares = (values**2).sum(axis=1)
    distances: Array = np.maximum(
        squares[rows, None] + squares - 2 * values[rows] @ values.T, 1e-14
    )
    distances[np.arange(len(rows)), rows] = np.inf
    return distances


def _edges(values: Array, rows: Indices) -> _Edges:
    distances = _squared_distances(values, rows)
    nearest = np.sort(distances, axis=1)[:, : min(_NEAREST, distances.shape[1] - 1)]
    ranks = np.arange(1, nearest.shape[1])
    gaps = ranks * np.diff(np.log(nearest), axis=1)
    running = np.cumsum(gaps, axis=1)
    inside = ranks[: max(1, len(ranks) // 2)]
    last = np.minimum(2 * inside + 20, len(ranks))
    beyond = running[:, last - 1] - running[:, inside - 1]
    # The tail of an F ratio, with each size of cluster given its share of the error rate.
    surprise = (last - inside) * np.log1p(gaps[:, inside - 1] / (beyond + 1e-12))
    surprise -= np.log(inside * (1 / inside).sum())
    # The first clear gap, so that two samples that happen to be near stay two.
    widest = (surprise >= np.minimum(surprise.max(axis=1, keepdims=True), _CLEAR)).argmax(axis=1)
    radii = nearest[np.arange(len(rows)), widest]
    chances = np.exp(-surprise.max(axis=1))
    relative = gaps[:, inside - 1] * (last - inside) / (beyond + 1e-12)
    return _Edges(chances, radii, nearest[:, :_COMMON], relative[:, :_COMMON])


def _discovered(chances: Array) -> Mask:
    """Benjamini and Hochberg's rule: the more clusters there are, the less each must show."""
    ranked = np.sort(chances)
    passed = ranked[ranked <= _FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / len(ranked)]
    return np.asarray(chances <= passed.max(initial=-1))
