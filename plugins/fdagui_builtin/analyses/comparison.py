"""From curves and the experiment's design to the units that a permutation test may exchange."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fdagui.plugin import Array, Indices, InputError, Target, listing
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
    if not target.classes:
        means = group_means(target.matrix, samples)[samples, 0]
        # A number that hardly varies within the samples belongs to each as a whole.
        if np.var(target.values - means) < LEAST_WITHIN * np.var(target.values):
            target = Target(target.name, means)
    levels = renumbered(target.values)
    cells = renumbered(samples * (levels.max() + 1) + levels)
    owners = samples[np.unique(cells, return_index=True)[1]]
    varied = np.bincount(owners) > 1
    # Samples that vary in the target are compared with themselves, and the others with each other.
    within = bool(varied.any() and 2 * varied.sum() >= (~varied).sum())
    used = np.flatnonzero(varied[samples] == within)
    cells = renumbered(cells[used])
    firsts = used[np.unique(cells, return_index=True)[1]]
    units, labels = group_means(values[used], cells), _present(target[firsts])
    count = len(np.unique(samples[used]))
    if within:
        blocks = renumbered(samples[firsts])
        test = LinearTest(units, labels, blocks)
        if count == 1:
            raise InputError(f"Only one sample has several values of '{target.name}'.")
        _check_testable(test)
        return Comparison(test if target.classes else _own_slopes(test), True, count, used)
    blocks = np.zeros(count, np.intp) if batches is None else renumbered(batches[firsts])
    order = blocks.argsort(kind="stable")
    test = LinearTest(units[order], labels[order], blocks[order])
    _check_testable(test)
    if variances == "unequal" or (variances == "auto" and _pooling_misleads(test)):
        if not target.classes or labels.counts.min() < 2:
            raise InputError("Unequal variances need groups with at least two samples each.")
        test = WelchTest(test.values, test.target, test.blocks)
    return Comparison(test, False, count, used)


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
    """Each sample's fitted curve at two amounts one apart, so that its slope counts once."""
    amounts, blocks = test.columns, test.blocks
    slopes = group_means(amounts * test.values, blocks) / group_means(amounts**2, blocks)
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
