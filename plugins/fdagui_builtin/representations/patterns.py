"""Features from thousands of dilated filters of three kinds, joined for one linear model.

Shapelets are pieces of training curves, matched by correlation or by distance. MiniRocket's fixed
kernels have three taps of weight 2 and six of −1. Both are summarised as in MultiRocket, with the
best match and its place added. Random kernels compete in groups, as in Hydra.
"""

from dataclasses import replace
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Indices,
    Record,
    Representation,
    Target,
    Task,
    TransformerFit,
    option,
)
from fdagui_builtin.numerics.blocks import row_blocks, spread_rows
from fdagui_builtin.numerics.signals import MOST_SAMPLED, FeatureScale, as_signals
from fdagui_builtin.numerics.sliding import FILTERS, RIVALS, summarise, windows, winnings


class _Family(NamedTuple):
    filters: Literal["shapelets", "fixed", "competing"]
    taps: int
    normalise: bool
    slope: bool
    """Whether it looks at the differences between neighbouring points."""
    share: float
    """Of the features, and of their variance."""


_FAMILIES = (
    _Family("shapelets", 11, normalise=True, slope=False, share=0.34),
    _Family("shapelets", 11, normalise=True, slope=True, share=0.14),
    _Family("shapelets", 11, normalise=False, slope=False, share=0.08),
    _Family("fixed", 9, normalise=False, slope=False, share=0.1),
    _Family("fixed", 9, normalise=True, slope=False, share=0.1),
    _Family("competing", 9, normalise=False, slope=False, share=0.14),
    _Family("competing", 9, normalise=False, slope=True, share=0.1),
)
# Where a pattern lies is noisier than how strong it is.
_SUMMARY_VARIANCES = np.array([1, 1.5, 1, 1, 0.15, 0.15])
_FIXED = np.array([np.isin(range(9), triple) * 3 - 1 for triple in combinations(range(9), 3)])
_COMPETING = 16 * RIVALS


class Bank(Record):
    """Filters that share their windows."""

    channels: Indices
    taps: int
    dilation: int
    normalise: bool
    slope: bool
    held: bool
    """Whether a curve keeps its last value beyond its ends, or falls to 0."""
    filters: Array
    """(window, filters)"""
    thresholds: Array | None
    """None where the filters compete."""

    @property
    def stride(self) -> int:
        """Wide windows change slowly, so some places are skipped."""
        return max(1, self.dilation // 8)

    def windows(self, signals: Array) -> Array:
        """(curves, window, points)"""
        values = signals.take(self.channels, axis=1)
        if self.slope and values.shape[2] > 1:
            values = np.diff(values)
        return windows(values, self.taps, self.dilation, self.normalise, self.stride, self.held)

    def features(self, signals: Array) -> Array:
        parts, each = [], signals.shape[2] * self.filters.shape[1] // self.stride
        for block in row_blocks(len(signals), each):
            windows = self.windows(signals[block])
            if self.thresholds is None:
                parts.append(np.sqrt(winnings(self.filters.T @ windows)))
                continue
            found = summarise(windows.transpose(0, 2, 1) @ self.filters, self.thresholds)
            if self.filters[-1].any():
                # A shapelet's response is its own squared length less the squared distance.
                own = (self.filters[:-1] ** 2).sum(axis=0) / 4 + 1e-3
                found[:, 3] = np.sqrt(np.maximum(own - found[:, 3], 0))
            parts.append(found.reshape(len(found), -1))
        return np.concatenate(parts)


class PatternsFit(TransformerFit):
    centre: Array
    scale: float
    banks: tuple[Bank, ...]
    standard: FeatureScale
    weights: Array

    @property
    def keeps_curves(self) -> bool:
        return True

    def transform(self, curves: Curves, /) -> Array:
        features = np.empty((len(curves), len(self.weights)))
        for block in row_blocks(len(curves), len(self.weights), 1 << 21):
            signals, part = as_signals(curves[block], self.centre, self.scale), features[block]
            np.concatenate([bank.features(signals) for bank in self.banks], axis=1, out=part)
            self.standard.apply(part)
            part *= self.weights
        return features


class Patterns(Representation):
    """Measures how well, how often and where the curve matches thousands of short patterns.

    Many of the patterns are pieces of the training curves, at many lengths. It is the most accurate
    choice for signals whose shapes may occur anywhere, such as ECGs and motion. Follow it with
    `ridge`.
    """

    id = "patterns"
    title = "Pattern features"
    citation = (
        "Guillaume, A., Vrain, C. and Elloumi, W. (2022). Random dilated shapelet transform: a new "
        "approach for time series shapelets. ICPRAI 2022, 653–664. Tan, C. W., Dempster, A., "
        "Bergmeir, C. and Webb, G. I. (2022). MultiRocket. Data Mining and Knowledge Discovery 36, "
        "1623–1646. Dempster, A., Schmidt, D. F. and Webb, G. I. (2023). Hydra. Data Mining and "
        "Knowledge Discovery 37, 1779–1805."
    )
    uses_target = False

    features: int = option(24_000, ge=2500, le=200_000, help="How many features to make, roughly")

    def fit(self, curves: Curves, target: Target, task: Task, /) -> PatternsFit:
        rng = task.rng()
        sample = curves[spread_rows(len(curves), 5 * MOST_SAMPLED)]
        centre = sample.values.mean(axis=(0, 2))[:, None]
        scale = float((sample.values - centre).std()) or 1.0
        signals = as_signals(sample, centre, scale)
        banks, features, weights = [], [], []
        for family in _FAMILIES:
            competing = family.filters == "competing"
            variances = np.ones(2 * _COMPETING) if competing else _SUMMARY_VARIANCES.repeat(FILTERS)
            count = max(1, round(family.share * self.features / len(variances)))
            # Dilations grow geometrically, until a filter spans the curve.
            widest = max(1, (len(curves.x) - 1) / (family.taps - 1))
            for dilation in (widest + 1) ** ((np.arange(count) + 0.5) / count):
                task.check()
                banks.append(_bank(family, int(dilation), signals, rng))
                features.append(banks[-1].features(signals[spread_rows(len(sample), MOST_SAMPLED)]))
                weights.append(np.sqrt(variances / variances.sum() * family.share / count))
        standard = FeatureScale.of(np.hstack(features))
        return PatternsFit(centre, scale, tuple(banks), standard, np.concatenate(weights))

    def memory(self, curves: int, width: int) -> int:
        return 20 * curves * self.features + 8 * _COMPETING * width


def _bank(family: _Family, dilation: int, signals: Array, rng: np.random.Generator) -> Bank:
    curves, channels, _ = signals.shape
    # A bank sees a few channels: 1, 2, 4 or 8 about equally often.
    used = rng.permutation(channels)[: int(2 ** rng.uniform(0, np.log2(min(channels, 9) + 1)))]
    size = _COMPETING if family.filters == "competing" else FILTERS
    filters = np.zeros((len(used) * family.taps + 1, size), np.float32)
    held = family.filters == "shapelets"
    bank = Bank(used, family.taps, dilation, family.normalise, family.slope, held, filters, None)
    if family.filters == "competing":
        taps = rng.normal(size=(len(used), family.taps, size))
        taps -= taps.mean(axis=1, keepdims=True)
        filters[:-1] = (taps / np.abs(taps).sum(axis=1, keepdims=True)).reshape(-1, size)
        return bank
    # Each filter takes its threshold from one of these, and a shapelet is cut from the next.
    examples = bank.windows(signals[rng.permutation(curves)[np.arange(size // 2) % curves]])
    owners, points = np.arange(size) % len(examples), examples.shape[2]
    if family.filters == "fixed":
        filters[:-1] = np.tile(rng.permutation(_FIXED)[:size].T, (len(used), 1))
    else:
        filters[:] = 2 * examples[owners - 1, :, rng.integers(points, size=size)].T
        filters[-1] = -1
    ranked = np.sort((filters.T[:, None] @ examples[owners])[:, 0], axis=1)
    quantiles = rng.uniform(0 if family.filters == "fixed" else 0.8, 1, size)
    thresholds = ranked[np.arange(size), (quantiles * points).astype(int)]
    # A little above the response itself, so that rounding cannot decide a tie.
    return replace(bank, thresholds=thresholds + np.float32(1e-5) * (1 + np.abs(thresholds)))
