"""Features from fixed dilated kernels, after Dempster, Schmidt and Webb's MiniRocket.

Each of the 84 kernels has nine taps: three of weight 2 and six of weight −1. It is stretched to
several dilations, and a feature is the share of the curve where its response exceeds a threshold.
Thresholds are quantiles of the response on training curves, so units do not matter. The shares are
standardised.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Indices,
    Representation,
    Target,
    Task,
    TransformerFit,
    compiled,
    option,
)
from fdagui_builtin.numerics.blocks import row_blocks, spread_rows
from fdagui_builtin.numerics.signals import MOST_SAMPLED, FeatureScale, as_signals

_TRIPLES = np.array(list(combinations(range(9), 3)))
_MOST_DILATIONS = 32
_GOLDEN = (3 - 5**0.5) / 2


class ConvolutionFit(TransformerFit):
    centre: Array
    scale: float
    dilations: Indices
    counts: Indices
    """The number of thresholds that each kernel has at each dilation."""
    channel_weights: Array
    """(dilations, kernels, channels): which channels each kernel adds up."""
    thresholds: Array
    standard: FeatureScale | None = None

    def transform(self, curves: Curves, /) -> Array:
        features = np.empty((len(curves), len(self.thresholds)))
        for block in row_blocks(len(curves), len(self.thresholds)):
            values = as_signals(curves[block], self.centre, self.scale)
            _shares_above(
                values,
                _TRIPLES,
                self.dilations,
                self.counts,
                self.channel_weights,
                self.thresholds,
                features[block],
            )
            if self.standard:
                self.standard.apply(features[block])
        return features


class Convolution(Representation):
    """Measures how much of the curve looks like each of thousands of small, fixed patterns.

    It finds shapes wherever they occur, which suits signals such as ECGs and motion. Follow it
    with `ridge`.
    """

    id = "convolution"
    title = "Convolution features"
    citation = (
        "Dempster, A., Schmidt, D. F. and Webb, G. I. (2021). MiniRocket: a very fast (almost) "
        "deterministic transform for time series classification. KDD 2021, 248–257."
    )
    uses_target = False

    features: int = option(10_000, ge=84, le=100_000, help="How many features to make, roughly")

    def fit(self, curves: Curves, target: Target, task: Task, /) -> ConvolutionFit:
        rng = task.rng()
        per_kernel = self.features // len(_TRIPLES)
        dilations, counts = _dilations(len(curves.x), per_kernel)
        shape = len(dilations), len(_TRIPLES)
        # Each kernel adds up a few channels: 1, 2, 4 or 8 about equally often.
        used = 2 ** rng.uniform(0, np.log2(min(curves.channels, 9) + 1), (*shape, 1))
        ranks = rng.random((*shape, curves.channels)).argsort(axis=2)
        weights = (ranks < used.astype(int)).astype(np.float32)
        rows, examples = np.unique(rng.integers(len(curves), size=shape), return_inverse=True)
        sample = curves[rows]
        centre = sample.values.mean(axis=(0, 2))[:, None]
        scale = float(np.abs(sample.values - centre).max()) or 1.0
        responses = _responses(
            as_signals(sample, centre, scale), examples.reshape(shape), _TRIPLES, dilations, weights
        )
        responses.sort(axis=2)
        # The golden ratio spreads the quantiles evenly, however few each kernel has.
        quantiles = np.arange(1, per_kernel * len(_TRIPLES) + 1) * _GOLDEN % 1
        owner = np.repeat(np.arange(np.prod(shape)), np.repeat(counts, len(_TRIPLES)))
        ranked = responses.reshape(-1, len(curves.x))[
            owner, (quantiles * len(curves.x)).astype(int)
        ]
        # A little above the response itself, so that rounding cannot decide a tie.
        shares = ConvolutionFit(
            centre, scale, dilations, counts, weights, ranked + np.float32(1e-5)
        )
        task.check()
        features = shares.transform(curves[spread_rows(len(curves), MOST_SAMPLED)])
        return replace(shares, standard=FeatureScale.of(features))

    def memory(self, curves: int, width: int) -> int:
        return 20 * curves * self.features + 4 * _MOST_DILATIONS * len(_TRIPLES) * width


def _dilations(points: int, per_kernel: int) -> tuple[Indices, Indices]:
    """Dilations that grow geometrically until a kernel spans the curve, and their thresholds."""
    widest = max(1, (points - 1) // 8)
    spread = np.geomspace(1, widest, min(per_kernel, _MOST_DILATIONS))
    owners = spread[np.arange(per_kernel) * len(spread) // per_kernel]
    dilations, counts = np.unique((owners + 1e-9).astype(np.int64), return_counts=True)
    return dilations, counts


@compiled
def _taps(curve: Array, dilation: int, taps: Array) -> None:
    """For each channel: three times each of nine shifts of the curve, then minus their sum."""
    points = curve.shape[1]
    taps[:] = 0
    for channel in range(len(curve)):
        total = taps[channel, 9]
        for tap in range(9):
            shift = (tap - 4) * dilation
            row = taps[channel, tap]
            for t in range(max(0, -shift), min(points, points - shift)):
                row[t] = curve[channel, t + shift]
            for t in range(points):
                total[t] -= row[t]
                row[t] *= np.float32(3)


@compiled
def _respond(taps: Array, triple: Indices, weights: Array, response: Array) -> None:
    started = False
    for channel in range(len(weights)):
        if weights[channel]:
            total, a = taps[channel, 9], taps[channel, triple[0]]
            b, c = taps[channel, triple[1]], taps[channel, triple[2]]
            if started:
                for t in range(len(response)):
                    response[t] += total[t] + a[t] + b[t] + c[t]
            else:
                for t in range(len(response)):
                    response[t] = total[t] + a[t] + b[t] + c[t]
            started = True


@compiled
def _responses(
    values: Array, examples: Indices, triples: Indices, dilations: Indices, weights: Array
) -> Array:
    """(dilations, kernels, points): each kernel's response to its own example curve."""
    _, channels, points = values.shape
    responses = np.empty((len(dilations), len(triples), points), np.float32)
    taps = np.empty((channels, 10, points), np.float32)
    for d in range(len(dilations)):
        for k in range(len(triples)):
            _taps(values[examples[d, k]], dilations[d], taps)
            _respond(taps, triples[k], weights[d, k], responses[d, k])
    return responses


@compiled
def _shares_above(
    values: Array,
    triples: Indices,
    dilations: Indices,
    counts: Indices,
    weights: Array,
    thresholds: Array,
    features: Array,
) -> None:
    curves, channels, points = values.shape
    taps = np.empty((channels, 10, points), np.float32)
    response = np.empty(points, np.float32)
    for curve in range(curves):
        feature = 0
        for d in range(len(dilations)):
            _taps(values[curve], dilations[d], taps)
            edge = min(4 * dilations[d], (points - 1) // 2)
            for k in range(len(triples)):
                _respond(taps, triples[k], weights[d, k], response)
                # Every other kernel ignores the ends, where it reaches beyond the curve.
                part = response[edge : points - edge] if (d + k) % 2 else response
                for _ in range(counts[d]):
                    threshold, above = thresholds[feature], np.float32(0)
                    for t in range(len(part)):
                        above += np.float32(1) if part[t] > threshold else np.float32(0)
                    features[curve, feature] = above / len(part)
                    feature += 1
