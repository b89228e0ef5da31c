"""Partitions of points, and how many groups they support.

Any cloud can be cut into pieces that look like groups. So each number of groups is judged by how
far its silhouette exceeds that of Gaussian clouds with exactly the points' own covariance.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fdagui.plugin import Array, Indices, Record
from fdagui_builtin.analyses.averages import group_means, renumbered

MOST_GROUPS = 10
FIRST_CLOUDS, MOST_CLOUDS = 19, 199
LEVEL = 0.02
RESAMPLES = 30


@dataclass(frozen=True)
class Tree:
    """Ward's hierarchy of some points."""

    points: Array
    distances: Array
    """Between all pairs, in scipy's condensed form."""
    merges: Array
    """scipy's linkage matrix."""

    @classmethod
    def of(cls, points: Array) -> "Tree":
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import pdist

        distances = pdist(points)
        return cls(points, distances, linkage(distances, "ward"))

    def cut(self, groups: int, refine: bool) -> Indices:
        """`refine` goes on with k-means from there."""
        count = len(self.points)
        parents = np.arange(2 * count - groups)
        joined = self.merges[: count - groups, :2].astype(np.intp)
        parents[joined] = np.arange(count, 2 * count - groups)[:, None]
        for _ in range(count.bit_length()):
            parents = parents[parents]
        labels = renumbered(parents[:count])
        return k_means(self.points, labels) if refine else labels

    def silhouettes(self, partitions: Sequence[Indices]) -> Array:
        """Each point's, as (partitions, points)."""
        from scipy.spatial.distance import squareform

        square, rows = squareform(self.distances), np.arange(len(self.points))
        found = np.empty((len(partitions), len(rows)))
        for index, labels in enumerate(partitions):
            sizes = np.bincount(labels)
            means = np.eye(len(sizes))[:, labels] @ square / sizes[:, None]
            own = means[labels, rows] * (sizes / np.maximum(sizes - 1, 1))[labels]
            means[labels, rows] = np.inf
            other = means.min(axis=0)
            larger = np.maximum(np.maximum(own, other), 1e-300)
            found[index] = (other - own) / larger * (sizes[labels] > 1)
        return found


def nearest(points: Array, centres: Array) -> Indices:
    return np.asarray(((centres**2).sum(axis=1) / 2 - points @ centres.T).argmin(axis=1))


def k_means(points: Array, labels: Indices) -> Indices:
    """Lloyd's iteration, until nothing moves or a group would vanish."""
    members = np.eye(labels.max() + 1)
    sizes = np.bincount(labels)
    for _ in range(100):
        moved = nearest(points, members.take(labels, axis=1) @ points / sizes[:, None])
        sizes = np.bincount(moved, minlength=len(members))
        if not sizes.all() or (moved == labels).all():
            break
        labels = moved
    return labels


class Support(Record, saved_as="GroupSupport"):
    """The evidence for each number of groups from two."""

    silhouettes: Array
    clouds: Array
    """The same for Gaussian clouds, as (clouds, numbers)."""

    @property
    def excess(self) -> Array:
        return np.asarray(self.silhouettes - self.clouds.mean(axis=0))

    @property
    def p_value(self) -> float:
        """That one cloud would stand out as far at any number."""
        peaks = self._peaks(np.vstack([self.silhouettes, self.clouds]))
        return float(np.mean(peaks >= peaks[0] - 1e-9))

    @property
    def plain(self) -> bool:
        """So far beyond the clouds that more of them would change nothing."""
        return bool((self.excess > 7 * self.clouds.std(axis=0) + 1e-9).any())

    @property
    def groups(self) -> int:
        """The fewest that are within half a standard error of the best."""
        if not self.plain and self.p_value > LEVEL:
            return 1
        good = self.excess >= self.excess.max() - self.clouds.std(axis=0).mean() / 2
        return int(good.argmax()) + 2

    @staticmethod
    def _peaks(rows: Array) -> Array:
        spread = np.maximum(rows.std(axis=0), 1e-9)
        return np.asarray(((rows - rows.mean(axis=0)) / spread).max(axis=1))


def support(
    points: Array,
    samples: Indices,
    refine: bool,
    rng: np.random.Generator,
    check: Callable[[], None],
) -> Support:
    """Clouds are drawn until the answer is plain. They have replicates where the points do."""
    numbers = range(2, min(MOST_GROUPS, max(len(points) // 2, 2)) + 1)

    def silhouettes(cloud: Array) -> Array:
        check()
        tree = Tree.of(cloud)
        return np.asarray(tree.silhouettes([tree.cut(k, refine) for k in numbers]).mean(axis=1))

    whole, means = np.zeros(samples.max() + 1, np.intp), group_means(points, samples)
    between, within = _Rotations(means, whole), _Rotations(points, samples)
    found = Support(silhouettes(points), np.empty((0, len(numbers))))
    while len(found.clouds) < MOST_CLOUDS:
        more = [
            silhouettes(between.drawn(rng)[samples] + within.drawn(rng))
            for _ in range(20 if len(found.clouds) else FIRST_CLOUDS)
        ]
        found = Support(found.silhouettes, np.vstack([found.clouds, more]))
        if found.plain or found.p_value * (len(found.clouds) + 1) > LEVEL * (MOST_CLOUDS + 1):
            break
    return found


class _Rotations:
    """Gaussian points with the same scatter about their groups' means as the given ones."""

    def __init__(self, points: Array, groups: Indices) -> None:
        self.groups = groups
        _, sizes, directions = np.linalg.svd(self._centred(points), full_matrices=False)
        self.root = (sizes[:, None] * directions)[: len(groups) - groups.max() - 1]

    def drawn(self, rng: np.random.Generator) -> Array:
        normal = self._centred(rng.standard_normal((len(self.groups), len(self.root))))
        return np.asarray(np.linalg.qr(normal)[0] @ self.root)

    def _centred(self, points: Array) -> Array:
        return points - group_means(points, self.groups)[self.groups]


def stability(
    points: Array,
    labels: Indices,
    samples: Indices,
    refine: bool,
    rng: np.random.Generator,
    check: Callable[[], None],
) -> Array:
    """Each group's mean Jaccard overlap with its best match after resampling (Hennig 2007)."""
    groups, count = int(labels.max()) + 1, int(samples.max()) + 1
    overlaps, seen = np.zeros(groups), np.zeros(groups)
    for _ in range(RESAMPLES):
        check()
        drawn = np.isin(samples, rng.integers(count, size=count))
        old = labels[drawn]
        if len(old) < 2:
            continue
        # Groups that the resample missed are not looked for.
        new = Tree.of(points[drawn]).cut(len(np.unique(old)), refine)
        both = np.bincount(old * groups + new, minlength=groups**2).reshape(groups, groups)
        either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
        overlaps += (both / np.maximum(either, 1)).max(axis=1)
        seen += both.any(axis=1)
    return overlaps / np.where(seen > 0, seen, np.nan)


def strays(points: Array) -> Indices:
    """Points, alone or in a pair, so far from all others that they would hide every real group."""
    from scipy.spatial import KDTree

    if len(points) < 10:
        return np.arange(0)
    second = KDTree(points).query(points, k=3)[0][:, 2]
    usual = np.quantile(second, 0.9, method="lower")
    return np.flatnonzero((second > 4 * usual) & (usual > 0))
