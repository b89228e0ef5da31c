"""Choosing a time, and a level of certainty, from resampled predictions."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from fdagui.data import Array, Indices
from fdagui.predict.validation.metrics import OVERLAP, student

Rule: TypeAlias = Literal["margin", "wilcoxon"]
Areas: TypeAlias = Callable[[int], Array]
"""Each resample's AUC at the time with this position; worked out only when asked for."""

_THRESHOLDS = (0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.999)
_EXTRA_ERRORS = 0.01
_Z_99 = 2.576


def half_width(values: Array, overlap: float, level: float = 0.975) -> float:
    """Nadeau and Bengio's interval for a mean over resamples, which allows for their overlap.

    `overlap` is the number of test curves over the number of training curves.
    """
    variance = values.var(ddof=1) * (1 / len(values) + overlap)
    return student(len(values) - 1, level) * float(np.sqrt(variance))


def beats_chance(areas: Array, overlap: float, class_samples: Indices) -> bool:
    """Strict, since any time at all would pass for 'as good as' a model that is only guessing."""
    ours, others = class_samples, class_samples.sum() - class_samples
    null_variance = ((ours + others + 1) / (12 * ours * others)).mean() / (len(ours) - 1)
    bar = max(half_width(areas, overlap), _Z_99 * np.sqrt(OVERLAP * null_variance))
    return bool(areas.mean() - 0.5 > bar)


def by_margin(areas: Areas, last: int, overlap: float, margin: float) -> int:
    """The first time from which the loss of AUC stays within the margin, with 95% confidence."""
    for position in range(last - 1, -1, -1):
        losses = areas(last) - areas(position)
        if losses.mean() + half_width(losses, overlap, 0.95) > margin:
            return position + 1
    return 0


def by_wilcoxon(areas: Areas, last: int) -> int:
    """Saporta's rule: the first time that is not significantly worse than the whole curve."""
    return next(at for at in range(last + 1) if p_worse(areas(at), areas(last)) > 0.05)


def p_worse(early: Array, whole: Array) -> float:
    """The paired two-sided p-value; 1 where the early model is no worse on average."""
    from scipy.stats import wilcoxon

    losses = np.round(whole - early, 12)
    return float(wilcoxon(losses).pvalue) if losses.mean() > 0 else 1.0


def stopping_positions(outputs: Array, threshold: float) -> Indices:
    """For (times, curves, classes) probabilities: when each curve is first certain enough."""
    certain = outputs.max(axis=2) >= threshold
    certain[-1] = True
    return np.asarray(certain.argmax(axis=0))


def stopping_threshold(outputs: Array, truth: Indices) -> float:
    """The lowest certainty at which stopping costs at most one error in a hundred."""
    wrong = outputs.argmax(axis=2) != truth
    curves = np.arange(len(truth))
    for threshold in _THRESHOLDS:
        if (
            wrong[stopping_positions(outputs, threshold), curves].mean()
            <= wrong[-1].mean() + _EXTRA_ERRORS
        ):
            return threshold
    return float("inf")
