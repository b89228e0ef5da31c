"""What the simulators share."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from fdagui.plugin import Array, Axes, Dataset, Mask, Simulator, check_size, option


class Simulation(Simulator):
    """Curves on evenly spaced t from 0 to 1. A subclass draws them and states the truth."""

    curves: int = option(200, ge=2, help="How many curves to draw")
    points: int = option(30, ge=8, help="Points in each curve")

    @property
    def x(self) -> Array:
        return np.linspace(0, 1, self.points)

    def draw(self, rng: np.random.Generator) -> tuple[Array, dict[str, ArrayLike]]:
        """(curves, points), and the target column."""
        raise NotImplementedError

    def truth(self) -> str:
        raise NotImplementedError

    def simulate(self, seed: int) -> Dataset:
        check_size(self.curves * self.points)
        values, columns = self.draw(np.random.default_rng(seed))
        data = Dataset.from_arrays(values, self.x, columns, axes=Axes(x_name="t"))
        return replace(data, name=self.id).noting(f"Simulated with seed {seed}. {self.truth()}")


class TwoClasses(Simulation):
    """Equally many curves of classes A and B, in random order."""

    def draw_classes(self, second: Mask, rng: np.random.Generator) -> Array:
        """(curves, points), where `second` marks class B."""
        raise NotImplementedError

    @property
    def bayes_error(self) -> float:
        """The error rate of the best possible rule, on this grid."""
        raise NotImplementedError

    def draw(self, rng: np.random.Generator) -> tuple[Array, dict[str, ArrayLike]]:
        second = rng.permutation(self.curves) % 2 == 1
        return self.draw_classes(second, rng), {"class": np.where(second, "B", "A")}

    def truth(self) -> str:
        return f"The best possible error rate (the Bayes error) is {self.bayes_error:.4f}."


def gaussian_error(distance: float) -> float:
    """The Bayes error of two equally likely Gaussian classes this Mahalanobis distance apart."""
    return NormalDist().cdf(-distance / 2)


def smooth_paths(x: Array, curves: int, theta: float, rng: np.random.Generator) -> Array:
    """A Gaussian process on [0, 1] with covariance exp(−θ (s − t)²).

    It is white noise blurred by a Gaussian, which needs no matrix of points × points.
    """
    width = (4 * theta) ** -0.5
    centres = np.arange(-6 * width, 1 + 6 * width, width / 2)
    bumps = np.exp(-0.5 * ((x - centres[:, None]) / width) ** 2)
    paths: Array = rng.standard_normal((curves, len(centres))) @ (
        bumps / np.linalg.norm(bumps, axis=0)
    )
    return paths
