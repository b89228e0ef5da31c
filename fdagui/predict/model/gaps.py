"""What missing or resampled points cost a model, measured by doing the same to its probes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, IrregularCurves, Mask, Record
from fdagui.data.grid import interpolate
from fdagui.predict.model.matching import (
    Domain,
    Sampling,
    any_channel,
    is_complete,
    onto,
    samplings,
)
from fdagui.predict.model.probes import stretched
from fdagui.recipes.chain import BATCH_VALUES

Outputs = Callable[[AnyCurves], Array]

_MEASURED = 9


class Bench(NamedTuple):
    """What it takes to try a gap out on a model."""

    probes: AnyCurves
    outputs: Outputs
    domain: Domain


class UsualGaps(Record):
    """What the training curves lacked. Its cost is part of the validated error already."""

    cost: float = 0.0
    sparsest: Array | None = None
    """For curves with their own x: each measure of sparseness that 95% stayed within."""

    @classmethod
    def of(cls, given: AnyCurves, bench: Bench) -> "UsualGaps":
        if is_complete(given):
            return cls()
        found = [each for each in samplings(given) if len(any_channel(each[0]))]
        owners = np.concatenate([np.full(len(rows), at) for at, (_, rows) in enumerate(found)])
        chosen = owners[((np.arange(_MEASURED) + 0.5) * len(owners) / _MEASURED).astype(int)]
        costs = gap_costs([found[at][0] for at in chosen], bench)
        if isinstance(bench.probes, Curves):
            return cls(float(np.median(costs)))
        measures = np.array([_sparseness(sampling) for sampling, _ in found])[owners]
        sparsest = np.quantile(measures, 0.95, axis=0, method="higher")
        return cls(float(np.sqrt((costs**2).mean())), sparsest)

    def extra_costs(self, new: Sequence[Sampling], bench: Bench) -> Array:
        costs, worse = np.zeros(len(new)), self._may_be_worse(new, bench.probes)
        costs[worse] = gap_costs([new[at] for at in np.flatnonzero(worse).tolist()], bench)
        return np.asarray(np.sqrt(np.maximum(costs**2 - self.cost**2, 0)))

    def _may_be_worse(self, new: Sequence[Sampling], probes: AnyCurves) -> Mask:
        if isinstance(probes, Curves) or self.sparsest is None:
            return np.full(len(new), isinstance(probes, Curves))
        return np.array([(_sparseness(each) > self.sparsest).any() for each in new], dtype=bool)


def _sparseness(sampling: Sampling) -> Array:
    """Larger for a curve that tells less: few points, a late start, an early end, a hole."""
    x = any_channel(sampling)
    return np.array([-min(map(len, sampling)), x[0], -x[-1], np.diff(x).max(initial=0)])


def gap_costs(new: Sequence[Sampling], bench: Bench) -> Array:
    """For each sampling, the `change_in` the probes' outputs."""
    if not new:
        return np.zeros(0)
    probes, outputs, domain = bench
    whole, costs = outputs(probes), []
    size = max(1, BATCH_VALUES // 8 // probes.values.size)
    for first in range(0, len(new), size):
        batch = new[first : first + size]
        changed = outputs(_sampled(probes, batch, domain)).reshape(len(batch), *whole.shape)
        costs.append(change_in(changed, whole))
    return np.concatenate(costs) * max((each.optimism for each in domain.shapes), default=1.0)


def change_in(changed: Array, whole: Array) -> Array:
    """Over the probes: the root mean square change in a number, or the probability that moves."""
    if whole.shape[1] == 1:
        return np.asarray(np.sqrt(((changed - whole) ** 2).mean(axis=(-2, -1))))
    return np.asarray(np.abs(changed - whole).sum(axis=-1).mean(axis=-1) / 2)


def _sampled(probes: AnyCurves, batch: Sequence[Sampling], domain: Domain) -> AnyCurves:
    """Every probe as if measured in each way, and then matched as a new curve is."""
    grid = probes.curve(0)[0]
    if isinstance(probes, Curves):
        values = np.empty((len(batch), *probes.values.shape))
        for at, channel in np.ndindex(len(batch), probes.channels):
            x = _near(batch[at][channel], grid)
            values[at, :, channel] = domain.onto_grid(
                channel, x, onto(grid, probes.values[:, channel], x)
            )
        return probes.with_values(values.reshape(-1, *probes.values.shape[1:]))
    dense = probes.values.reshape(probes.channels, len(probes), len(grid))
    xs, layers = [], []
    for sampling in batch:
        x = any_channel(sampling) if domain.own_lengths else _near(any_channel(sampling), grid)
        seen = np.array([np.isin(x, own) for own in sampling])[:, None]
        xs.append(x := stretched(x, grid) if domain.own_lengths else x)
        layers.append(np.where(seen, interpolate(grid, dense, x), np.nan).reshape(len(dense), -1))
    offsets = np.cumsum([0, *np.repeat([len(x) for x in xs], len(probes))])
    every_x = np.concatenate([np.tile(x, len(probes)) for x in xs])
    return IrregularCurves(every_x, np.hstack(layers), offsets, probes.axes)


def _near(x: Array, grid: Array) -> Array:
    """The points within the grid's range, and the next on each side."""
    first, last = np.searchsorted(x, grid[0], "right") - 1, np.searchsorted(x, grid[-1])
    return x[max(first, 0) : last + 1]
