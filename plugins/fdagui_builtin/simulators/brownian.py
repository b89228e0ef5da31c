"""Torrecilla's example: Brownian motion, with a piecewise linear trend in one class."""

import numpy as np

from fdagui.plugin import Array, Mask, interpolate, option
from fdagui_builtin.simulators.common import TwoClasses, gaussian_error

CORNERS = np.array([0, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1])
SLOPES = np.array([1, -1, 3, -1, -1]) + np.sqrt(2) * np.array([-1, 1, 1, 1, -1])


class Brownian(TwoClasses):
    """Two classes of random walks, which five known points tell apart as well as the whole curve.

    A test for selectors: the points are t = 0.25, 0.375, 0.5, 0.75 and 1.
    """

    id = "brownian"
    title = "Brownian motion with a trend"
    citation = (
        "Torrecilla, J. L. (2015). On the Theory and Practice of Variable Selection for "
        "Functional Data. PhD thesis, Universidad Autónoma de Madrid."
    )

    points: int = option(
        129, ge=8, help="Points in each curve; one more than a multiple of 8 hits the five exactly"
    )

    @property
    def mean_difference(self) -> Array:
        """Class B's mean, at `x`. Class A's is zero."""
        return interpolate(CORNERS, np.append(0, np.cumsum(SLOPES * np.diff(CORNERS))), self.x)

    def draw_classes(self, second: Mask, rng: np.random.Generator) -> Array:
        steps = rng.standard_normal((len(second), self.points))
        steps *= np.sqrt(np.diff(self.x, prepend=0))
        values = np.cumsum(steps, axis=1, out=steps)
        values[second] += self.mean_difference
        return values

    @property
    def bayes_error(self) -> float:
        squared = (np.diff(self.mean_difference) ** 2 / np.diff(self.x)).sum()
        return gaussian_error(float(np.sqrt(squared)))

    def truth(self) -> str:
        return f"{super().truth()} What matters is the value at t = 0.25, 0.375, 0.5, 0.75 and 1."
