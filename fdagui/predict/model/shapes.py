"""The training curves' main shapes, which fill a gap far better than a straight line does."""

import numpy as np

from fdagui.data import Array, Curves, Indices, Record

_MOST_SHAPES, _CURVES_EACH = 20, 4
_MOST_CURVES = 200


class Shapes(Record):
    """Principal components of one channel."""

    mean: Array
    modes: Array
    """(shapes, points), each as large as its standard deviation."""
    noise: float
    """The variance at a point that they leave."""
    optimism: float
    """They fit new curves this many times worse than those that they came from, at most."""

    @classmethod
    def of(cls, curves: Curves, channel: int) -> "Shapes":
        values = curves.values[:: -(-len(curves) // _MOST_CURVES), channel]
        mean, count = values.mean(axis=0), len(values)
        centred = (values - mean) / np.sqrt(max(count - 1, 1))
        variances, vectors = np.linalg.eigh(centred @ centred.T)
        kept = min(_MOST_SHAPES, count // _CURVES_EACH, len(mean) // 2)
        left = max(variances[: count - kept].sum(), 1e-12 * variances[-1]) / len(mean)
        modes = vectors[:, count - kept :].T @ centred
        return cls(mean, modes, float(left) or 1.0, count / (count - kept))

    def expected(self, points: Indices, values: Array) -> Array:
        """Whole curves, given their values at some points: the Gaussian conditional mean."""
        seen = self.modes[:, points]
        precision = seen @ seen.T + self.noise * np.eye(len(seen))
        scores = np.linalg.solve(precision, seen @ (values - self.mean[points]).T)
        return np.asarray(self.mean + scores.T @ self.modes)
