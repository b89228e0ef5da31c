"""From principal component scores to groups of curves."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import Array, Context, Indices, InputError, Record, Target, counted
from fdagui_builtin.analyses import partitions
from fdagui_builtin.analyses.averages import group_means, renumbered
from fdagui_builtin.analyses.support import MOST_GROUPS, Clusterer, Support, stability, support
from fdagui_builtin.numerics.blocks import spread_rows

# A hierarchy costs the square of its curves, and the tests build dozens.
MOST_IN_TREE, MOST_IN_TESTS = 2000, 400
MOST_ADAPTED = 5
SMALLEST_SHARE = 0.02
# Adapting the distance can dig up a trivial split, so it must find clear groups where the plain
# distance finds far less.
CLEAR, FAR_BETTER = 0.7, 3


class Grouping(Record):
    """For the curves that are not excluded."""

    labels: Indices
    """From 0, the largest group first."""
    stability: Array
    silhouettes: Array
    """Each group's mean."""
    support: Support
    scores: Array
    """The principal component scores that were clustered."""
    merges: Array
    leaves: Indices
    """The curves in the hierarchy."""
    strays: Indices
    adapted: int
    """How many scores an adapted distance used, or 0 for the plain distance."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"group {k + 1}" for k in range(len(self.stability)))

    @property
    def silhouette(self) -> float:
        return float(self.silhouettes[self.labels].mean())

    @property
    def target(self) -> Target:
        return Target("cluster", self.labels, self.names)


def find_groups(
    scores: Array, samples: Indices, wanted: int | None, refine: bool, context: Context
) -> Grouping:
    # A few large "samples" may be the very groups that are sought.
    if samples.max() < MOST_GROUPS:
        samples = np.arange(len(scores))
    leaves = spread_rows(len(scores), MOST_IN_TREE)
    strays = leaves[partitions.strays(scores[leaves])]
    for _ in range(3):
        found = _grouping(scores, samples, leaves, strays, wanted, refine, context)
        # A few odd curves against all the rest are no groups, and may hide the real ones.
        sizes = np.bincount(np.delete(found.labels, strays))
        small = sizes[found.labels] < max(3, SMALLEST_SHARE * len(scores))
        strays = np.union1d(strays, np.flatnonzero(small))
        if wanted or not small.any() or len(strays) > 0.1 * len(scores):
            break
        context.monitor.expect(2)
    return found


def _grouping(
    scores: Array,
    samples: Indices,
    leaves: Indices,
    strays: Indices,
    wanted: int | None,
    refine: bool,
    context: Context,
) -> Grouping:
    leaves = np.setdiff1d(leaves, strays)
    if (distinct := len(np.unique(scores[leaves, 0]))) < (wanted or 1):
        raise InputError(f"{counted(distinct, 'distinct curve')} cannot form {wanted} groups.")
    tested = leaves[spread_rows(len(leaves), MOST_IN_TESTS)]
    context.monitor.advance(1, "Comparing with clouds that have no groups")
    clusterer = Clusterer(refine, False, context.rng(), context.check)
    evidence, size = _best_support(scores[tested], renumbered(samples[tested]), clusterer)
    used = points = scores[:, : size or None]
    if size:
        clusterer = replace(clusterer, adapted=True)
        points = used @ partitions.within_group_metric(used[tested])
    tree = partitions.Tree.of(points[leaves])
    own = tree.cut(min(wanted or evidence.groups, distinct), refine)
    labels = partitions.nearest(points, group_means(points[leaves], own))
    labels[leaves] = own
    if refine and len(leaves) + len(strays) < len(points):
        kept = np.setdiff1d(np.arange(len(points)), strays)
        labels[kept] = partitions.k_means(points[kept], labels[kept])
    labels = _largest_first(labels)
    context.monitor.advance(1, "Resampling")
    stable: Array = np.ones(1)
    silhouettes: Array = np.zeros(1)
    if labels.max() > 0:
        # However small a group is, the tests must see it.
        tested = np.union1d(tested, np.unique(labels, return_index=True)[1])
        stable = stability(used[tested], labels[tested], renumbered(samples[tested]), clusterer)
        present, among = np.unique(labels[leaves], return_inverse=True)
        silhouettes = np.zeros(len(stable))
        silhouettes[present] = group_means(tree.silhouettes([among]).T, among)[:, 0]
    return Grouping(
        labels, stable, silhouettes, evidence, scores, tree.merges, leaves, strays, size
    )


def _best_support(scores: Array, samples: Indices, clusterer: Clusterer) -> tuple[Support, int]:
    """Under the plain distance, or under one adapted to the first so many scores."""
    plain = support(scores, samples, clusterer)
    size = min(MOST_ADAPTED, scores.shape[1], (samples.max() + 1) // 10)
    adapting = replace(clusterer, adapted=True)
    if size < 2 or FAR_BETTER * plain.excess.max() > 1:
        return plain, 0
    if adapting.silhouettes(scores[:, :size]).max() < CLEAR:
        return plain, 0
    other = support(scores[:, :size], samples, adapting)
    better = other.plain and other.excess.max() > FAR_BETTER * plain.excess.max()
    return (other, int(size)) if better else (plain, 0)


def _largest_first(labels: Indices) -> Indices:
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.lexsort((firsts, -sizes)).argsort()[labels]
