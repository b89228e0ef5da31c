"""From curves and the experiment's design to the units that a permutation test may exchange."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fdagui.plugin import Array, Indices, InputError, Mask, Target, listing
from fdagui_builtin.analyses.averages import group_means, renumbered
from fdagui_builtin.analyses.permutation import LinearTest, WelchTest

# How far a pooled variance may understate that of a difference before it is given up.
MOST_UNDERSTATED = 1.2
LEAST_WITHIN = 0.25

Variances = Literal["auto", "equal", "unequal"]


@dataclass(frozen=True)
class Comparison:
    test: LinearTest
    within: bool
    """Whether each sample is compared with itself."""
    samples: int
    used: Indices
    """Positions of the curves that took part."""


def comparison(
    values: Array, target: Target, samples: Indices, batches: Indices | None, variances: Variances
) -> Comparison:
    """Replicates are averaged. `batches` hold whole samples, which are exchanged within them."""
    if samples.max() == 0:
        samples = np.arange(len(samples))
    if within := _varies_within(target, samples):
        used = np.flatnonzero(_varied(target, samples)[samples])
    else:
        used = np.arange(len(samples))
        if not target.classes:
            target = Target(target.name, group_means(target.matrix, samples)[samples, 0])
    # Among independent samples, the rare one in two groups counts in both. That errs on the safe
    # side, since its curves are alike.
    cells = _cells(target[used], samples[used])
    firsts = used[np.unique(cells, return_index=True)[1]]
    units, labels = group_means(values[used], cells), _present(target[firsts])
    count = len(np.unique(samples[used]))
    if within:
        blocks = renumbered(samples[firsts])
        test = LinearTest(units, labels, blocks)
        _check_testable(test)
        return Comparison(test if target.classes else _own_slopes(test), True, count, used)
    blocks = np.zeros(len(units), np.intp) if batches is None else renumbered(batches[firsts])
    order = blocks.argsort(kind="stable")
    test = LinearTest(units[order], labels[order], blocks[order])
    _check_testable(test)
    if variances == "unequal" or (variances == "auto" and _pooling_misleads(test)):
        if not target.classes or labels.counts.min() < 2:
            raise InputError("Unequal variances need groups with at least two samples each.")
        test = WelchTest(test.values, test.target, test.blocks)
    return Comparison(test, False, count, used)


def _cells(target: Target, samples: Indices) -> Indices:
    """A group for each sample and value of the target."""
    levels = renumbered(target.values)
    return renumbered(samples * (levels.max() + 1) + levels)


def _varied(target: Target, samples: Indices) -> Mask:
    """For each sample, whether it has several values of the target."""
    return np.bincount(samples[np.unique(_cells(target, samples), return_index=True)[1]]) > 1


def _varies_within(target: Target, samples: Indices) -> bool:
    """Whether samples are better compared with themselves than with each other."""
    varied = _varied(target, samples)
    if varied.sum() < 2 or varied.mean() < 0.5:
        return False
    left = target.matrix - group_means(target.matrix, samples)[samples]
    return bool(target.classes or left.var() >= LEAST_WITHIN * target.values.var())


def _present(target: Target) -> Target:
    if not target.classes:
        return target
    classes = tuple(target.classes[k] for k in np.flatnonzero(target.counts))
    return Target(target.name, renumbered(target.values), classes)


def _check_testable(test: LinearTest) -> None:
    target = test.target
    if len(np.unique(target.values)) < 2:
        only = f" ({listing(target.classes)})" if target.classes else ""
        raise InputError(
            f"'{target.name}' has only one value{only}, so there is nothing to compare."
        )
    if min(test.degrees) < 1:
        raise InputError(
            f"Each value of '{target.name}' has only one independent sample, so a difference "
            "cannot be told from chance. Choose another column, or say that each curve is its own "
            "sample (group: none)."
        )


def _own_slopes(test: LinearTest) -> LinearTest:
    """Two curves for each sample that differ by its slope, so that each slope counts once."""
    amounts, blocks = test.columns, test.blocks
    spreads = group_means(amounts**2, blocks)
    # Where the amounts hardly vary, a slope is mostly noise, and counts for less.
    divisors = np.maximum(spreads, spreads.mean() / 4)
    slopes = group_means(amounts * test.values, blocks) / divisors / np.mean(spreads / divisors)
    means = group_means(test.values, blocks)
    pairs = np.stack([means - slopes / 2, means + slopes / 2], axis=1).reshape(-1, slopes.shape[1])
    sides = Target(test.target.name, np.tile([0.0, 1.0], len(slopes)))
    return LinearTest(pairs, sides, np.arange(len(slopes)).repeat(2))


def _pooling_misleads(test: LinearTest) -> bool:
    """A small group that varies more than a large one gives false alarms under one variance."""
    target = test.target
    if not target.classes or len(target.classes) < 2 or target.counts.min() < 3 or test.blocks[-1]:
        return False
    sizes, values = target.counts, test.standardised
    residuals = values - group_means(values, target.values)[target.values]
    spreads = group_means(residuals**2, target.values).mean(axis=1) * sizes / (sizes - 1)
    pooled = spreads @ (sizes - 1) / (sizes - 1).sum()
    expected = spreads @ (1 - sizes / sizes.sum()) / (len(sizes) - 1)
    return bool(expected > MOST_UNDERSTATED * pooled)
