"""Distances between feature vectors, and the scale that frees them of units."""

import math

import numpy as np

from fdagui.plugin import Array, Record
from fdagui_builtin.numerics.linear import column_means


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


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Slices of rows that keep a (rows, columns) matrix to about 16 MB at a time."""
    size = max(1, 2_000_000 // max(columns, 1))
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]
