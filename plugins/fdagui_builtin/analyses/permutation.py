"""A permutation test at every point at once, by the largest statistic (Nichols and Holmes 2002).

The statistic is the F of a linear model with a level for each block. Relabelling within blocks
leaves the model's columns orthonormal, so a batch of permutations is one matrix product.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from fdagui.plugin import Array, Indices, Record, Target
from fdagui_builtin.analyses.averages import group_means
from fdagui_builtin.numerics.blocks import row_blocks

# Equal statistics from different orders of summation must still count as ties.
_TIE = 1e-10


@dataclass(frozen=True)
class LinearTest:
    """One row for each exchangeable unit."""

    values: Array
    """(units, points)"""
    target: Target
    blocks: Indices
    """Ascending, from 0. Labels are exchanged only within a block."""

    @cached_property
    def columns(self) -> Array:
        """The target, less its mean in each block. The first class is the reference."""
        matrix = self.target.matrix
        return self._in_blocks(matrix[:, 1:] if self.target.classes else matrix)

    @cached_property
    def basis(self) -> Array:
        vectors, sizes, _ = np.linalg.svd(self.columns, full_matrices=False)
        return np.asarray(vectors[:, sizes > 1e-10 * sizes.max()])

    @property
    def degrees(self) -> tuple[int, int]:
        """Of freedom, for the effect and the residual."""
        effect = self.basis.shape[1]
        return effect, len(self.values) - int(self.blocks[-1]) - 1 - effect

    @cached_property
    def effects(self) -> Array:
        """Each later class less the first, or the slope, as (columns, points)."""
        return np.asarray(np.linalg.pinv(self.columns) @ self.values)

    @cached_property
    def standardised(self) -> Array:
        """Of length one at each point, or zero where there is only rounding."""
        centred = self._in_blocks(self.values)
        sizes = np.linalg.norm(centred, axis=0)
        centred /= np.where(sizes > 1e-12 * np.linalg.norm(self.values, axis=0), sizes, np.inf)
        return centred

    def scores(self, orders: Indices) -> Array:
        """(orders, points), rising with F, where unit i has the label of unit `orders[:, i]`."""
        first, *others = (column.take(orders) @ self.standardised for column in self.basis.T)
        explained: Array = np.square(first, out=first)
        for other in others:
            explained += np.square(other, out=other)
        return explained

    def as_f(self, scores: Array) -> Array:
        effect, residual = self.degrees
        return np.asarray(scores / np.maximum(1 - scores, 1e-15) * (residual / effect))

    def _in_blocks(self, rows: Array) -> Array:
        return rows - group_means(rows, self.blocks)[self.blocks]


class WelchTest(LinearTest):
    """Independent classes, each with its own variance."""

    def scores(self, orders: Indices) -> Array:
        labels, sizes = self.target.values.take(orders), self.target.counts[:, None, None]
        classes = len(sizes)
        members = (labels == np.arange(classes)[:, None, None]).astype(float)
        means = members @ self.standardised / sizes
        spreads = members @ self.standardised**2 / sizes - means**2
        weights = (sizes - 1) / np.maximum(spreads, 1e-14)
        shares = weights / weights.sum(axis=0)
        between = (weights * (means - (shares * means).sum(axis=0)) ** 2).sum(axis=0)
        imbalance = ((1 - shares) ** 2 / (sizes - 1)).sum(axis=0) / (classes**2 - 1)
        between /= 1 + 2 * (classes - 2) * imbalance
        # Bartlett's χ² puts all relabellings on one scale, whatever their degrees of freedom.
        free = 1 / (3 * imbalance)
        return np.asarray((free + (classes - 3) / 2) * np.log1p(between / free))

    def as_f(self, scores: Array) -> Array:
        effect, free = self.degrees
        return np.asarray(np.expm1(scores / (free + effect / 2 - 1)) * free / effect)


class Outcome(Record, saved_as="PermutationOutcome"):
    f: Array
    """At each point. With one degree of freedom it is t²."""
    p_values: Array
    """At each point, corrected for all of them."""
    threshold: float
    """The F above which a point is significant. Infinite if no outcome could be."""
    permutations: int
    exact: bool
    """Whether every relabelling was tried."""
    least_p: float
    """The smallest p-value that these permutations could have given."""


def permutation_test(
    test: LinearTest,
    most: int,
    alpha: float,
    rng: np.random.Generator,
    advance: Callable[[float], None] = lambda share: None,
) -> Outcome:
    """All relabellings if there are no more than `most`, or else that many at random."""
    units, points = test.values.shape
    total = _arrangements(test, most)
    every = _every_order(test) if total <= most else None
    count = min(total, most)
    observed = test.scores(np.arange(units)[None])[0]
    # Among random relabellings, the true one counts too.
    found = [] if every is not None else [observed.max(keepdims=True)]
    orders: Indices
    for part in row_blocks(count, max(units, points), max(1 << 16, 64 * max(units, points))):
        size = part.stop - part.start
        if every is None:
            orders = (test.blocks + rng.random((size, units))).argsort(axis=1)
        else:
            orders = every[part]
        found.append(test.scores(orders).max(axis=1))
        advance(size / count)
    largest = np.sort(np.concatenate(found))

    def p_value(scores: Array) -> Array:
        return np.asarray((len(largest) - largest.searchsorted(scores * (1 - _TIE))) / len(largest))

    least_p = float(p_value(largest[-1:])[0])
    critical = largest[-1 - int(alpha * len(largest) + 1e-9) :][:1]
    threshold = float(test.as_f(critical)[0]) if least_p <= alpha else math.inf
    return Outcome(test.as_f(observed), p_value(observed), threshold, count, total <= most, least_p)


def _label_groups(test: LinearTest) -> Iterator[list[Indices]]:
    """For each block, its units by label."""
    for units in np.split(np.arange(len(test.blocks)), np.flatnonzero(np.diff(test.blocks)) + 1):
        labels = test.target.values[units]
        yield [units[labels == label] for label in np.unique(labels)]


def _arrangements(test: LinearTest, most: int) -> int:
    """How many distinct relabellings there are; anything above `most` once it is past that."""
    total = 1
    for groups in _label_groups(test):
        placed = 0
        for group in groups:
            placed += len(group)
            total *= math.comb(placed, len(group))
            if total > most:
                return total
    return total


def _every_order(test: LinearTest) -> Indices:
    orders = np.empty((1, 0), np.intp)
    for groups in _label_groups(test):
        block = np.empty((1, 0), np.intp)
        # Each label in turn takes every choice of places among those so far.
        for group in groups:
            width = block.shape[1] + len(group)
            places = np.array(list(combinations(range(width), len(group))))
            taken = np.zeros((len(places), width), bool)
            np.put_along_axis(taken, places, True, axis=1)
            wider = np.full((len(block), *taken.shape), group[0])
            wider[:, ~taken] = np.tile(block, len(places))
            block = wider.reshape(-1, width)
        orders = np.hstack([orders.repeat(len(block), axis=0), np.tile(block, (len(orders), 1))])
    return orders


def band_half_width(values: Array, alpha: float, rng: np.random.Generator) -> Array:
    """Of a band that holds the whole mean of (units, points), by flipping the residuals' signs."""
    units = len(values)
    residuals = values - values.mean(axis=0)
    sizes = np.linalg.norm(residuals, axis=0)
    residuals /= np.where(sizes > 0, sizes, 1.0) * np.sqrt(units)
    flips = rng.choice([-1.0, 1.0], (1000, units))
    parts = row_blocks(len(flips), values.shape[1], 1 << 20)
    shares = np.concatenate([np.abs(flips[part] @ residuals).max(axis=1) for part in parts])
    share = float(np.quantile(shares, 1 - alpha)) ** 2
    width: Array = np.sqrt(share / max(1 - share, 1e-6) / units) * sizes
    return width
