"""The k nearest neighbours."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Indices,
    Plot,
    Points,
    PredictorFit,
    Regressor,
    Target,
    Task,
    Value,
    View,
    tuned,
)
from fdagui_builtin.numerics.blocks import spread_rows
from fdagui_builtin.numerics.kernels import CommonScale, common_scale, distance_blocks

MOST_SHOWN = 1000


class KnnFit(PredictorFit):
    scaling: CommonScale
    examples: Array
    target: Target
    neighbours: int

    @property
    def keeps_curves(self) -> bool:
        return True

    def predict(self, features: Array, /) -> Array:
        return _verdict(self.nearest(features, Task()), self.target)

    def nearest(self, features: Array, task: Task) -> Indices:
        """(curves, neighbours), nearest first. A tie goes to the earlier example."""
        parts = []
        for distances in distance_blocks(self.scaling(features), self.examples, task):
            # Single precision makes ties of what differs only by rounding. Positive floats sort
            # as their bits do, so one integer can hold the distance and then the position.
            keys = (distances + 1e-6).astype(np.float32).view(np.int32).astype(np.int64) << 32
            keys |= np.arange(len(self.examples))
            keys.partition(self.neighbours - 1, axis=1)
            parts.append(np.sort(keys[:, : self.neighbours], axis=1) & 0xFFFFFFFF)
        return np.concatenate(parts)

    def settled(self) -> dict[str, Value]:
        return {"neighbours": self.neighbours}

    def views(self, features: Array, target: Target) -> list[View]:
        rows = spread_rows(len(target), MOST_SHOWN)
        distances = np.sqrt(
            np.vstack([*distance_blocks(self.examples[rows], self.examples, Task())])
        )
        distances[np.arange(len(rows)), rows] = np.inf
        if not target.classes:
            x, y = target.values[distances.argmin(axis=1)], target.values[rows]
            labels = f"{target.name} of the nearest other curve", target.name
            caption = "The closer to the diagonal, the more similar curves have similar values."
        else:
            own = target.values[rows, None] == target.values
            x, y = (distances.min(axis=1, where=side, initial=np.inf) for side in (own, ~own))
            paired = np.isfinite(x)
            x, y, rows = x[paired], y[paired], rows[paired]
            labels = "distance to its own class", "distance to another class"
            caption = "A curve whose second distance is the shorter sits among another class."
        points = Points(x, y, colour=target[rows] if target.classes else 0, rows=rows)
        return [Plot("Nearest neighbours", *labels, (points,), caption)]


class Knn(Classifier, Regressor):
    """Goes by the most similar training curves: their commonest class, or their mean.

    Similarity is the distance between whole curves, or between the features of the step before.
    It assumes nothing about the boundary's shape, but differences that have nothing to do with the
    target blur it. A tied vote goes to the class of the nearest curve.
    """

    id = "knn"
    title = "Nearest neighbours"
    citation = (
        "Cover, T. M. and Hart, P. E. (1967). Nearest neighbor pattern classification. "
        "IEEE Transactions on Information Theory 13, 21–27."
    )

    neighbours: int = tuned(
        (31, 21, 15, 11, 7, 5, 3, 1), default=1, ge=1, help="How many similar curves to consult"
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> KnnFit:
        scaling = common_scale(features)
        return KnnFit(scaling, scaling(features), target, min(self.neighbours, len(features)))

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        widest = max(settings, key=lambda setting: setting.neighbours)
        nearest = widest.fit(train, target, task).nearest(test, task)
        return (_verdict(nearest[:, : setting.neighbours], target) for setting in settings)


def _verdict(nearest: Indices, target: Target) -> Array:
    values = target.values[nearest]
    if not target.classes:
        means: Array = values.mean(axis=1)
        return means
    curves, classes = len(nearest), len(target.classes)
    # Each neighbour's extra weight exceeds that of all the farther ones, and the sum is tiny.
    weights = np.tile(1 + 0.01 * 0.5 ** np.arange(nearest.shape[1]), curves)
    cells = (np.arange(curves)[:, None] * classes + values).ravel()
    votes = np.bincount(cells, weights, curves * classes).reshape(curves, classes)
    scores: Array = np.log(votes + 1 / classes)
    return scores
