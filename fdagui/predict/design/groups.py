"""Groupings of curves: a number for each curve, from 0 and without holes."""

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, Indices, Target
from fdagui.data.columns import Column, is_missing, is_numeric


def renumbered(groups: Indices) -> Indices:
    """The same grouping, numbered from 0 without holes."""
    return (np.cumsum(np.bincount(groups) > 0) - 1)[groups]


def count(groups: Indices) -> int:
    return int(groups.max(initial=-1)) + 1


def merged(first: Indices, second: Indices) -> Indices:
    """The finest grouping in which the groups of both stay whole."""
    labels = np.arange(len(first))
    while True:
        before = labels
        for groups in (first, second):
            lowest = np.full(len(labels), len(labels))
            np.minimum.at(lowest, groups, labels)
            labels = lowest[groups]
        labels = labels[labels]
        if np.array_equal(labels, before):
            return renumbered(labels)


def crossed(first: Indices, second: Indices) -> Indices:
    """A group for each pair of groups that occurs."""
    return np.unique(first * count(second) + second, return_inverse=True)[1]


def leaders(groups: Indices) -> Indices:
    """The first curve of each group."""
    return np.unique(groups, return_index=True)[1]


def totals(values: Array, groups: Indices) -> Array:
    """The sum of each group's rows."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)
    sums: Array = np.add.reduceat(values[order], np.cumsum(sizes) - sizes)
    return sums


def means(values: Array, groups: Indices) -> Array:
    return totals(values, groups) / np.bincount(groups)[:, None]


def groups_per_class(target: Target, groups: Indices) -> Indices:
    pairs = np.unique(groups * len(target.classes) + target.values)
    return np.bincount(pairs % len(target.classes), minlength=len(target.classes))


def by_column(column: Column) -> Indices:
    """One group for each value, whatever its letter case. A curve with none is on its own."""
    folded = column if is_numeric(column) else np.strings.lower(np.strings.strip(column))
    groups = np.unique(folded, return_inverse=True)[1]
    return renumbered(np.where(is_missing(column), len(column) + np.arange(len(column)), groups))


def identical(curves: AnyCurves) -> Indices:
    """One group for each distinct curve, in order of first appearance."""
    suspects = firsts = np.arange(len(curves))
    if isinstance(curves, Curves):
        # Most curves differ at any one point, which spares reading the rest.
        alike = by_column(curves.values[:, 0, len(curves.x) // 2])
        suspects = np.flatnonzero(np.bincount(alike)[alike] > 1)
    first: dict[int, int] = {}
    for row in suspects.tolist():
        x, values = curves.curve(row)
        # Adding zero makes -0.0 equal to 0.0.
        key = (values + 0.0).tobytes() + (b"" if isinstance(curves, Curves) else x.tobytes())
        firsts[row] = first.setdefault(hash(key), row)
    return renumbered(firsts)
