"""Centring, and the fitted state of every linear predictor."""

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

    def settled(self) -> dict[str, Value]:
        return self.chosen
