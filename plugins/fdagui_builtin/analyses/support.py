"""How many groups some points support, and how stable those are.

Any cloud can be cut into pieces that look like groups. So each number of groups is judged by how
far its silhouette exceeds that of Gaussian clouds with exactly the points' own covariance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fdagui.plugin import Array, Indices, Record
from fdagui_builtin.analyses.averages import group_means
from fdagui_builtin.analyses.partitions import Tree, within_group_metric

MOST_GROUPS = 10
FIRST_CLOUDS, MOST_CLOUDS = 19, 99
LEVEL = 0.02
RESAMPLES = 30


@dataclass(frozen=True)
class Clusterer:
    refine: bool
    """Whether k-means follows the hierarchy."""
    adapted: bool
    """Whether distances allow for groups that share a stretched shape."""
    rng: np.random.Generator
    check: Callable[[], None]

    def tree(self, points: Array) -> Tree:
        self.check()
        return Tree.of(points @ within_group_metric(points) if self.adapted else points)

    def silhouettes(self, points: Array) -> Array:
        """The mean for each number of groups from two."""
        tree, most = self.tree(points), min(MOST_GROUPS, max(len(points) // 2, 2))
        cuts = [tree.cut(groups, self.refine) for groups in range(2, most + 1)]
        return np.asarray(tree.silhouettes(cuts).mean(axis=1))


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


def support(points: Array, samples: Indices, clusterer: Clusterer) -> Support:
    """Clouds are drawn until the answer is plain. They have replicates where the points do."""
    rng, silhouettes = clusterer.rng, clusterer.silhouettes
    whole, means = np.zeros(samples.max() + 1, np.intp), group_means(points, samples)
    between, within = _Rotations(means, whole), _Rotations(points, samples)
    own = silhouettes(points)
    found = Support(own, np.empty((0, len(own))))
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


def stability(points: Array, labels: Indices, samples: Indices, clusterer: Clusterer) -> Array:
    """Each group's mean Jaccard overlap with its best match after resampling (Hennig 2007)."""
    groups, count = int(labels.max()) + 1, int(samples.max()) + 1
    overlaps, seen = np.zeros(groups), np.zeros(groups)
    for _ in range(RESAMPLES):
        drawn = np.isin(samples, clusterer.rng.integers(count, size=count))
        old = labels[drawn]
        if len(old) < 2:
            continue
        # Groups that the resample missed are not looked for.
        new = clusterer.tree(points[drawn]).cut(len(np.unique(old)), clusterer.refine)
        both = np.bincount(old * groups + new, minlength=groups**2).reshape(groups, groups)
        either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
        overlaps += (both / np.maximum(either, 1)).max(axis=1)
        seen += both.any(axis=1)
    return overlaps / np.where(seen > 0, seen, np.nan)
