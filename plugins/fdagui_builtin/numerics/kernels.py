"""Distances between feature vectors, and the scale that frees them of units."""

import math
from collections.abc import Iterator

import numpy as np

from fdagui.plugin import Array, Record, Task
from fdagui_builtin.numerics.blocks import row_blocks
from fdagui_builtin.numerics.linear import column_means

BLOCK = 1 << 21
"""Entries of a kernel matrix to build at a time: fewer would slow the matrix products."""


class CommonScale(Record):
    """Centres features and divides them all by one number, which keeps their geometry."""

    centre: Array
    scale: float

    def __call__(self, features: Array) -> Array:
        scaled = features - self.centre
        scaled /= self.scale
        return scaled


def common_scale(features: Array) -> CommonScale:
    """The scale that makes the total variance 1, and so the mean squared distance 2."""
    centre = column_means(features)
    centred = features - centre
    return CommonScale(centre, math.sqrt(np.vdot(centred, centred) / len(features)) or 1.0)


def squared_distances(rows: Array, columns: Array) -> Array:
    """(len(rows), len(columns)). Centre both alike first, or rounding swamps small distances."""
    distances = rows @ columns.T
    distances *= -2
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", columns, columns)
    return np.maximum(distances, 0, out=distances)


def distance_blocks(rows: Array, columns: Array, task: Task) -> Iterator[Array]:
    """`squared_distances` a few rows at a time, so that the whole matrix is never held."""
    for block in row_blocks(len(rows), len(columns), BLOCK):
        task.check()
        yield squared_distances(rows[block], columns)
