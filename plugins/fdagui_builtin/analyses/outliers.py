"""Distances from a principal component model of the usual curves, with robust limits.

Both the model and the limits come from the core of the data, so that neither one gross outlier nor
a few alike can hide. Every curve is measured by a model that did not see it.
"""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from fdagui.plugin import Array, Indices, Mask, Record
from fdagui_builtin.numerics.blocks import row_blocks, spread_rows
from fdagui_builtin.numerics.principal import PrincipalComponents, principal_components
from fdagui_builtin.representations.unusual import usual_size

CORE_SHARE = 0.75
FOLDS = 5
MOST_FITTED = 600
MOST_COMPONENTS = 10
SEARCHED = 12
NOISE_MARGIN = 1.3
# The chance of marking any curve at all in a clean set, for each of the two limits.
FALSE_ALARM = 0.025


class Distances(Record, saved_as="OutlierDistances"):
    model: PrincipalComponents
    """Of the usual curves."""
    within: Array
    """Hotelling's T²."""
    off: Array
    """The norm of the residual."""
    limits: Array
    """For those two. Infinite where there is none."""

    @property
    def excess(self) -> Array:
        """(2, curves): each distance over its limit."""
        return np.array([self.within / self.limits[0], (self.off / self.limits[1]) ** 2])

    @property
    def unusual(self) -> Mask:
        return np.asarray((self.excess > 1).any(axis=0))


def distances(
    features: Array, scores: Array, samples: Indices, size: int | None, check: Callable[[], None]
) -> Distances:
    """`scores` are the ordinary principal component scores, a few more than will be used."""
    ranked = _core(scores)
    usual = ranked[: int(np.ceil(CORE_SHARE * len(ranked)))]
    # The core is tighter than the usual curves really are, so those within its limits rejoin it.
    for _ in range(2):
        found = _measured(
            features, usual[spread_rows(len(usual), MOST_FITTED)], samples, size, check
        )
        usual = np.union1d(np.flatnonzero(~found.unusual), ranked[: len(ranked) // 2])
    return found


def _core(scores: Array) -> Indices:
    """Every row, the core first: by minimum covariance determinant, from several starts."""
    count, size = len(scores), int(np.ceil(CORE_SHARE * len(scores)))
    white = scores[:, : max(1, min(SEARCHED, count // 5))]
    white = (white - np.median(white, axis=0)) / white.std(axis=0)
    ridge = 1e-9 * np.eye(white.shape[1])
    # Each start leaves out one end of one component, where a knot of outliers would lie.
    away = np.vstack([(white**2).sum(axis=1), white.T, -white.T])
    for step in range(8):
        kept = white[np.argpartition(away, size - 1, axis=1)[:, :size]]
        centres = kept.mean(axis=1, keepdims=True)
        covariances = (kept - centres).swapaxes(1, 2) @ (kept - centres) / size + ridge
        best = np.argsort(np.linalg.slogdet(covariances)[1])[: None if step < 3 else 4]
        offsets = white - centres[best]
        away = (offsets @ np.linalg.inv(covariances[best]) * offsets).sum(axis=2)
    return np.argsort(away[0], kind="stable")


def _measured(
    features: Array, fitted: Indices, samples: Indices, size: int | None, check: Callable[[], None]
) -> Distances:
    most = max(1, min(size or MOST_COMPONENTS, len(fitted) // 4))
    model = principal_components(features[fitted], most, check=check)
    model = model.first(size or usual_size(model, len(fitted), margin=NOISE_MARGIN))
    # Replicates leave together, unless too few samples would remain to fit on.
    order = np.unique(samples, return_inverse=True)[1]
    folds = (order if order.max() >= 2 * FOLDS else np.arange(len(samples))) % FOLDS
    both = np.empty((2, len(features)))
    for fold in range(FOLDS):
        others = features[fitted[folds[fitted] != fold]]
        own = (
            principal_components(others, len(model.variances), check=check)
            if len(others)
            else model
        )
        rows = np.flatnonzero(folds == fold)
        for part in row_blocks(len(rows), features.shape[1]):
            both[:, rows[part]] = _from_model(own, features[rows[part]])
    within, squares = both
    limits = np.array([_limit(within), np.sqrt(_limit(squares))])
    return Distances(model, within, np.sqrt(squares), limits)


def _from_model(model: PrincipalComponents, rows: Array) -> Array:
    scores = model.scores(rows)
    squares = ((rows - model.mean - scores @ model.modes) ** 2).sum(axis=1)
    rounding = 1e-20 * (model.total + model.mean @ model.mean)
    within = scores**2 @ (1 / np.where(model.variances > 0, model.variances, np.inf))
    return np.array([within, np.where(squares > rounding, squares, 0)])


def _limit(squares: Array) -> float:
    """The fourth root of a weighted sum of squares is close to normal."""
    from scipy.special import stdtrit

    roots = squares**0.25
    kept = np.sort(roots)
    middle = np.median(kept)
    spread = np.median(np.abs(kept - middle)) / NormalDist().inv_cdf(0.75)
    if middle == 0:
        return np.inf if kept[-1] == 0 else float(kept[kept > 0][0] ** 4 / 4)
    # The median deviation is noisy, so it serves only to choose the values that set the limit.
    kept = kept[np.abs(kept - middle) <= 3.5 * spread]
    reach = stdtrit(max(len(kept) - 1, 1), 1 - FALSE_ALARM / len(roots))
    return float((kept.mean() + reach * max(kept.std(), 1e-6 * middle)) ** 4)
