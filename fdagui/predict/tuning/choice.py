"""Which setting wins, given every setting's inner predictions."""

from typing import NamedTuple

import numpy as np

from fdagui.data import Array, Indices, InputError, Mask, Target
from fdagui.predict.design.groups import renumbered, totals
from fdagui.predict.tuning.grid import ParameterGrid
from fdagui.predict.validation.balance import class_offsets, curve_weights
from fdagui.recipes.probabilities import fit_sharpness, softmax

_SIZES = ("components", "points")
_TIE = 1e-9
_NEGLIGIBLE = 0.02
"""Of the mean squared error: a loss of 1% in RMSE is never a real one."""


class Choice(NamedTuple):
    position: int
    losses: Array
    """Of every setting, in the shape of the grid."""
    sharpness: float = 1.0
    offsets: Array | None = None


def choose(
    grid: ParameterGrid, scores: Array, target: Target, groups: Indices, balanced: bool
) -> Choice:
    """The fewest components or points that are not really worse than the setting of least loss.

    `scores` is (settings, curves, classes or 1). A setting is really worse if its loss is higher
    by more than the standard error of the difference.
    """
    finite = np.isfinite(scores.sum(axis=(1, 2)))
    if not finite.any():
        raise InputError(f"'{grid.text}' gave answers that are not finite numbers.")
    if not finite.all():
        scores = np.where(finite[:, None, None], scores, 0)
    if target.classes:
        return _for_classes(grid, scores, finite, target, groups, balanced)
    errors = np.abs(scores[:, :, 0] - target.values)
    absolute = grid.predictor.loss == "absolute"
    errors = errors if absolute else errors**2
    losses = np.where(finite, errors.mean(axis=1), np.inf)
    best = int(np.argmax(losses <= losses.min() * (1 + _TIE)))
    smaller = _smaller(grid, best, losses)
    slack = losses[best] * _NEGLIGIBLE / (2 if absolute else 1)
    enough = smaller[_about_as_good(errors[smaller] - errors[best], groups, slack)]
    shown = losses if absolute else np.sqrt(losses)
    return Choice(int(enough[0]) if len(enough) else best, shown.reshape(grid.shape))


def _for_classes(
    grid: ParameterGrid,
    scores: Array,
    finite: Mask,
    target: Target,
    groups: Indices,
    balanced: bool,
) -> Choice:
    """Among settings that make as few errors, the Brier score decides."""
    weights = curve_weights(target, balanced)
    offsets = class_offsets(scores, target) if balanced else None
    if offsets is not None:
        scores = scores + offsets[:, None]
    errors = (scores.argmax(axis=2) != target.values) * weights
    losses = np.where(finite, errors.mean(axis=1), np.inf)
    tied = np.flatnonzero(losses <= losses.min() * (1 + _TIE))
    smaller = _smaller(grid, int(tied[-1]), losses)
    near = smaller[_about_as_good(errors[smaller] - errors[tied[0]], groups, 0)]
    rivals = np.union1d(tied, near)
    # With curves on the last axis, sums over a few classes vectorise.
    own = np.ascontiguousarray(scores[rivals].transpose(0, 2, 1))
    sharpness = np.ones(len(scores))
    if not grid.predictor.calibrated:
        sharpness[rivals] = fit_sharpness(own, target.values, weights)
    misses = softmax(own * sharpness[rivals, None, None], axis=1) - target.matrix.T
    brier = np.zeros(errors.shape)
    brier[rivals] = (misses**2).sum(axis=1) * weights
    means = brier[tied].mean(axis=1)
    best = int(tied[np.argmax(means <= means.min() + 1e-6)])
    smaller = _smaller(grid, best, losses)
    smaller = smaller[np.isin(smaller, rivals)]
    # One doubtful curve in a hundred is never a real loss.
    enough = smaller[_about_as_good(brier[smaller] - brier[best], groups, 0.005)]
    position = int(enough[0]) if len(enough) else best
    chosen = None if offsets is None else offsets[position]
    return Choice(position, losses.reshape(grid.shape), float(sharpness[position]), chosen)


def _smaller(grid: ParameterGrid, best: int, losses: Array) -> Indices:
    """The settings with fewer components or points than `best`, by size and then by loss."""
    sizes = np.zeros(grid.shape)
    for axis, level in enumerate(grid.levels, 1):
        for name in _SIZES:
            if len(level) > 1 and isinstance(getattr(level[0], name, None), int):
                counts = np.array([getattr(setting, name) for setting in level])
                sizes += counts.reshape(-1, *[1] * (sizes.ndim - axis - 1))
    flat = sizes.ravel()
    order = np.lexsort((losses, flat))
    smaller: Indices = order[(flat[order] < flat[best]) & np.isfinite(losses[order])]
    return smaller


def _about_as_good(excess: Array, groups: Indices, slack: float) -> Mask:
    """`excess` is (settings, curves): each curve's loss, less that under the best setting."""
    mean = excess.mean(axis=1)
    centred = (excess - mean[:, None]).T
    if groups.max() + 1 < len(groups):
        centred = totals(centred, renumbered(groups))
    standard_error = np.sqrt((centred**2).sum(axis=0)) / excess.shape[1]
    return np.asarray(mean <= np.maximum(standard_error, slack))
