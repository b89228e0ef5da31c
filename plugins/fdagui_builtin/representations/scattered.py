"""Irregular curves one channel at a time, and a grid to put them on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from fdagui.plugin import AnyCurves, Array, Curves, Indices, InputError, IrregularCurves
from fdagui_builtin.numerics.blocks import row_blocks

Matrix: TypeAlias = Any
"""A numpy array, or a scipy sparse array in compressed rows."""

FEWEST_GRID_POINTS = 50


@dataclass(frozen=True)
class Observed:
    """One channel's observations, end to end, with no NaN. A curve may have none."""

    x: Array
    y: Array
    offsets: Indices

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def less(self, fitted: Array) -> "Observed":
        return replace(self, y=self.y - fitted)

    def curves(self) -> Iterator[tuple[Array, Array]]:
        for start, stop in zip(self.offsets[:-1].tolist(), self.offsets[1:].tolist(), strict=True):
            yield self.x[start:stop], self.y[start:stop]

    def batches(self, size: int) -> Iterator["Observed"]:
        """Few enough curves at a time for their normal equations in `size` unknowns."""
        longest = int(np.diff(self.offsets).max(initial=0))
        for rows in row_blocks(len(self), size * max(size, longest), 1 << 20):
            offsets = self.offsets[rows.start : rows.stop + 1]
            part = slice(offsets[0], offsets[-1])
            yield Observed(self.x[part], self.y[part], offsets - offsets[0])

    def normal_equations(self, rows: Matrix) -> tuple[Array, Array]:
        """BᵀB and Bᵀy for each curve, from its rows of B as (observations, size)."""
        sizes, size = np.diff(self.offsets), rows.shape[1]
        if not isinstance(rows, np.ndarray):
            # With columns of its own for each curve, one sparse product serves them all.
            shifts = np.repeat(size * np.arange(len(self)), np.diff(rows.indptr[self.offsets]))
            parts = rows.data, rows.indices + shifts, rows.indptr
            apart = type(rows)(parts, shape=(len(self.x), size * len(self))).T
            grams = (apart @ rows).toarray(order="C").reshape(-1, size, size)
            return grams, (apart @ self.y).reshape(-1, size)
        present = np.arange(sizes.max()) < sizes[:, None]
        padded, y = np.zeros((*present.shape, size)), np.zeros(present.shape)
        padded[present], y[present] = rows, self.y
        return padded.swapaxes(1, 2) @ padded, (y[:, None] @ padded)[:, 0]


def observed_channels(curves: AnyCurves) -> list[Observed]:
    if isinstance(curves, Curves):
        curves = curves.as_irregular()
    channels = []
    for values in curves.values:
        seen = ~np.isnan(values)
        if seen.all():
            channels.append(Observed(curves.x, values, curves.offsets))
        else:
            offsets = np.concatenate([[0], np.cumsum(seen)])[curves.offsets]
            channels.append(Observed(curves.x[seen], values[seen], offsets))
    return channels


def typical_points(curves: IrregularCurves) -> int:
    return int(np.median(np.diff(curves.offsets)))


def common_grid(curves: IrregularCurves) -> Array:
    """The x values themselves where the curves share most of them; else as fine as any curve's."""
    x = np.unique(curves.x)
    if len(x) < 2:
        raise InputError("The curves need values at two or more different x values.")
    longest = int(np.diff(curves.offsets).max())
    if len(x) <= max(1.5 * longest, FEWEST_GRID_POINTS):
        return x
    if longest < FEWEST_GRID_POINTS:
        return np.linspace(x[0], x[-1], FEWEST_GRID_POINTS)
    return np.quantile(x, np.linspace(0, 1, min(longest, max(4 * typical_points(curves), 200))))
