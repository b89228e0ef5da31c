"""Sparse curves borrow strength from each other: basis coefficients as random effects.

The coefficients' mean and free covariance, and the variance of the noise, are estimated by
expectation–maximisation (Rice and Wu 2001).
"""

from typing import NamedTuple

import numpy as np

from fdagui.plugin import Array, IrregularCurves, Task
from fdagui_builtin.representations.scattered import Observed, common_grid, typical_points
from fdagui_builtin.representations.smoothing import Functions, pooled_mean

DENSE_POINTS = 20
MOST_CURVES = 2000
STEPS = 40
# The starting covariance counts as this many curves, which steadies it where points are few.
PRIOR_CURVES = 3
LEAST_NOISE = 1e-8


class RandomEffects(NamedTuple):
    mean: Array
    covariance: Array
    noise: float


def is_sparse(curves: IrregularCurves) -> bool:
    return typical_points(curves) < min(DENSE_POINTS, 0.7 * len(common_grid(curves)))


def sparse_size(curves: IrregularCurves) -> int:
    """As many basis functions as so few points can tell apart."""
    return min(max(typical_points(curves) + 3, 7), 12, len(common_grid(curves)))


def random_effects(functions: Functions, seen: Observed, task: Task) -> RandomEffects:
    mean, prior = pooled_mean(functions, seen), _smooth_covariance(functions)
    design = functions.design(seen.x)
    deviations = seen.less(design @ mean)
    total = float(deviations.y @ deviations.y)
    if total <= 1e-20 * (seen.y @ seen.y):
        scale = float(np.mean(seen.y**2)) if seen.y.any() else 1.0
        return RandomEffects(mean, prior * scale, scale)
    grams, moments = deviations.normal_equations(design)
    variance = total / len(seen.y)
    shift, covariance, noise = np.zeros(functions.size), variance * prior, variance / 10
    for _ in range(STEPS):
        task.check()
        doubt = np.linalg.inv(grams / noise + np.linalg.inv(covariance))
        departures = (doubt @ (moments - grams @ shift)[..., None])[..., 0] / noise
        fitted = shift + departures
        misfit = total + np.vdot(fitted, (grams @ fitted[..., None])[..., 0] - 2 * moments)
        noise = max((misfit + np.vdot(grams, doubt)) / len(seen.y), LEAST_NOISE * variance)
        scatter = departures.T @ departures + doubt.sum(axis=0) + PRIOR_CURVES * variance * prior
        shift, covariance = fitted.mean(axis=0), scatter / (len(seen) + PRIOR_CURVES)
    return RandomEffects(mean + shift, covariance, float(noise))


def _smooth_covariance(functions: Functions) -> Array:
    """Of random curves with a mean variance of one, alike over about a third of the span."""
    gram = functions.gram(0)
    precision = gram + 0.1 * functions.gram(1) + 1e-3 * functions.roughness
    covariance = np.linalg.inv(precision + 1e-6 * gram.max() * np.eye(functions.size))
    scaled: Array = covariance / np.vdot(covariance, gram)
    return scaled
