"""From probabilities to an answer, where one class is the one to find."""

import math
from dataclasses import dataclass

import numpy as np

from fdagui.data import Array, Indices, InputError, Record, Target, unknown
from fdagui.data.cells import cells_with
from fdagui.predict.validation.settings import Plan

_SURE = 1e-300


class Decision(Record):
    positive: int
    threshold: float | None = None
    """The positive class is the answer from this probability up."""
    shares: Array | None = None
    """Of the classes in training, where the model weighted them equally."""

    def probabilities(self, outputs: Array) -> Array:
        """For curves among which the classes are as common as they were in training."""
        if self.shares is None:
            return outputs
        weighted = outputs * self.shares
        return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))

    def classes(self, probabilities: Array) -> Indices:
        odds = probabilities / (1 if self.shares is None else np.maximum(self.shares, _SURE))
        if self.threshold is not None:
            found = probabilities[:, self.positive] >= self.threshold
            odds[:, self.positive] = np.where(found, np.inf, -1)
        return np.asarray(odds.argmax(axis=1))

    def cut(self, classes: int) -> float | None:
        """The threshold, also where it only follows from the rule for two classes."""
        if self.threshold is not None or classes > 2:
            return self.threshold
        return 0.5 if self.shares is None else float(self.shares[self.positive])


@dataclass(frozen=True)
class Aim:
    """The class to find, and what its threshold is to reach."""

    positive: int
    sensitivity: float | None
    specificity: float | None
    balanced: bool

    @classmethod
    def of(cls, plan: Plan, target: Target, balanced: bool) -> "Aim | None":
        if plan.positive is None:
            return None
        if not target.classes:
            raise InputError(
                f"'{target.name}' holds amounts, so it has no positive class. If its numbers are "
                "codes, treat them as classes (--task classification)."
            )
        if not (hits := cells_with(target.classes, plan.positive)).any():
            raise unknown(f"class of {target.name}", plan.positive, target.classes)
        return cls(int(hits.argmax()), plan.sensitivity, plan.specificity, balanced)

    @property
    def needs_inner(self) -> bool:
        return bool(self.sensitivity or self.specificity)

    def decision(self, target: Target, inner: Array | None) -> Decision:
        """From one training set's target, and the outputs that were held out inside it."""
        shares = target.counts / len(target) if self.balanced else None
        plain = Decision(self.positive, None, shares)
        if not self.needs_inner:
            return plain
        inner = np.full(target.matrix.shape, np.nan) if inner is None else inner
        scores, sought = (
            plain.probabilities(inner)[:, self.positive],
            target.values == self.positive,
        )
        positives, negatives = (scores[side & ~np.isnan(scores)] for side in (sought, ~sought))
        if not len(positives) or not len(negatives):
            raise InputError(
                f"There are too few independent samples of '{target.classes[self.positive]}', or "
                "of the rest, to choose a threshold inside the folds."
            )
        if self.sensitivity:
            ends = _gap(positives, negatives, self.sensitivity, 0.0)
        else:
            ends = -_gap(-negatives, -positives, self.specificity or 0, -1.0)[::-1]
        # Midway in log-odds, but strictly above the lower end.
        low, high = np.clip(ends, 1e-12, 1 - 1e-12)
        odds = math.sqrt(low / (1 - low) * high / (1 - high))
        threshold = max(min(odds / (1 + odds), ends[1]), np.nextafter(ends[0], 2))
        return Decision(self.positive, float(threshold if ends[1] > 0 else 0), shares)


def fewest_to_reach(share: float) -> int:
    """With fewer samples, even the lowest of them leaves more than 1 − share of new ones below."""
    return math.ceil(share / (1 - share) - 1e-9)


def _gap(kept: Array, others: Array, share: float, floor: float) -> Array:
    """Two scores between which to cut, so that this share of new curves like `kept` lies above.

    A new curve falls below the k-th lowest of n with probability k / (n + 1). Down to the next of
    `others`, a lower cut costs nothing.
    """
    rank = max(math.floor((1 - share) * (len(kept) + 1) + 1e-9), 1)
    limit = np.sort(kept)[rank - 1]
    low = others[others < limit].max(initial=floor)
    return np.array([low, kept[kept > low].min(initial=limit)])
