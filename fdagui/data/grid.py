"""Quadrature and interpolation on ascending grids."""

import numpy as np

from fdagui.data.record import Array


def trapezoid_weights(x: Array) -> Array:
    """Weights w for which `values @ w` is the integral over x. Positive on any grid."""
    if len(x) == 1:
        return np.ones(1)
    half_steps = (x[1:] - x[:-1]) / 2
    weights = np.zeros(len(x))
    weights[:-1] = half_steps
    weights[1:] += half_steps
    return weights


def interpolate(x: Array, values: Array, new_x: Array) -> Array:
    """Linear interpolation along the last axis. Beyond the ends, the end values hold."""
    position = np.interp(new_x, x, np.arange(len(x)))
    left = position.astype(np.intp)
    right = np.minimum(left + 1, len(x) - 1)
    share = position - left
    result: Array = values.take(left, axis=-1) * (1 - share) + values.take(right, axis=-1) * share
    return result


def fill_gaps(x: Array, values: Array) -> Array:
    """Replace each NaN from its neighbours along the last axis. All-NaN rows stay as they are."""
    filled = values.copy()
    rows = filled.reshape(-1, len(x))
    for index in np.flatnonzero(np.isnan(rows).any(axis=1)):
        missing = np.isnan(rows[index])
        if not missing.all():
            rows[index, missing] = np.interp(x[missing], x[~missing], rows[index, ~missing])
    return filled
