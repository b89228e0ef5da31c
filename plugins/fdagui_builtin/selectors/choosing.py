"""Rules that all selectors share."""

import numpy as np

from fdagui.plugin import Array, Curves, Mask

POINTS = range(1, 11)
TIE = 1e-10
"""Scores that differ by less than this share are equal."""


def varying(curves: Curves) -> Mask:
    """The columns of `curves.flat` that differ between curves by more than rounding."""
    low, high = curves.values.min(axis=0), curves.values.max(axis=0)
    size = np.maximum(high, -low).max(axis=1, keepdims=True)
    mask: Mask = (high - low > 1e-13 * size).ravel()
    return mask


def first_best(scores: Array) -> int:
    """The position of the highest score; ties go to the lower x."""
    best = scores.max()
    return int((scores >= best - TIE * abs(best)).argmax())
