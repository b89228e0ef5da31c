"""Growing one randomised tree. Gini impurity is the variance of the class indicators, so classes
and numbers share the criterion: each split most increases Σ (sum of the responses)² / count.
"""

import numpy as np

from fdagui.plugin import Array, Indices, Record, Task, compiled
from fdagui_builtin.numerics.blocks import row_blocks

BINS = 256


class Binned(Record):
    """Each feature cut at its quantiles, so that no node has to sort. Exact up to 256 curves."""

    bins: Indices
    """(features, curves)"""
    ranges: Array
    """(features, bins, 2): the lowest and the highest value in each bin."""


def binned(features: Array, task: Task) -> Binned:
    curves, width = features.shape
    bins, ranges = np.empty((width, curves), np.uint8), np.empty((width, min(curves, BINS), 2))
    for block in row_blocks(width, curves):
        task.check()
        columns = np.ascontiguousarray(features[:, block].T)
        _cut(columns, columns.argsort(axis=1), bins[block], ranges[block])
    return Binned(bins, ranges)


@compiled
def _cut(columns: Array, order: Indices, bins: Indices, ranges: Array) -> None:
    curves = columns.shape[1]
    for feature in range(len(columns)):
        current, previous = -1, -np.inf
        for rank, curve in enumerate(order[feature]):
            value = columns[feature, curve]
            if value > previous and rank * ranges.shape[1] // curves > current:
                current += 1
                ranges[feature, current, 0] = value
            bins[feature, curve] = current
            ranges[feature, current, 1] = previous = value


@compiled
def _tally(
    column: Indices,
    members: Indices,
    outputs: Indices,
    draws: Indices,
    weights: Array,
    counts: Array,
    sums: Array,
    occupied: Indices,
) -> int:
    """Add the members to their bins. Lists the occupied bins, ascending, and says how many."""
    found, few = 0, len(members) <= 12
    for i in members:
        at = column[i]
        if few and counts[at] == 0:
            place = found
            while place > 0 and occupied[place - 1] > at:
                occupied[place] = occupied[place - 1]
                place -= 1
            occupied[place] = at
            found += 1
        counts[at] += draws[i]
        sums[at, outputs[i]] += weights[i]
    if not few:
        for at in range(min(len(column), BINS)):
            occupied[found] = at
            found += counts[at] > 0
    return found


@compiled
def grow(
    bins: Indices,
    ranges: Array,
    outputs: Indices,
    amounts: Array,
    draws: Indices,
    tries: int,
    leaf: int,
    seed: int,
    importance: Array,
) -> tuple[Indices, Array, Indices]:
    """Each node's feature, its threshold or a leaf's answer, and its first child (0 for a leaf).

    Curve i was drawn draws[i] times, and adds amounts[i] to response outputs[i].
    """
    width, responses = len(bins), outputs.max() + 1
    rows = np.flatnonzero(draws)
    most = 2 * len(rows)
    features, values, children = np.zeros(most, np.int32), np.empty(most), np.zeros(most, np.int32)
    starts, stops = np.zeros(most, np.intp), np.full(most, len(rows))
    counts, sums = np.zeros(BINS), np.zeros((BINS, responses))
    totals, left, occupied = np.empty(responses), np.empty(responses), np.empty(BINS + 1, np.intp)
    weights, pool = draws * amounts, np.arange(width)
    node, nodes = -1, 1
    while node + 1 < nodes:
        node += 1
        members = rows[starts[node] : stops[node]]
        totals[:], size, mixed = 0.0, 0.0, False
        for i in members:
            totals[outputs[i]] += weights[i]
            size += draws[i]
            mixed |= outputs[i] != outputs[members[0]] or amounts[i] != amounts[members[0]]
        values[node] = totals.argmax() if responses > 1 else totals[0] / size
        if not mixed or size < 2 * leaf:
            continue

        best, chosen, below, above, tried = -1.0, -1, 0, 0, 0
        for k in range(width):
            # A partial shuffle, by Park and Miller's generator.
            seed = seed * 48271 % 2147483647
            other = k + (seed * (width - k) >> 31)
            pool[k], pool[other] = pool[other], pool[k]
            found = _tally(bins[pool[k]], members, outputs, draws, weights, counts, sums, occupied)
            left[:], held, previous = 0.0, 0.0, 0
            for position in range(found):
                at = occupied[position]
                on_left = on_right = 0.0
                for response in range(responses):
                    on_left += left[response] ** 2
                    on_right += (totals[response] - left[response]) ** 2
                    left[response] += sums[at, response]
                    sums[at, response] = 0
                if leaf <= held <= size - leaf:
                    merit = on_left / held + on_right / (size - held)
                    # The margin stops rounding from choosing between equal splits.
                    if merit > best * (1 + 1e-10):
                        best, chosen, below, above = merit, pool[k], previous, at
                held, previous = held + counts[at], at
                counts[at] = 0
            tried += found > 1
            if tried >= tries and chosen >= 0:
                break
        if chosen < 0:
            continue

        middle = 0
        for k in range(len(members)):
            if bins[chosen, members[k]] <= below:
                members[k], members[middle] = members[middle], members[k]
                middle += 1
        # Just past halfway, so that rounding does not decide for a value exactly between.
        low, high = ranges[chosen, below, 1], ranges[chosen, above, 0]
        features[node], values[node], children[node] = chosen, low + 0.500001 * (high - low), nodes
        starts[nodes], stops[nodes + 1] = starts[node], stops[node]
        stops[nodes] = starts[nodes + 1] = starts[node] + middle
        nodes += 2
        for total in totals:
            best -= total**2 / size
        importance[chosen] += max(best, 0.0)
    return features[:nodes].copy(), values[:nodes].copy(), children[:nodes].copy()
