"""Ward's hierarchy, k-means, and the distance that they go by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fdagui.plugin import Array, Indices
from fdagui_builtin.analyses.averages import renumbered

NEAR_PAIRS = 0.2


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


def within_group_metric(points: Array) -> Array:
    """A matrix under which groups that share one stretched shape become round.

    The groups are not known, but the nearest pairs of points mostly lie within one, so their
    differences show that shape (Art, Gnanadesikan and Kettenring 1982).
    """
    from scipy.spatial.distance import pdist, squareform

    spreads = points.std(axis=0)
    metric: Array = np.diag(1 / np.where(spreads > 0, spreads, 1.0))
    for _ in range(6):
        moved = points @ metric
        squares = pdist(moved, "sqeuclidean")
        near = squareform((squares <= np.quantile(squares, NEAR_PAIRS)).astype(float))
        scatter = moved.T @ (near.sum(axis=1)[:, None] * moved - near @ moved) / near.sum()
        variances, axes = np.linalg.eigh(scatter)
        if variances[-1] > 1e-12:
            metric = metric @ axes / np.sqrt(variances + 1e-6 * variances[-1])
    return metric


def strays(points: Array) -> Indices:
    """Points, alone or in a pair, so far from all others that they would hide every real group."""
    from scipy.spatial import KDTree

    if len(points) < 10:
        return np.arange(0)
    second = KDTree(points).query(points, k=3)[0][:, 2]
    usual = np.quantile(second, 0.9, method="lower")
    return np.flatnonzero((second > 5 * usual) & (usual > 0))
