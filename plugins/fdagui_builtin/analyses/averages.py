"""Means by group, and how much of a variable the groups account for."""

import numpy as np

from fdagui.plugin import Array, Indices


def renumbered(groups: Indices) -> Indices:
    """The same grouping, numbered from 0 without holes."""
    return np.unique(groups, return_inverse=True)[1]


def group_means(rows: Array, groups: Indices) -> Array:
    """(groups, columns). Groups are numbered from 0 without holes."""
    sizes = np.bincount(groups)
    sums = np.add.reduceat(rows[groups.argsort(kind="stable")], np.cumsum(sizes) - sizes)
    means: Array = sums / sizes[:, None]
    return means
