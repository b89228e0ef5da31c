"""Scores, their 95% intervals, and what guessing would score, all from held-out predictions."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdagui.data import Array, Indices, Record, Target
from fdagui.predict.validation.balance import curve_weights

Z = 1.959964
OVERLAP = 1.4
"""Folds share training curves, so their errors are correlated: variances are widened by this."""
UPWARDS, WIDEST = 4.0, 1.45
"""The final model learns from more curves than any fold's, so it is more often better than its
estimate than worse. A share's upper limit widens the variance by the first figure, as long as the
interval stays within the second times Wilson's."""

Interval = tuple[float, float]


class HeldOut(Record):
    """Every prediction made for a curve that the model had not seen. Repeats are stacked."""

    rows: Indices
    """Rows of the Dataset."""
    truth: Target
    outputs: Array
    """Probabilities as (predictions, classes), or numbers as (predictions, 1)."""
    groups: Indices
    overlapping: bool
    """False for a single test set."""
    balanced: bool = False
    """Whether each class counts equally in `loss`, and in the headline."""
    positive: int | None = None
    """The class to find, if the user named one."""
    decided: Indices | None = None
    """The answers, where they need not be the likeliest classes."""

    def __getitem__(self, kept: Indices) -> "HeldOut":
        parts = self.rows[kept], self.truth[kept], self.outputs[kept], self.groups[kept]
        decided = None if self.decided is None else self.decided[kept]
        return HeldOut(*parts, self.overlapping, self.balanced, self.positive, decided)

    @property
    def predicted(self) -> NDArray[Any]:
        if self.decided is not None:
            return self.decided
        predicted: Array = self.outputs.argmax(axis=1) if self.truth.classes else self.outputs[:, 0]
        return predicted

    @property
    def undecided(self) -> "HeldOut":
        """As if no positive class had been named: no threshold, and no change of prevalence."""
        outputs = self.outputs
        if self.balanced and self.positive is not None:
            outputs = outputs / np.maximum(self.truth.counts, 1)
            outputs /= outputs.sum(axis=1, keepdims=True)
        return replace(self, outputs=outputs, positive=None, decided=None)

    @property
    def losses(self) -> Array:
        """1 for a wrong class, or the squared error."""
        if self.truth.classes:
            return np.asarray(self.predicted != self.truth.values, dtype=np.float64)
        return np.asarray((self.predicted - self.truth.values) ** 2)

    @property
    def weighted_losses(self) -> Array:
        return self.losses * curve_weights(self.truth, self.balanced)

    @property
    def loss(self) -> float:
        """The error rate or the mean squared error: what results are ranked by."""
        return float(self.weighted_losses.mean())

    @cached_property
    def confusion(self) -> Indices:
        """True classes down, predicted classes across."""
        count = len(self.truth.classes)
        pairs = self.truth.values * count + self.predicted
        return np.bincount(pairs, minlength=count**2).reshape(count, count)

    def samples(self, among: Indices | slice = slice(None)) -> float:
        """The effective number of independent samples: groups, never repeats."""
        sizes = np.unique(self.groups[among], return_counts=True)[1]
        if not len(sizes):
            return 0.0
        evened = sizes.sum() ** 2 / (sizes**2).sum()
        return float(min(evened, len(sizes) / (OVERLAP if self.overlapping else 1)))

    def interval(self, share: float, samples: float) -> Interval:
        """For a share of right answers among this effective number of samples."""
        low, high = wilson(share, samples)
        if not self.overlapping:
            return low, high
        furthest = low + WIDEST * float(np.ptp(wilson(share, samples * OVERLAP)))
        return low, max(high, min(wilson(share, samples * OVERLAP / UPWARDS)[1], furthest))

    def margin(self, values: Array) -> float:
        """Half the width of the interval for the mean of one value for each prediction."""
        _, groups = np.unique(self.groups, return_inverse=True)
        totals = np.bincount(groups, values - values.mean())
        count = len(totals)
        if count < 2:
            return float("inf")
        variance = (totals**2).sum() / len(values) ** 2 * count / (count - 1)
        return student(count - 1) * float(np.sqrt(variance * (OVERLAP if self.overlapping else 1)))


class Score(Record):
    value: float
    low: float
    high: float
    chance: float
    """What guessing would score."""


def student(degrees: float, level: float = 0.975) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, level))


def wilson(share: float, samples: float) -> Interval:
    if samples <= 0:
        return 0.0, 1.0
    centre = share + Z**2 / (2 * samples)
    half = Z * np.sqrt(share * (1 - share) / samples + Z**2 / (4 * samples**2))
    shrink = 1 + Z**2 / samples
    low, high = float((centre - half) / shrink), float((centre + half) / shrink)
    return min(share, max(0.0, low)), max(share, min(1.0, high))


def two_class_auc(scores: Array, positive: Array) -> float:
    """The chance that a positive curve outscores a negative one, ties counting half."""
    negatives, positives = np.sort(scores[positive == 0]), scores[positive == 1]
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(below.sum() / (2 * len(negatives) * len(positives)))


def scored_classes(truth: Target) -> Indices:
    """The classes that occur beside at least one other."""
    return np.flatnonzero((truth.counts > 0) & (truth.counts < len(truth)))


def auc(outputs: Array, truth: Target) -> float:
    """Each class against the rest, averaged. NaN where only one class occurs."""
    areas = [two_class_auc(outputs[:, k], truth.values == k) for k in scored_classes(truth)]
    return float(np.mean(areas)) if areas else float("nan")


def auc_interval(area: float, positives: float, negatives: float) -> Interval:
    """Newcombe's score interval: the areas under which the observed one is no surprise."""
    theta = np.linspace(0, 1, 2001)
    extra = max((positives + negatives) / 2 - 1, 0) * (
        (1 - theta) / (2 - theta) + theta / (1 + theta)
    )
    variance = theta * (1 - theta) * (1 + extra) / (positives * negatives)
    plausible = np.append(theta[(theta - area) ** 2 <= Z**2 * variance], area)
    return float(plausible.min()), float(plausible.max())


def scores(held_out: HeldOut) -> dict[str, Score]:
    return _class_scores(held_out) if held_out.truth.classes else _number_scores(held_out)


def per_class(held_out: HeldOut) -> tuple[Array, Array]:
    """Recall and precision. NaN for a class that never occurs, or is never predicted."""
    confusion, right = held_out.confusion, held_out.confusion.diagonal()
    with np.errstate(invalid="ignore"):
        return right / confusion.sum(axis=1), right / confusion.sum(axis=0)


def _class_scores(held_out: HeldOut) -> dict[str, Score]:
    truth = held_out.truth
    present = np.flatnonzero(truth.counts)
    recall, precision = (np.nan_to_num(shares[present]) for shares in per_class(held_out))

    def averaged(shares: Array, members: Array) -> Score:
        sizes = [max(held_out.samples(np.flatnonzero(members == k)), 1.0) for k in present]
        effective = len(present) ** 2 / sum(1 / size for size in sizes)
        mean = float(shares.mean())
        return Score(mean, *held_out.interval(mean, effective), 1 / len(present))

    accuracy = 1 - float(held_out.losses.mean())
    balanced = averaged(recall, truth.values)
    found = {
        "accuracy": Score(
            accuracy,
            *held_out.interval(accuracy, held_out.samples()),
            float(truth.counts.max() / len(truth)),
        ),
        "balanced_accuracy": balanced,
        "recall": balanced,
        "precision": averaged(precision, held_out.predicted),
    }
    if len(present) > 1:
        area, members = auc(held_out.outputs, truth), [truth.values == k for k in present]
        if (positive := held_out.positive) is not None and positive in present:
            members = [truth.values == positive, truth.values != positive]
            area = two_class_auc(held_out.outputs[:, positive], members[0])
        sizes = [held_out.samples(np.flatnonzero(each)) for each in members]
        # For many classes the mean area is about as certain as one between two halves of the data.
        sides = sizes if len(sizes) == 2 else [len(sizes) ** 2 / sum(1 / s for s in sizes) / 2] * 2
        found["auc"] = Score(area, *auc_interval(area, *sides), 0.5)
    return found


def _number_scores(held_out: HeldOut) -> dict[str, Score]:
    truth = held_out.truth.values
    errors, deviations = held_out.predicted - truth, truth - truth.mean()

    def around(mean: float, relative: Array) -> tuple[float, float, float]:
        """An interval on the log scale, which suits a skewed, positive mean."""
        factor = float(np.exp(min(held_out.margin(relative), 20)))
        return mean, mean / factor, mean * factor

    def relative(values: Array) -> Array:
        return values / values.mean() if values.any() else values

    mse, variance = float((errors**2).mean()), float(deviations.var())
    rmse = np.sqrt(around(mse, relative(errors**2))).tolist()
    mae = around(float(np.abs(errors).mean()), relative(np.abs(errors)))
    bias, bias_margin = float(errors.mean()), held_out.margin(errors)
    found = {
        "rmse": Score(rmse[0], rmse[1], rmse[2], variance**0.5),
        "mae": Score(*mae, float(np.abs(deviations).mean())),
        "bias": Score(bias, bias - bias_margin, bias + bias_margin, 0.0),
    }
    if variance > 0:
        share, low, high = around(
            max(mse / variance, 1e-30), relative(errors**2) - relative(deviations**2)
        )
        found["r2"] = Score(1 - share, 1 - high, 1 - low, 0.0)
        found["rpd"] = Score(share**-0.5, high**-0.5, low**-0.5, 1.0)
    return {name: found[name] for name in ("rmse", "r2", "mae", "bias", "rpd") if name in found}
