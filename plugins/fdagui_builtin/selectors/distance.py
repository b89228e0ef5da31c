"""Squared distance covariance (the V-statistic) between many columns and one variable.

With a and b the distances between curves in the two variables, and aᵢ, bᵢ their row sums, it is
Σ aᵢⱼbᵢⱼ / n² − 2 Σ aᵢbᵢ / n³ + Σ aᵢ Σ bᵢ / n⁴. In sorted order every term is a running sum, so a
column costs O(n log n), and no n × n matrix is built.
"""

import numpy as np

from fdagui.plugin import Array, Indices, Mask, Target, Task, compiled
from fdagui_builtin.numerics.blocks import row_blocks


class Distances:
    """Each column sorted once. All are divided by one common scale, and a target by its own."""

    def __init__(self, values: Array, usable: Mask, correlation: bool, task: Task) -> None:
        count, width = values.shape
        self._correlation, self._task = correlation, task
        self._order = np.empty((width, count), np.uint32)
        self._sorted = np.empty((width, count))
        self._variances = np.empty(width)
        for part in row_blocks(width, count, max(1 << 16, 16 * count)):
            task.check()
            block = np.ascontiguousarray(values[:, part].T) * usable[part, None]
            self._order[part] = _rough_order(block)
            _arrange(block, self._order[part], self._sorted[part], self._variances[part])
        self._scale = float(np.sqrt(np.vdot(self._sorted, self._sorted) / values.size)) or 1.0

    def relevance(self, target: Target) -> Array:
        if target.classes:
            codes, counts = target.values.astype(np.intp), target.counts.astype(np.float64)
            covariances = _with_classes(self._sorted, self._order, codes, counts)
            shares = counts / len(codes)
            variance = (shares**2).sum() - 2 * (shares**3).sum() + (shares**2).sum() ** 2
            return self._measure(covariances, self._variances * variance, self._scale)
        y = np.asarray(target.values, np.float64)[:, None]
        other = Distances(y, np.ptp(y, axis=0) > 0, self._correlation, self._task)
        return self._between(other, 0, np.arange(len(self._sorted)))

    def redundancy(self, column: int, others: Indices) -> Array:
        return self._between(self, column, others)

    def _between(self, other: "Distances", column: int, columns: Indices) -> Array:
        y, order = other._sorted[column], other._order[column]
        covariances = np.empty(len(columns))
        for part in row_blocks(len(columns), len(y), 1 << 20):
            self._task.check()
            covariances[part] = _with_numbers(self._sorted, self._order, columns[part], y, order)
        variances = self._variances[columns] * other._variances[column]
        return self._measure(covariances, variances, self._scale * other._scale)

    def _measure(self, covariances: Array, variances: Array, scale: float) -> Array:
        bounds = np.sqrt(np.maximum(variances, 0))
        covariances = np.where(covariances > 1e-13 * bounds, covariances, 0)
        measure: Array = covariances / (
            np.where(bounds > 0, bounds, 1) if self._correlation else scale
        )
        return measure


def _rough_order(rows: Array) -> Indices:
    """Nearly `argsort`, and several times faster: a rounded value and its position share a key."""
    positions = 1 << rows.shape[1].bit_length()
    levels = rows - rows.min(axis=1, keepdims=True)
    spans = levels.max(axis=1, keepdims=True)
    levels *= ((1 << 32) // positions - 1) / np.maximum(spans, 1e-290)
    keys: Indices = levels.astype(np.uint32)
    keys *= positions
    keys += np.arange(rows.shape[1], dtype=np.uint32)
    keys.sort(axis=1)
    keys &= positions - 1
    return keys


@compiled
def _finish_sorting(values: Array, order: Indices, arranged: Array) -> None:
    """Make a rough order exact by insertion, and write the values in that order."""
    moves = 0
    for i in range(len(values)):
        place, position = i, order[i]
        while place and arranged[place - 1] > values[position]:
            arranged[place], order[place] = arranged[place - 1], order[place - 1]
            place -= 1
        arranged[place], order[place] = values[position], position
        moves += i - place
        # Beside a wild value, all the others round alike.
        if moves > 20 * len(values):
            for rank, position in enumerate(values.argsort()):
                arranged[rank], order[rank] = values[position], position
            return


@compiled
def _row_sums(x: Array, sums: Array) -> float:
    """Σⱼ |xᵢ − xⱼ| for ascending x, written into `sums`; returns their total."""
    count, whole, below, total = len(x), x.sum(), 0.0, 0.0
    for i in range(count):
        sums[i] = (2 * i - count) * x[i] + whole - 2 * below
        below += x[i]
        total += sums[i]
    return total


@compiled
def _arrange(rows: Array, order: Indices, arranged: Array, variances: Array) -> None:
    """Each row in exact order and centred, and its squared distance variance."""
    count = rows.shape[1]
    sums = np.empty(count)
    for row in range(len(rows)):
        x = arranged[row]
        _finish_sorting(rows[row], order[row], x)
        x -= x.mean()
        total = _row_sums(x, sums)
        plain, squares, products = 0.0, 0.0, 0.0
        for i in range(count):
            plain += x[i]
            squares += x[i] * x[i]
            products += sums[i] * sums[i]
        pairs = 2 * (count * squares - plain * plain)
        variances[row] = (pairs - 2 * products / count + (total / count) ** 2) / count**2


@compiled
def _with_classes(arranged: Array, order: Indices, codes: Indices, counts: Array) -> Array:
    """b is 1 between classes and 0 within one."""
    count = len(codes)
    result, sums, seen = np.empty(len(arranged)), np.empty(count), np.empty(len(counts))
    alike = (counts * counts).sum()
    for row in range(len(arranged)):
        x = arranged[row]
        total = _row_sums(x, sums)
        within, products = 0.0, 0.0
        seen[:] = 0
        for i in range(count):
            code = codes[order[row, i]]
            within += 2 * (2 * seen[code] + 1 - counts[code]) * x[i]
            products += sums[i] * counts[code]
            seen[code] += 1
        result[row] = (2 * products / count - within - total * alike / count**2) / count**2
    return result


@compiled
def _with_numbers(
    arranged: Array, order: Indices, columns: Indices, y: Array, y_order: Indices
) -> Array:
    """Σ aᵢⱼbᵢⱼ = 2 Σⱼ xⱼ (2 Σᵢ₍ᵢ<ⱼ₎ |yᵢ − yⱼ| − bⱼ) in the order of x.

    The inner sum needs the number and the sum of the earlier y that are lower, which a binary
    tree over the ranks of y keeps.
    """
    count = len(y)
    a, b, rank = np.empty(count), np.empty(count), np.empty(count, np.uint64)
    b_total = _row_sums(y, b)
    rank[y_order] = np.arange(count).astype(np.uint64)
    levels = max(int(np.ceil(np.log2(count))), 1)
    # A node holds the sum of its left half as the real part, and the number as the imaginary.
    tree = np.empty(1 << levels, np.complex128)
    leaves, one = np.uint64(1 << levels), np.uint64(1)
    result = np.empty(len(columns))
    for index, column in enumerate(columns):
        x = arranged[column]
        a_total = _row_sums(x, a)
        tree[:] = 0
        earlier, pairs, products = 0.0, 0.0, 0.0
        for j in range(count):
            place = rank[order[column, j]]
            value, node, lower, number = y[place], leaves + place, 0.0, 0.0
            for _ in range(levels):
                # Arithmetic instead of a branch, which could not be predicted.
                right = np.float64(np.int64(node & one))
                node >>= one
                held = tree[node]
                lower += right * held.real
                number += right * held.imag
                tree[node] = complex(held.real + (1 - right) * value, held.imag + 1 - right)
            apart = (2 * number - j) * value + earlier - 2 * lower
            earlier += value
            pairs += 2 * x[j] * (2 * apart - b[place])
            products += a[j] * b[place]
        result[index] = (pairs - 2 * products / count + a_total * b_total / count**2) / count**2
    return result
