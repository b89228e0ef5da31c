"""Auto's choices. They see only predictions from inside the training curves."""

from collections.abc import Sequence

import numpy as np

from fdagui.data import Array, Target

_SMALLEST_WEIGHT = 0.03


def blend_weights(held_out: Sequence[Array | None], target: Target) -> Array:
    """Non-negative least squares on the candidates' inner predictions. The weights sum to 1."""
    from scipy.optimize import nnls

    errors = _errors(held_out, target)
    weights = np.zeros(len(held_out))
    if errors is None:
        weights[0] = 1
        return weights
    flat = errors.reshape(len(errors), -1)
    flat = flat / (np.abs(flat).max() or 1)
    # With the weights summing to 1, the blend's error is the blend of the errors; and scaling the
    # solution of this system to that sum gives the constrained optimum exactly.
    system = np.vstack([flat.T, np.ones(len(flat))])
    weights = nnls(system, np.eye(1, len(system), len(system) - 1)[0], maxiter=100 * len(flat))[0]
    weights[weights < _SMALLEST_WEIGHT * weights.max()] = 0
    return weights / weights.sum()


def about_as_good(held_out: Sequence[Array | None], target: Target) -> list[int]:
    """The candidates whose inner loss is within a standard error of the best one's."""
    errors = _errors(held_out, target)
    if errors is None:
        return [0]
    if target.classes:
        truth = target.matrix[~np.isnan(np.sum(held_out, axis=(0, 2)))]
        losses = ((errors + truth).argmax(axis=2) != truth.argmax(axis=1)).astype(np.float64)
    else:
        losses = errors[:, :, 0] ** 2
    best = losses[losses.mean(axis=1).argmin()]
    # One more mistake is never a real difference.
    slack = max(best.std() / np.sqrt(len(best)), 1.001 / len(best) if target.classes else 0)
    return np.flatnonzero(losses.mean(axis=1) <= best.mean() + slack).tolist()


def _errors(held_out: Sequence[Array | None], target: Target) -> Array | None:
    """(candidates, curves that could be held out, classes or 1)."""
    present = [each for each in held_out if each is not None]
    if len(present) < len(held_out):
        return None
    errors: Array = np.array(present) - target.matrix
    return errors[:, ~np.isnan(errors.sum(axis=(0, 2)))]
