"""Lee's stationary Gaussian classes, with covariance K(s, t) = exp(−θ (s − t)²)."""

import numpy as np

from fdagui.plugin import Array, Mask, option
from fdagui_builtin.simulators.common import TwoClasses, gaussian_error, smooth_paths
from fdagui_builtin.sources import LEE


class GaussianProcess(TwoClasses):
    """Two classes of smooth random curves, whose means differ by a gentle tilt.

    The difference is a multiple of K(t, 1) − K(t, 0), so the two end points say all that there is.
    """

    id = "gaussian_process"
    title = "Gaussian process classes"
    citation = LEE

    theta: float = option(1.0, ge=0.01, le=1e4, help="Larger values give wigglier curves")
    separation: float = option(3.0, ge=0, help="Mahalanobis distance between the class means")

    @property
    def mean_difference(self) -> Array:
        """Class B's mean, at `x`. Class A's is zero."""
        tilt = np.exp(-self.theta * (self.x - 1) ** 2) - np.exp(-self.theta * self.x**2)
        difference: Array = self.separation * tilt / np.sqrt(2 - 2 * np.exp(-self.theta))
        return difference

    def draw_classes(self, second: Mask, rng: np.random.Generator) -> Array:
        values = smooth_paths(self.x, len(second), self.theta, rng)
        values[second] += self.mean_difference
        return values

    @property
    def bayes_error(self) -> float:
        return gaussian_error(self.separation)
