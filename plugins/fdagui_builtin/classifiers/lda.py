"""Fisher's linear discriminant.

With class means mₖ, priors πₖ and pooled covariance Σ, class k scores

    xᵀΣ⁻¹mₖ − ½ mₖᵀΣ⁻¹mₖ + log πₖ
"""

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Target,
    Task,
    View,
    option,
)
from fdagui_builtin.classifiers.score_plots import score_plot
from fdagui_builtin.numerics.linear import LinearFit, column_means
from fdagui_builtin.numerics.principal import principal_components

SINGULAR = 1e-10
"""A feature adds nothing once the others leave less than this share of its variance."""
PENALTIES = np.logspace(1, -10, 23)
"""Candidates for the shrinkage, as shares of the largest variance."""


class LdaFit(LinearFit):
    def views(self, features: Array, target: Target) -> list[View]:
        return [score_plot(self.predict(features), target)]


class Lda(Classifier):
    """Separates classes by straight boundaries, taking them all to vary in the same way.

    Fisher's rule: quick, and hard to beat on a few components or selected points. Where the
    covariance is singular, or there are fewer than two curves for each feature, it is shrunk
    towards equal variances by the amount that best predicts each curve from the others.
    """

    id = "lda"
    title = "Linear discriminant analysis"
    short_title = "LDA"
    citation = (
        "Fisher, R. A. (1936). The use of multiple measurements in taxonomic problems. "
        "Annals of Eugenics 7, 179–188."
    )
    calibrated = True

    shrinkage: float | None = option(
        None, ge=0, le=1e6, help="Added to every variance, as a multiple of the mean variance"
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> LdaFit:
        return fisher_rule(features, target, self.shrinkage)

    def memory(self, curves: int, width: int) -> int:
        return 8 * (2 * curves * width + 4 * min(curves, width) ** 2)


def fisher_rule(features: Array, target: Target, shrinkage: float | None = None) -> LdaFit:
    members = target.matrix
    counts = np.bincount(target.values)
    centre = column_means(features)
    centred = features - centre
    means = members.T @ centred / counts[:, None]
    spare = len(features) - len(counts)
    coefficients = None
    if not shrinkage and features.shape[1] <= (spare / 2 if shrinkage is None else spare):
        coefficients = _plain(centred - members @ means, means, spare)
    if coefficients is None:
        coefficients, shrinkage = _shrunk(centred, members, shrinkage)
    intercept = np.log(counts / len(features)) - np.vecdot(means, coefficients.T) / 2
    return LdaFit(centre, coefficients, intercept, {"shrinkage": shrinkage or 0.0})


def _plain(residuals: Array, means: Array, spare: int) -> Array | None:
    """Σ⁻¹m, or None if Σ is singular."""
    scatter = residuals.T @ residuals
    try:
        inverse = np.linalg.inv(scatter)
    except np.linalg.LinAlgError:
        return None
    # Counting the means in catches a feature that varies only between the classes.
    inflation = inverse.diagonal() * (scatter.diagonal() + means[0] ** 2 + means[-1] ** 2)
    if not 0 < inflation.min() <= inflation.max() < 1 / SINGULAR:
        return None
    return inverse @ (spare * means.T)


def _shrunk(centred: Array, members: Array, shrinkage: float | None) -> tuple[Array, float]:
    """(Σ + λI)⁻¹m and the shrinkage, by way of ridge regression on the class indicators."""
    counts = members.sum(axis=0)
    principal = principal_components(centred, len(centred))
    if not principal.total:
        return np.zeros((centred.shape[1], len(counts))), shrinkage or 0.0
    scores, squares = centred @ principal.modes.T, principal.variances * (len(centred) - 1)
    means = scores.T @ members / counts
    within = squares.sum() - (counts * means**2).sum()
    unit = max(within, SINGULAR * squares.sum()) / centred.shape[1]

    caution = 1.0
    if shrinkage is None:
        penalty, caution = _best_penalty(
            scores / np.sqrt(squares), squares, members - counts / len(members)
        )
    else:
        penalty = max(shrinkage * unit, SINGULAR * squares[0])
    # The scatter within classes is the total less that between them: Woodbury's identity.
    ridge = means / (squares + penalty)[:, None]
    solved = np.linalg.solve(np.eye(len(counts)) - means.T @ ridge * counts, ridge.T)
    spare = max(len(members) - len(counts), 1)
    return principal.modes.T @ solved.T * (spare / caution), float(penalty / unit)


def _best_penalty(left: Array, squares: Array, response: Array) -> tuple[float, float]:
    """The penalty of least leave-one-out error, and that error as a multiple of the training one.

    Many features fit their own curves too well. Dividing the scores by that multiple keeps the
    probabilities honest.
    """
    projected, leverages = left.T @ response, left**2
    trials = []
    for penalty in PENALTIES * squares[0]:
        kept = squares / (squares + penalty)
        residuals = response - left @ (kept[:, None] * projected)
        freedom = np.maximum(1 - 1 / len(left) - leverages @ kept, 1e-14)
        error = float(((residuals / freedom[:, None]) ** 2).sum())
        trials.append((error, float(penalty), float(np.vdot(residuals, response))))
    least = min(trial[0] for trial in trials)
    error, penalty, training = next(trial for trial in trials if trial[0] <= least * 1.001)
    return penalty, max(error / training, 1.0)
