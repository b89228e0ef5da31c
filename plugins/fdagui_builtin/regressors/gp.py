"""A Gaussian process that learns its own distance between curves.

With the centred kernel K = U diag(s) Uᵀ and noise λ, minus twice the log evidence is
(n − 1) log Σ (Uᵀy)² / (s + λ) + Σ log(s + λ), up to a constant. So one eigendecomposition weighs
every λ, and the prediction is the mean over noises and widths, weighted by their evidence.
"""

from functools import partial
from typing import Literal

import numpy as np

from fdagui.plugin import Array, Classifier, PredictorFit, Record, Regressor, Target, Task, option
from fdagui_builtin.numerics.blocks import row_blocks, sample_rows
from fdagui_builtin.numerics.kernels import CommonScale, common_scale, squared_distances
from fdagui_builtin.numerics.landmarks import LANDMARKS, LandmarkBasis
from fdagui_builtin.numerics.principal import principal_components

GAMMAS = (0.003, 0.05, 0.8)
NOISES = 10 ** np.arange(2.5, -8.1, -0.5)
MOST_WEIGHED = 1000
"""Curves that the distance, the width and the noise are learned from."""
_REWEIGHTINGS = 3
_BANDS = 30
"""Relevance is smoothed over this fraction of the curve."""
_WILD = 2.5
"""Robust standard deviations, beyond which an error counts no further."""
_DAMPED = 15
"""Modes of nuisance are damped to about the size of this one."""


class Metric(Record):
    """Centres the features, weighs each, and shrinks them along a few directions."""

    centre: Array
    weights: Array
    directions: Array
    """(directions, features), orthonormal."""
    shrinkage: Array

    def __call__(self, features: Array) -> Array:
        points: Array = (features - self.centre) * self.weights
        if len(self.directions):
            points -= (points @ self.directions.T * self.shrinkage) @ self.directions
        return points


class GpFit(PredictorFit):
    metric: Metric
    scaling: CommonScale
    vectors: Array
    gammas: Array
    coefficients: Array
    """(gammas, vectors) for numbers, or (gammas, vectors, classes)."""
    intercept: Array
    relevance: Array | None

    @property
    def keeps_curves(self) -> bool:
        return True

    def predict(self, features: Array, /) -> Array:
        points, parts = self.scaling(self.metric(features)), []
        for block in row_blocks(len(points), len(self.vectors)):
            distances = np.sqrt(squared_distances(points[block], self.vectors))
            terms = zip(self.gammas, self.coefficients, strict=True)
            parts.append(sum(_matern(distances, gamma) @ each for gamma, each in terms))
        return np.concatenate(parts) + self.intercept

    def profiles(self) -> dict[str, Array]:
        return {} if self.relevance is None else {"weight in the distance": self.relevance}


class Gp(Classifier, Regressor):
    """Goes by similar curves, after learning which differences between curves matter.

    `relevance` weighs each part of the curve by what it tells about the target, which suits
    calibrations. `nuisance` damps the ways in which curves differ although their target is the
    same, which suits classes. The model is as straight or as curved as the data support, with no
    parameter to tune.
    """

    id = "gp"
    title = "Gaussian process"
    short_title = "Gaussian process"
    citation = (
        "Rasmussen, C. E. and Williams, C. K. I. (2006). Gaussian Processes for Machine Learning. "
        "MIT Press. MacKay, D. J. C. (1992). Bayesian interpolation. Neural Computation 4, 415–447."
    )

    metric: Literal["relevance", "nuisance"] = option(
        "relevance", help="Weigh the parts of the curve, or damp variation that is not the target's"
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> GpFit:
        rows, y = sample_rows(target, MOST_WEIGHED), target.matrix
        learn = _by_relevance if self.metric == "relevance" else _without_nuisance
        metric = learn(features[rows], y[rows] - y[rows].mean(axis=0), task)
        points = metric(features)
        scaling = common_scale(points)
        points = scaling(points)
        distances = np.sqrt(squared_distances(points[rows], points[rows]))
        models = [_Evidence(_matern(distances, gamma), y[rows], task) for gamma in GAMMAS]
        if not target.classes and len(rows) == len(points):
            y = min(models, key=lambda model: model.costs.min()).tamed()
            for model in models:
                model.observe(y)
        costs = np.array([model.costs for model in models])
        if len(rows) < len(points):
            width, noise = np.unravel_index(costs.argmin(), costs.shape)
            kernel = partial(_kernel, gamma=GAMMAS[width])
            basis = LandmarkBasis(kernel, points, min(len(points), LANDMARKS), task)
            points, kept, solutions = basis.landmarks, [int(width)], [basis.ridge(y, NOISES[noise])]
        else:
            # The root of the evidence: the model is never quite true, so it is trusted less.
            shares = np.exp((costs.min() - costs) / 4)
            kept = np.flatnonzero(shares.max(axis=1) > 1e-9).tolist()
            solutions = [models[k].solution(shares[k] / shares[kept].sum()) for k in kept]
        coefficients, intercepts = map(np.array, zip(*solutions, strict=True))
        columns = slice(None) if target.classes else 0
        relevance = metric.weights * features[rows].std(axis=0)
        return GpFit(
            metric,
            scaling,
            points,
            np.take(GAMMAS, kept),
            coefficients[..., columns],
            intercepts.sum(axis=0)[columns],
            relevance / (relevance.max() or 1.0) if self.metric == "relevance" else None,
        )

    def memory(self, curves: int, width: int) -> int:
        side = min(curves, LANDMARKS)
        return 24 * curves * width + 8 * curves * side + 48 * side**2


def _matern(distances: Array, gamma: float) -> Array:
    """Of smoothness 3/2, less 1, which the intercept absorbs."""
    reach = distances * np.sqrt(3 * gamma)
    kernel: Array = np.expm1(-reach) * (1 + reach) + reach
    return kernel


def _kernel(rows: Array, columns: Array, gamma: float) -> Array:
    return _matern(np.sqrt(squared_distances(rows, columns)), gamma)


def _costs(values: Array, squares: Array, beyond: float, curves: int) -> Array:
    """Minus twice the log evidence for each noise.

    `squares` of the target lie along the kernel's eigenvectors, and `beyond` in none of them.
    """
    variances = values + NOISES[:, None]
    misfit = np.maximum((squares / variances).sum(axis=1) + beyond / NOISES, 1e-300)
    volume = np.log(variances).sum(axis=1) + (curves - 1 - len(values)) * np.log(NOISES)
    costs: Array = (curves - 1) * np.log(misfit) + volume
    return costs


class _Evidence:
    """One kernel, with a free intercept, at every noise."""

    def __init__(self, kernel: Array, y: Array, task: Task) -> None:
        task.check()
        self._means = kernel.mean(axis=0)
        kernel = kernel - self._means - (self._means - self._means.mean())[:, None]
        # This makes the constant vector the last eigenvector.
        values, vectors = np.linalg.eigh(kernel + 2 * (kernel.trace() + 1) / len(kernel))
        self.values, self.vectors = np.maximum(values[:-1], 0), vectors[:, :-1]
        self.observe(y)

    def observe(self, y: Array) -> None:
        self._y, self._mean = y, y.mean(axis=0)
        self.along = self.vectors.T @ (y - self._mean)
        self.costs = _costs(self.values, (self.along**2).sum(axis=1), 0, len(y))

    def tamed(self) -> Array:
        """The target, with wild values drawn in towards what the other curves predict."""
        gains = 1 / (self.values + NOISES[self.costs.argmin()])
        roots = np.sqrt(np.maximum(self.vectors**2 @ gains, 1e-300))[:, None]
        # Each leave-one-out error over its own standard deviation, up to a common factor.
        errors = self.vectors @ (gains[:, None] * self.along) / roots
        limit = _WILD * 1.48 * np.median(np.abs(errors))
        return np.asarray(self._y - (errors - np.clip(errors, -limit, limit)) / roots)

    def solution(self, shares: Array) -> tuple[Array, Array]:
        """Coefficients and intercept, summed over the noises with these shares."""
        gains = shares @ (1 / (self.values + NOISES[:, None]))
        coefficients = self.vectors @ (gains[:, None] * self.along)
        return coefficients, shares.sum() * self._mean - self._means @ coefficients


def _by_relevance(features: Array, y: Array, task: Task) -> Metric:
    """MacKay's update of each point's prior variance in a linear model, pooled with its neighbours.

    A few rounds are enough, and more would fit the noise.
    """
    from scipy.ndimage import uniform_filter1d

    centre = common_scale(features).centre
    spread = (features - centre).std(axis=0)
    weights = 1 / (spread + (0.05 * spread.mean() or 1.0))
    window = round(2 * len(spread) / _BANDS) | 1

    def smooth(values: Array) -> Array:
        for _ in range(3):  # Three moving means are nearly a Gaussian, in linear time.
            values = uniform_filter1d(values, window)
        return np.asarray(np.maximum(values, 0) + 1e-9 * values.max())

    for _ in range(_REWEIGHTINGS):
        points = (features - centre) * weights
        size = float(np.linalg.norm(points)) / len(points) ** 0.5 or 1.0
        slopes, determined = _linear_posterior(points / size, y, task)
        if not slopes.any():
            break
        weights = weights * np.sqrt(smooth((slopes**2).sum(axis=1)) / smooth(determined))
        weights /= weights.max()
    return Metric(centre, weights, np.empty((0, len(centre))), np.empty(0))


def _linear_posterior(points: Array, y: Array, task: Task) -> tuple[Array, Array]:
    """The slopes at the likeliest noise, and how far the data determine each, from 0 to 1."""
    if points.shape[1] >= len(points) - 1:
        model = _Evidence(points @ points.T, y, task)
        values, along, costs = model.values, model.along, model.costs
        loadings = model.vectors.T @ points
    else:
        task.check()
        values, vectors = np.linalg.eigh(points.T @ points)
        kept = values > 1e-13 * values[-1]
        values, directions = values[kept], vectors.T[kept]
        along = directions @ (points.T @ y) / np.sqrt(values)[:, None]
        loadings, squares = directions * np.sqrt(values)[:, None], (along**2).sum(axis=1)
        costs = _costs(values, squares, max(float(np.vdot(y, y) - squares.sum()), 0), len(y))
    gains = 1 / (values + NOISES[costs.argmin()])
    return loadings.T @ (gains[:, None] * along), gains @ loadings**2


def _without_nuisance(features: Array, y: Array, task: Task) -> Metric:
    """Whitens the largest modes of what the target leaves unexplained."""
    scale = common_scale(features)
    centred = scale(features)
    residuals = centred - y @ (np.linalg.pinv(y, 1e-9) @ centred)
    modes = principal_components(residuals, 3 * _DAMPED, check=task.check)
    floor = max(modes.variances[min(_DAMPED, len(modes.variances) // 3)], 1e-12)
    shrinkage = 1 - (1 + modes.variances / floor) ** -0.5
    return Metric(scale.centre, np.ones(len(scale.centre)), modes.modes, shrinkage)
