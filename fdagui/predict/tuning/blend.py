"""Auto's choices. They see only predictions from inside the training curves.

A candidate's weight is its prior times a power of its inner loss. The power grows with the root
of the number of samples, so the prior decides among few curves, and the data among many.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdagui.data import Array, Indices, Mask, Target
from fdagui.plugin import Candidate

MOST_MEMBERS = 8
_SMALLEST_WEIGHT = 0.03
_POWER_FOR_CLASSES, _POWER_FOR_NUMBERS = 0.7, 0.4
_BEST_CASE = 0.5
"""A candidate's loss is seldom below this share of its scouts'."""


@dataclass(frozen=True)
class InnerPredictions:
    """What the candidates so far predicted inside one training set."""

    candidates: Sequence[Candidate]
    held_out: Sequence[Array | None]
    """(curves, classes or 1) each, with NaN for a curve that was not held out."""
    target: Target
    groups: Indices
    importance: Array
    """Of each curve. The mean is 1."""

    def weights(self) -> Array:
        """Of each candidate in the blend. They sum to 1."""
        if not self._tested.any():
            fallback = np.array([candidate.fallback for candidate in self.candidates])
            weights = self._priors * (fallback | ~fallback.any())
        else:
            kept = self._kept(self._losses(self._errors))
            errors = self._errors[kept]
            if not self.target.classes:
                errors = errors * _trust(errors[:, :, 0])[:, None]
            weights = np.zeros(len(kept))
            weights[kept] = self._shares(self._priors[kept], self._losses(errors))
        weights[np.argsort(-weights, kind="stable")[MOST_MEMBERS:]] = 0
        weights[weights < _SMALLEST_WEIGHT * weights.sum()] = 0
        return np.asarray(weights / weights.sum())

    def is_promising(self, newcomer: Candidate) -> bool:
        """Whether it could earn a place in the blend, to judge by its scouts."""
        if not newcomer.scouts or not self._tested.any():
            return True
        losses = self._losses(self._errors)
        return self._has_a_chance(newcomer, self._kept(losses), losses)

    def about_as_good(self) -> list[int]:
        """The candidates whose inner loss is within a standard error of the best one's."""
        if not self._tested.any():
            return []
        if self.target.classes:
            truth = self.target.matrix[self._tested]
            losses = (self._errors + truth).argmax(axis=2) != truth.argmax(axis=1)
        else:
            losses = self._errors[:, :, 0] ** 2
        losses = losses * self.importance[self._tested]
        best = losses[losses.mean(axis=1).argmin()]
        # One more mistake is never a real difference.
        slack = max(best.std() / len(best) ** 0.5, 1.001 / len(best) if self.target.classes else 0)
        return [int(each) for each in np.flatnonzero(losses.mean(axis=1) <= best.mean() + slack)]

    def _kept(self, losses: Array) -> Mask:
        """The candidates that a search of these curves alone would have run.

        Another training set may have wanted more, but it has seen this one's test curves.
        """
        kept = np.zeros(len(losses), dtype=bool)
        for position, candidate in enumerate(self.candidates):
            kept[position] = self._has_a_chance(candidate, kept, losses)
        return kept

    def _has_a_chance(self, newcomer: Candidate, rivals: Mask, losses: Array) -> bool:
        scouts = rivals & [each.recipe in newcomer.scouts for each in self.candidates]
        if not scouts.any():
            return True
        shares = self._shares(
            np.append(self._priors[rivals], newcomer.prior),
            np.append(losses[rivals], _BEST_CASE * losses[scouts].min()),
        )
        return bool(shares[-1] >= _SMALLEST_WEIGHT)

    def _shares(self, priors: Array, losses: Array) -> Array:
        power = _POWER_FOR_CLASSES if self.target.classes else _POWER_FOR_NUMBERS
        shares: Array = priors * (losses.min() / losses) ** (power * self._samples**0.5)
        return shares / float(shares.sum())

    def _losses(self, errors: Array) -> Array:
        """Summed squared errors. Classes get one imagined miss, so that luck is never perfect."""
        squares = np.einsum("ijk,ijk->ij", errors, errors) @ self.importance[self._tested]
        return np.asarray(squares + (1.0 if self.target.classes else 1e-300))

    @cached_property
    def _priors(self) -> Array:
        return np.array([candidate.prior for candidate in self.candidates], dtype=np.float64)

    @cached_property
    def _samples(self) -> int:
        return len(np.unique(self.groups[self._tested]))

    @cached_property
    def _tested(self) -> Mask:
        """The curves that every candidate held out."""
        known = [each[:, 0] for each in self.held_out if each is not None]
        return ~np.isnan(sum(known)) if known else np.zeros(len(self.target), dtype=bool)

    @cached_property
    def _errors(self) -> Array:
        """(candidates, tested curves, classes or 1)."""
        errors: Array = (np.array(self.held_out) - self.target.matrix)[:, self._tested]
        return errors


def _trust(errors: Array) -> Array:
    """Below 1 for a curve that every candidate misses by far: its target is probably wrong."""
    limit = 5 * np.median(np.abs(errors), axis=1).min()
    unavoidable = np.abs(errors).min(axis=0)
    return (
        np.where(unavoidable > limit, limit / np.maximum(unavoidable, 1e-300), 1.0)
        if limit
        else np.ones(errors.shape[1])
    )
