"""Kernel discriminant analysis.

With bandwidth r, class k's prior times its density at x is proportional to Σ K(‖x − xᵢ‖ / r) over
its training curves. K(u) is exp(−u²/2), or (1 − u²)ᵖ for u < 1 and 0 beyond.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, Self, TypeAlias

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Indices,
    Line,
    Plot,
    Points,
    PredictorFit,
    Relative,
    Target,
    Task,
    Value,
    View,
    absolute,
    option,
    tuned,
)
from fdagui_builtin.numerics.blocks import spread_rows
from fdagui_builtin.numerics.kernels import CommonScale, common_scale, distance_blocks
from fdagui_builtin.sources import LEE

DensityKernel: TypeAlias = Literal["uniform", "normal", "epanechnikov", "biweight", "triweight"]

POWERS = {"epanechnikov": 1, "biweight": 2, "triweight": 3}
LEAST_SHARE = 1e-6
"""Keeps the score finite for a class that has no training curve within reach."""


class KdaFit(PredictorFit):
    scaling: CommonScale
    examples: Array
    target: Target
    kernel: DensityKernel
    bandwidth: float

    @property
    def keeps_curves(self) -> bool:
        return True

    def predict(self, features: Array, /) -> Array:
        kernels = [(self.kernel, self.bandwidth)]
        scores = _scores(self.scaling(features), self.examples, self.target, kernels, Task())
        return scores.squeeze(axis=0)

    def settled(self) -> dict[str, Value]:
        return {"bandwidth": self.bandwidth}

    def views(self, features: Array, target: Target) -> list[View]:
        rows, neighbours = _sampled_neighbours(self.examples, Task())
        nearest = np.sqrt(neighbours[:, 1])
        x = np.linspace(0, max(3 * self.bandwidth, nearest.max()), 300)
        weight = _weights(np.append(x, nearest)[None] ** 2, self.kernel, self.bandwidth)[0]
        layers = (
            Line(x, weight[: len(x)], f"{self.kernel} kernel", colour=None),
            Points(nearest, weight[len(x) :], colour=target[rows], rows=rows),
        )
        caption = "The weight given at each distance, and to training curves' nearest neighbours."
        return [Plot("The kernel's reach", "distance", "weight", layers, caption)]


class Kda(Classifier):
    """Gives a curve the class whose training curves lie most densely around it.

    A smooth relative of nearest neighbours, best on a few components. Distances are in units of the
    features' total standard deviation. A curve beyond every kernel's reach goes to the class of its
    nearest neighbour.
    """

    id = "kda"
    title = "Kernel discriminant analysis"
    citation = LEE

    kernel: DensityKernel = option("normal", help="How a curve's weight falls with distance")
    bandwidth: float = tuned(
        map(Relative, (2, 1.4, 1, 0.7, 0.5, 0.35, 0.25, 0.12, 0.06)),
        default=Relative(0.25),
        ge=1e-9,
        le=1e9,
        help="How far a training curve's influence reaches",
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> KdaFit:
        scaling = common_scale(features)
        examples = scaling(features)
        bandwidth = absolute(self.bandwidth, _neighbourhood(examples, task))
        return KdaFit(scaling, examples, target, self.kernel, bandwidth)

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        scaling = common_scale(train)
        examples = scaling(train)
        reach = _neighbourhood(examples, task)
        kernels = [(setting.kernel, absolute(setting.bandwidth, reach)) for setting in settings]
        return iter(_scores(scaling(test), examples, target, kernels, task))


def _sampled_neighbours(examples: Array, task: Task) -> tuple[Indices, Array]:
    """Up to 200 rows, and the sorted squared distances from each to all."""
    rows = spread_rows(len(examples), 200)
    return rows, np.sort(np.vstack([*distance_blocks(examples[rows], examples, task)]), axis=1)


def _neighbourhood(examples: Array, task: Task) -> float:
    """The radius that typically holds √n other curves."""
    square = np.median(_sampled_neighbours(examples, task)[1][:, math.isqrt(len(examples) - 1)])
    return math.sqrt(square) if square > 1e-12 else 1.0


def _weights(squares: Array, kernel: DensityKernel, bandwidth: float) -> Array:
    weights: Array
    if kernel == "normal":
        # Only ratios matter, and measuring from the nearest curve prevents underflow.
        excess = squares - squares.min(axis=1, keepdims=True)
        weights = np.exp(np.maximum(excess * (-0.5 / bandwidth**2), -200))
    elif kernel == "uniform":
        weights = (squares <= bandwidth**2 * (1 + 1e-9)).astype(float)
    else:
        weights = np.maximum(1 - squares / bandwidth**2, 0) ** POWERS[kernel]
    return weights


def _scores(
    scaled: Array,
    examples: Array,
    target: Target,
    kernels: Sequence[tuple[DensityKernel, float]],
    task: Task,
) -> Array:
    """(kernels, curves, classes) of log posterior probabilities."""
    members, parts = target.matrix, []
    for squares in distance_blocks(scaled, examples, task):
        masses = np.array([_weights(squares, *kernel) @ members for kernel in kernels])
        # Out of reach the nearest curve decides, but it is weak evidence.
        fallback = members[squares.argmin(axis=1)] + 1
        masses = np.where(masses.sum(axis=2, keepdims=True) > 1e-12, masses, fallback)
        parts.append(np.log(masses / masses.sum(axis=2, keepdims=True) + LEAST_SHARE))
    return np.concatenate(parts, axis=1)
