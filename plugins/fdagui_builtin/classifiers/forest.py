"""Breiman's random forest."""

import math

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Indices,
    PredictorFit,
    Regressor,
    Target,
    Task,
    Value,
    option,
)
from fdagui_builtin.classifiers.trees import binned, grow
from fdagui_builtin.numerics.blocks import row_blocks
from fdagui_builtin.numerics.kernels import common_scale


class ForestFit(PredictorFit):
    """All the trees' nodes, end to end."""

    roots: Indices
    features: Indices
    values: Array
    """A split's threshold, or a leaf's class or number."""
    children: Indices
    """Where a value up to the threshold leads; a higher one leads to the next node. 0 at a leaf."""
    classes: int
    tries: int
    importance: Array

    def predict(self, features: Array, /) -> Array:
        blocks = row_blocks(len(features), len(self.roots))
        answers = np.concatenate([self._answers(features[block]) for block in blocks])
        if not self.classes:
            means: Array = answers.mean(axis=1)
            return means
        votes: Array = np.stack([(answers == k).sum(axis=1) for k in range(self.classes)], axis=1)
        return np.log((votes + 1 / self.classes) / (len(self.roots) + 1))

    def _answers(self, features: Array) -> Array:
        """(curves, trees). Every curve goes down every tree at once, a level at a time."""
        nodes = np.tile(self.roots, len(features))
        going = np.flatnonzero(self.children[nodes])
        while len(going):
            at = nodes[going]
            higher = features[going // len(self.roots), self.features[at]] > self.values[at]
            nodes[going] = at = self.children[at] + higher
            going = going[self.children[at] > 0]
        return self.values[nodes].reshape(len(features), len(self.roots))

    def profiles(self) -> dict[str, Array]:
        return {"importance in the forest": self.importance}

    def settled(self) -> dict[str, Value]:
        return {"features": self.tries}


class Forest(Classifier, Regressor):
    """Lets many decision trees vote, each grown on a random sample of the curves.

    It finds thresholds and interactions with no tuning, and each feature's scale is irrelevant. It
    cannot predict a number beyond the range that it was trained on. A feature's importance is its
    share of all that the splits gained.
    """

    id = "forest"
    title = "Random forest"
    citation = "Breiman, L. (2001). Random forests. Machine Learning 45, 5–32."
    calibrated = True

    trees: int = option(300, ge=1, le=10_000, help="How many trees to grow")
    features: int | None = option(None, ge=1, help="How many features each split may choose from")
    leaf: int = option(1, ge=1, le=1_000_000, help="The fewest curves that a branch may end in")

    def fit(self, features: Array, target: Target, task: Task, /) -> ForestFit:
        curves, width = features.shape
        tries = min(self.features or _usual_tries(width, target), width)
        amounts: Array
        if target.classes:
            outputs, amounts = target.values.astype(np.intp), np.ones(curves)
        else:
            units = common_scale(target.matrix)
            outputs, amounts = np.zeros(curves, np.intp), units(target.matrix)[:, 0]
        cut, importance, rng, trees = binned(features, task), np.zeros(width), task.rng(), []
        for seed in rng.integers(1, 2**31 - 1, self.trees).tolist():
            task.check()
            draws = np.bincount(rng.integers(curves, size=curves), minlength=curves)
            trees.append(
                grow(
                    cut.bins,
                    cut.ranges,
                    outputs,
                    amounts,
                    draws,
                    tries,
                    self.leaf,
                    seed,
                    importance,
                )
            )
        sizes = [len(tree[0]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        splits, values, children = map(np.concatenate, zip(*trees, strict=True))
        leaves = children == 0
        children += np.where(leaves, 0, roots.repeat(sizes))
        if not target.classes:
            values[leaves] = values[leaves] * units.scale + units.centre
        importance /= importance.sum() or 1.0
        return ForestFit(roots, splits, values, children, len(target.classes), tries, importance)

    def memory(self, curves: int, width: int) -> int:
        return 64 * self.trees * curves + 16 * min(curves, 256) * width


def _usual_tries(width: int, target: Target) -> int:
    """Breiman's √p for classes and p/3 for numbers. Past 50, neighbouring points only repeat."""
    root = math.isqrt(width)
    return root if target.classes else max(root, min(width // 3, 50))
