"""Reproducing kernel variable selection: greedily maximise mᵀK⁻¹m over the chosen points.

Given the points chosen so far, a new one adds (residual m)² / (residual variance). Both follow
from one more column of the Cholesky factor of K, so a step costs O(np) and K is never built.
"""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from fdagui.plugin import Array, Curves, Mask, Selection, Selector, Target, Task, option, tuned
from fdagui_builtin.selectors.choosing import POINTS, first_best, varying

# Shares of a point's total variance. The first keeps the score finite where a point separates
# the classes perfectly; with less than the second left, a point only repeats the chosen ones.
NUGGET = 1e-14
EXHAUSTED = 1e-12
NO_GAIN = 1e-16

Covariance: TypeAlias = tuple[Array, Callable[[int], Array]]
"""The diagonal of K, and a function that gives any one column."""


class Rkvs(Selector):
    """Picks the few points that predict the target best together.

    Each new point is the one that most increases the Mahalanobis distance between the class
    means, or the variance of a numeric target explained. A point that says nothing alone can be
    chosen because it cancels the noise in another.
    """

    id = "rkvs"
    title = "Best points together (RK-VS)"
    short_title = "RK-VS"
    citation = (
        "Berrendero, J. R., Cuevas, A. and Torrecilla, J. L. (2018). On the use of reproducing "
        "kernel Hilbert spaces in functional classification. Journal of the American Statistical "
        "Association 113, 1210–1218."
    )
    nested = "points"

    points: int = tuned(POINTS, default=5, ge=1, help="How many points to pick")
    covariance: Literal["estimated", "brownian"] = option(
        "estimated", help="Estimate how points vary together, or take it to be Brownian motion's"
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> Selection:
        contrasts, residuals = _contrasts(curves.flat, target)
        freedom = max(len(curves) - max(len(target.classes), 1), 1)
        variances = np.einsum("ij,ij->j", residuals, residuals) / freedom
        usable = varying(curves)
        if self.covariance == "brownian":
            covariance, count = _brownian(curves, variances, usable), self.points
        else:
            covariance = variances, lambda point: residuals[:, point] @ residuals / freedom
            count = min(self.points, freedom)
        columns, relevance = _greedy(contrasts, covariance, usable, count, task)
        measure = "class separation" if target.classes else "variance explained"
        return Selection(np.array(columns), curves.x, relevance, measure)


def _contrasts(values: Array, target: Target) -> tuple[Array, Array]:
    """Rows m for which Σ mᵀK⁻¹m is the criterion, and the residuals whose covariance is K."""
    if not target.classes:
        residuals = values - values.mean(axis=0)
        y = target.values - target.values.mean()
        scale = np.linalg.norm(y) * np.sqrt(len(y) - 1)
        return (y @ residuals / (scale or 1.0))[None], residuals
    counts = target.counts[:, None]
    means = target.matrix.T @ values / np.maximum(counts, 1)
    shares = counts / len(values)
    residuals = means[target.values]
    np.subtract(values, residuals, out=residuals)
    if len(means) == 2:
        return means[1:] - means[:1], residuals
    return np.sqrt(shares) * (means - shares.T @ means), residuals


def _brownian(curves: Curves, variances: Array, usable: Mask) -> Covariance:
    """K(s, t) = rate × min(s, t) within a channel, and no covariance between channels."""
    x = curves.x
    # Curves that already differ at their first point set out one step earlier.
    lead = np.where(usable[:: len(x)], x[1] - x[0] if len(x) > 1 else 1.0, 0.0)
    time = x - x[0] + lead[:, None]
    rate = variances.reshape(time.shape).sum(axis=1) / np.maximum(time.sum(axis=1), 1e-300)
    diagonal = (rate[:, None] * time).ravel()
    channel = np.arange(len(diagonal)) // len(x)
    return diagonal, lambda j: np.minimum(diagonal, diagonal[j]) * (channel == channel[j])


def _greedy(
    contrasts: Array, covariance: Covariance, usable: Mask, count: int, task: Task
) -> tuple[list[int], Array]:
    """The chosen columns, and every column's score at the first step."""
    variances, column_of = covariance
    signal = np.einsum("ij,ij->j", contrasts, contrasts)
    total = np.where(usable, variances + signal, np.inf)
    nugget, exhausted = NUGGET * total, EXHAUSTED * total
    relevance = scores = signal / (variances + nugget)
    factor = np.empty((min(count, len(total)), len(total)))
    columns: list[int] = []
    for step in range(len(factor)):
        task.check()
        scores = np.where(variances + signal > exhausted, scores, 0)
        point = first_best(scores)
        if scores[point] < NO_GAIN:
            break
        columns.append(point)
        if variances[point] <= exhausted[point]:
            # This contrast between classes is now known exactly; only the others can still gain.
            known = contrasts[:, point] / np.sqrt(signal[point])
            contrasts = contrasts - np.outer(known, known @ contrasts)
        pivot = np.sqrt(variances[point] + nugget[point])
        factor[step] = (column_of(point) - factor[:step, point] @ factor[:step]) / pivot
        contrasts = contrasts - contrasts[:, point, None] / pivot * factor[step]
        variances = np.maximum(variances - factor[step] ** 2, 0)
        exhausted[point] = np.inf
        signal = np.einsum("ij,ij->j", contrasts, contrasts)
        scores = signal / (variances + nugget)
    return columns or [int(usable.argmax())], relevance
