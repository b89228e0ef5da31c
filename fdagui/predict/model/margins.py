"""The 95% interval of a predicted number, from held-out errors."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from fdagui.data import Array, Record
from fdagui.predict.validation.metrics import HeldOut, student

_EVIDENCE = 3.5
"""The gain in log-likelihood that a growing error must show over a constant one."""
_MOST_ERRORS = 2_000
_FLOORS = np.geomspace(2e-4, 1, 24)
_MOST_OPTIMISM = 1.3
"""Past this ratio of held-out to training errors, the latter say little about new curves."""


class Growth(Record):
    """Errors whose spread grows from one end of the range, around a bias that is linear in it."""

    start: float
    length: float
    """From that end to the other, with its sign."""
    floor: float
    power: float
    bias: tuple[float, float] = (0.0, 0.0)
    """At the start, and its rise over the length, in units of `spread`."""
    typical: float = 1.0

    def place(self, levels: Array) -> Array:
        return np.asarray((levels - self.start) / self.length)

    def spread(self, levels: Array) -> Array:
        return np.asarray((np.maximum(self.place(levels), 0) + self.floor) ** self.power)

    def at(self, levels: Array) -> Array:
        """The margin, relative to that at the median level."""
        spread = self.spread(levels)
        bias = np.abs(self.bias[0] + self.bias[1] * self.place(levels)) / spread
        # Within 1% of the size that 95% of normal errors with this bias stay below.
        return np.asarray(spread * (1.645 + bias + 0.315 * np.exp(-3.6 * bias)) / self.typical)


def independent_errors(held_out: HeldOut) -> float:
    """From the number of groups to that of curves, as errors within a group are less alike."""
    ranks = np.argsort(np.argsort(held_out.losses)) - (len(held_out.rows) - 1) / 2
    totals = np.bincount(np.unique(held_out.groups, return_inverse=True)[1], ranks)
    measured = len(ranks) * (ranks**2).sum() / max((totals**2).sum(), 1e-9)
    curves = len(np.unique(held_out.rows))
    # A few groups cannot show how alike their errors are.
    return float(np.clip(measured, len(totals), min(curves, len(totals) ** 2)))


def constant_margin(errors: Array, samples: float) -> float:
    """The size that 95% of new errors stay within, judged from held-out ones."""
    sizes = np.abs(errors)
    level = 0.95 * (samples + 1) / samples
    if level <= 1:
        return float(np.quantile(sizes, level))
    # Too few samples to see that quantile: assume that the errors are normal.
    return max(float(sizes.max()), student(max(samples - 1, 1)) * float(np.sqrt((sizes**2).mean())))


def growing_margin(
    predicted: Array, truth: Array, samples: float, refitted: Callable[[], Array]
) -> tuple[float, Growth] | None:
    """The margin at the median level and its growth, if held-out errors clearly have one.

    `refitted` gives the final model's predictions for the same curves.
    """
    errors = predicted - truth
    growth, gain = _likeliest(predicted, errors, biased=False)
    if growth is None or samples * gain < _EVIDENCE:
        return None
    # Where the noise is least, most of the error is the model's own bias. Each fold's model has
    # another, and only the final model's is met again.
    own = refitted()
    noisy = growth.spread(predicted) >= np.median(growth.spread(predicted))
    held, trained = (
        np.abs((each - truth) / growth.spread(predicted))[noisy].mean() for each in (predicted, own)
    )
    if held < _MOST_OPTIMISM * trained and (refined := _likeliest(own, own - truth, True)[0]):
        growth, predicted = refined, own
        errors = (own - truth) * max(held / trained, 1)
    growth = replace(growth, typical=float(np.median(growth.at(predicted))))
    return constant_margin(errors / growth.at(predicted), samples), growth


def _likeliest(levels: Array, errors: Array, biased: bool) -> tuple[Growth | None, float]:
    """With its gain in log-likelihood for each error. Laplace's keeps wild errors from ruling."""
    thinned = slice(None, None, -(-len(levels) // _MOST_ERRORS))
    levels, errors = levels[thinned], errors[thinned]
    low, high = np.quantile(levels, [0.01, 0.99]).tolist()
    best, most = None, 0.0
    if high <= low or not errors.any():
        return best, most
    for ends, power, floor in product(((low, high - low), (high, low - high)), (1, 0.5), _FLOORS):
        growth = Growth(ends[0], ends[1], float(floor), power)
        spread = growth.spread(levels)
        left, bias = errors / spread, np.zeros(2)
        if biased:
            line = np.column_stack([1 / spread, growth.place(levels) / spread])
            bias[:] = np.linalg.lstsq(line, left, rcond=None)[0]
            left = left - line @ bias
        size = np.abs(left).mean()
        if size and (gain := np.log(np.abs(errors).mean() / size) - np.log(spread).mean()) > most:
            start, rise = bias / np.sqrt((left**2).mean())
            best, most = replace(growth, bias=(float(start), float(rise))), float(gain)
    return best, most


def calibrated_range(truth: Array, predicted: Array) -> tuple[float, float]:
    """The training range. Where many curves lie at its ends, their scatter belongs to it."""
    low, high = np.quantile(predicted, [0.015, 0.985])
    return float(min(truth.min(), low)), float(max(truth.max(), high))
