"""Auto's choices. They see only predictions from inside the training curves."""

from collections.abc import Sequence

import numpy as np

from fdagui.data import Array, Mask, Target

MOST_MEMBERS = 6
_SMALLEST_WEIGHT = 0.03
_SHRINKAGE = 0.5
"""Pulls the weights towards inverse-variance ones, so that luck on few curves counts for less."""


def blend_weights(
    held_out: Sequence[Array | None], target: Target, fallback: Sequence[bool]
) -> Array:
    """Non-negative least squares on the candidates' inner predictions. The weights sum to 1."""
    errors = _errors(held_out, target)
    if errors is None:
        trusted = fallback if any(fallback) else [True] * len(fallback)
        return np.asarray(np.divide(trusted, sum(trusted)))
    if not target.classes:
        errors = errors * _trust(errors[:, :, 0])[:, None]
    errors = errors.reshape(len(errors), -1)
    members = np.arange(len(errors))
    while True:
        shares = _least_squares(errors[members])
        if len(members) <= MOST_MEMBERS and shares.min() >= _SMALLEST_WEIGHT:
            return np.bincount(members, shares, minlength=len(errors)).astype(np.float64)
        members = members[shares > 0] if shares.min() == 0 else np.delete(members, shares.argmin())


def _least_squares(errors: Array) -> Array:
    from scipy.optimize import nnls

    sizes = np.linalg.norm(errors, axis=1)
    if not sizes.all():
        return np.where(np.arange(len(sizes)) == sizes.argmin(), 1.0, 0.0)
    # With weights that sum to 1, the blend's error is the blend of the errors. Asking for that sum
    # in one more equation, and rescaling the solution, gives the constrained optimum exactly.
    system = np.vstack(
        [errors.T, np.diag(sizes * _SHRINKAGE**0.5), np.full(len(sizes), sizes.min())]
    )
    wanted = np.append(np.zeros(len(system) - 1), 1)
    weights: Array = nnls(system / sizes.min(), wanted, maxiter=100 * len(sizes))[0]
    return weights / float(weights.sum())


def _trust(errors: Array) -> Array:
    """Below 1 for a curve that every candidate misses by far: its target is probably wrong."""
    limit = 5 * np.median(np.abs(errors), axis=1).min()
    unavoidable = np.abs(errors).min(axis=0)
    return (
        np.where(unavoidable > limit, limit / np.maximum(unavoidable, 1e-300), 1.0)
        if limit
        else np.ones(errors.shape[1])
    )


def about_as_good(held_out: Sequence[Array | None], target: Target) -> list[int]:
    """The candidates whose inner loss is within a standard error of the best one's."""
    errors = _errors(held_out, target)
    if errors is None:
        return []
    if target.classes:
        truth = target.matrix[_tested(held_out)]
        losses = ((errors + truth).argmax(axis=2) != truth.argmax(axis=1)).astype(np.float64)
    else:
        losses = errors[:, :, 0] ** 2
    best = losses[losses.mean(axis=1).argmin()]
    # One more mistake is never a real difference.
    slack = max(best.std() / np.sqrt(len(best)), 1.001 / len(best) if target.classes else 0)
    return [int(each) for each in np.flatnonzero(losses.mean(axis=1) <= best.mean() + slack)]


def _tested(held_out: Sequence[Array | None]) -> Mask:
    """All candidates hold out the same curves."""
    return np.zeros(0, dtype=bool) if held_out[0] is None else ~np.isnan(held_out[0][:, 0])


def _errors(held_out: Sequence[Array | None], target: Target) -> Array | None:
    """(candidates, curves that could be held out, classes or 1)."""
    if held_out[0] is None:
        return None
    errors: Array = (np.array(held_out) - target.matrix)[:, _tested(held_out)]
    return errors
