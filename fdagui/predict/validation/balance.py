"""Making very unequal classes count equally."""

from typing import Literal, TypeAlias

import numpy as np

from fdagui.data import Array, Target

Balance: TypeAlias = Literal["auto", "on", "off"]

VERY_UNEQUAL = 5
"""The ratio of the largest class to the smallest."""
_FEWEST_TO_LEARN = 5


def is_balanced(target: Target, balance: Balance) -> bool:
    """Whether classes count equally. A few stray labels do not turn it on."""
    if not target.classes or balance != "auto":
        return bool(target.classes) and balance == "on"
    counts = np.sort(target.counts)[::-1]
    smallest = counts[max(1, int((counts >= _FEWEST_TO_LEARN).sum()) - 1)]
    return bool(counts[0] >= VERY_UNEQUAL * smallest)


def curve_weights(target: Target, balanced: bool) -> Array:
    """With a mean of 1; if `balanced`, each class's add up to the same."""
    if not balanced:
        return np.ones(len(target))
    counts = target.counts
    weights: Array = len(target) / (np.count_nonzero(counts) * counts[target.values])
    return weights


def class_offsets(scores: Array, target: Target) -> Array:
    """What to add to each class's score, to put 0 midway between its members and the others.

    `scores` is (models, curves, classes), and the answer (models, classes).
    """
    counts = target.counts
    present = counts > 0
    # (models, true class, scored class)
    means = (target.matrix / np.maximum(counts, 1)).T @ scores
    own = np.einsum("mkk->mk", means)
    others = (means.sum(axis=1) - own) / np.maximum(present.sum() - present, 1)
    # A class that could not be held out is assumed to stand out as the rest do.
    lead = (own - others)[:, present].mean(axis=1, keepdims=True)
    offsets: Array = -(np.where(present, own, others + lead) + others) / 2
    return offsets
