"""Centring, and the fitted state of every linear predictor."""

from collections.abc import Sequence

import numpy as np

from fdagui.plugin import Array, PredictorFit, Value


def column_means(features: Array) -> Array:
    """Exact for a constant column, so that centring leaves it no rounding error to learn from."""
    means: Array = np.full(len(features), 1 / len(features)) @ features
    alike = features[0] == features[-1]
    if alike.any():
        alike[alike] = (features[:, alike] == features[0, alike]).all(axis=0)
        means[alike] = features[0, alike]
    return means


class LinearFit(PredictorFit):
    """(features − centre) @ coefficients + intercept."""

    centre: Array
    coefficients: Array
    """(features,) for numbers, or (features, classes)."""
    intercept: Array | float
    chosen: dict[str, Value]
    """Parameters whose value came from the data."""

    def predict(self, features: Array, /) -> Array:
        return (features - self.centre) @ self.coefficients + self.intercept

    def pull_back(self, slopes: Array) -> Array:
        return slopes @ self.coefficients.reshape(len(self.centre), -1).T

    def settled(self) -> dict[str, Value]:
        return self.chosen


def nested_predictions(
    scores: Array, slopes: Array, intercept: Array, sizes: Sequence[int]
) -> Array:
    """(sizes, curves, responses) from the first k of some uncorrelated scores, for each size k.

    `scores` are (curves, components) and `slopes` are (components, responses).
    """
    terms = np.empty((len(slopes) + 1, len(scores), len(intercept)))
    terms[0] = intercept
    terms[1:] = scores.T[:, :, None] * slopes[:, None, :]
    return np.asarray(terms.cumsum(axis=0)[np.minimum(sizes, len(slopes))])
