"""Lee's regression: y = ∫ β(t) X(t) dt + noise, with X a stationary Gaussian process."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fdagui.plugin import Array, option, trapezoid_weights
from fdagui_builtin.simulators.common import Simulation, smooth_paths
from fdagui_builtin.sources import LEE

FORMULAS = {"linear": "10 t", "quadratic": "30 t (1 − t)", "sinusoidal": "20 sin 2πt"}


class LinearModel(Simulation):
    """Smooth random curves, and a number that depends on each through a known β(t).

    The curves have covariance exp(−θ (s − t)²). The smoother they are, the less of β they reveal.
    """

    id = "linear_model"
    title = "Linear model with known β(t)"
    citation = LEE

    points: int = option(50, ge=8, help="Points in each curve")
    shape: Literal["sinusoidal", "linear", "quadratic"] = option("sinusoidal", help="Shape of β(t)")
    theta: float = option(1.0, ge=0.01, le=1e4, help="Larger values give wigglier curves")
    noise: float = option(1.0, ge=0, help="Standard deviation of the noise in y")

    @property
    def beta(self) -> Array:
        """The true β, at `x`."""
        t = self.x
        shapes: dict[str, Array] = {
            "linear": 10 * t,
            "quadratic": 30 * t * (1 - t),
            "sinusoidal": 20 * np.sin(2 * np.pi * t),
        }
        return shapes[self.shape]

    def draw(self, rng: np.random.Generator) -> tuple[Array, dict[str, ArrayLike]]:
        values = smooth_paths(self.x, self.curves, self.theta, rng)
        signal = values @ (self.beta * trapezoid_weights(self.x))
        return values, {"y": signal + self.noise * rng.standard_normal(self.curves)}

    def truth(self) -> str:
        return (
            f"y is the integral of the curve times β(t) = {FORMULAS[self.shape]}, plus noise. The "
            f"best possible RMSE is {self.noise:g}."
        )
