"""A linear or logistic model of the covariates, beside the score that the curves give."""

from dataclasses import dataclass

import numpy as np

from fdagui.data import Array, Target
from fdagui.predict.validation.covariates import Terms
from fdagui.recipes.probabilities import softmax

_LEAST_SLOPE = 1e-4
"""Curves may count for next to nothing, but never against their own model."""
_RIDGE = 1e-6


@dataclass(frozen=True)
class Effects:
    """slope × the curves' score + intercepts + terms @ coefficients: a number, or log-odds."""

    slope: float
    intercepts: Array
    coefficients: Array
    """(terms, classes or 1)."""
    fitted: Array
    """Probabilities, or leave-one-out numbers, for the curves that it was fitted to."""
    deviance: float

    def outputs(self, terms: Terms) -> Array:
        """From the covariates alone."""
        scores: Array = self.intercepts + terms.values @ self.coefficients
        return softmax(scores) if len(self.intercepts) > 1 else scores


def fit_effects(scores: Array | None, terms: Terms, target: Target, weights: Array) -> Effects:
    """`scores` are held-out ones, as (curves, classes or 1); None fits the covariates alone.

    Squares are kept where the Bayesian information criterion prefers them.
    """
    if scores is None:
        scores = np.zeros(target.matrix.shape)
    fit = _logistic if target.classes else _least_squares
    straight = fit(scores, terms.values * ~terms.bends, target, weights)
    if not terms.bends.any():
        return straight
    bent = fit(scores, terms.values, target, weights)
    price = terms.bends.sum() * max(len(target.classes) - 1, 1) * np.log(len(target))
    # Weights on a rare class make fewer curves seem to say more.
    gain = (straight.deviance - bent.deviance) / (weights**2).mean()
    return bent if gain > price else straight


def _least_squares(scores: Array, terms: Array, target: Target, _: Array) -> Effects:
    size, values = len(target), target.values
    design = np.column_stack([np.ones(size), terms])
    inverse = np.linalg.inv(design.T @ design + np.diag([0, *[_RIDGE * size] * terms.shape[1]]))
    both = np.column_stack([values, scores[:, 0]])
    solved = inverse @ design.T @ both
    left, own = (both - design @ solved).T
    square = own @ own
    slope = max(float(left @ own / square), _LEAST_SLOPE) if square > 1e-20 * (left @ left) else 0
    slope = slope or _LEAST_SLOPE
    residuals, coefficients = left - slope * own, solved[:, :1] - slope * solved[:, 1:]
    leverage = ((design @ inverse) * design).sum(axis=1)
    fitted = values - residuals / np.maximum(1 - leverage, 0.1)
    deviance = size * float(np.log(residuals @ residuals + 1e-300))
    return Effects(slope, coefficients[0], coefficients[1:], fitted[:, None], deviance)


def _logistic(scores: Array, terms: Array, target: Target, weights: Array) -> Effects:
    """A standard normal prior on each coefficient and one imagined error keep all finite."""
    from scipy.optimize import minimize

    size, classes = scores.shape
    centred = scores - scores.mean(axis=1, keepdims=True)
    middle = centred.mean(axis=0)
    spread = float((centred - middle).std()) or 1.0
    own, design = (centred - middle) / spread, np.column_stack([np.ones(size), terms])
    wanted = (target.matrix * size + 2 / classes) / (size + 2)
    penalised = (np.arange(design.shape[1]) > 0)[:, None]

    def logits(parameters: Array) -> Array:
        return np.asarray(parameters[0] * own + design @ parameters[1:].reshape(-1, classes))

    def cost(parameters: Array) -> tuple[float, Array]:
        shares, free = softmax(logits(parameters)), parameters[1:].reshape(-1, classes) * penalised
        misses = (shares - wanted) * weights[:, None]
        value = (free**2).sum() / 2 - weights @ (wanted * np.log(shares + 1e-300)).sum(axis=1)
        slopes = np.append((misses * own).sum(), design.T @ misses + free)
        return float(value) / size, slopes / size

    start = np.append(1.0, np.zeros(design.shape[1] * classes))
    bounds = [(_LEAST_SLOPE, None), *[(None, None)] * (len(start) - 1)]
    best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds)
    slope, coefficients = best.x[0] / spread, best.x[1:].reshape(-1, classes)
    intercepts, fitted = coefficients[0] - slope * middle, softmax(logits(best.x))
    return Effects(float(slope), intercepts, coefficients[1:], fitted, 2 * size * best.fun)
