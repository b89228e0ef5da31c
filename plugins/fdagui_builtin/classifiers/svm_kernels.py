"""The eight kernels of Lee's Table 1, for features whose total variance is 1."""

import math
from typing import Literal, TypeAlias

import numpy as np

from fdagui.plugin import Array, Record, Task, compiled
from fdagui_builtin.numerics.blocks import row_blocks
from fdagui_builtin.numerics.kernels import BLOCK, squared_distances

KernelName: TypeAlias = Literal[
    "linear",
    "polynomial",
    "gaussian",
    "tanh",
    "bspline",
    "multiquadric",
    "inverse_multiquadric",
    "fourier",
]


class SvmKernel(Record):
    name: KernelName
    gamma: float
    degree: int
    offset: float

    def __call__(self, rows: Array, columns: Array, task: Task) -> Array:
        """(len(rows), len(columns)), built in blocks so that it can be cancelled."""
        cost = rows.shape[1] // 50 + 1 if self.name in ("bspline", "fourier") else 1
        blocks = list(row_blocks(len(rows), len(columns) * cost, BLOCK))
        if len(blocks) == 1:
            return self._block(rows, columns)
        matrix = np.empty((len(rows), len(columns)))
        for block in blocks:
            task.check()
            matrix[block] = self._block(rows[block], columns)
        return matrix

    def _block(self, rows: Array, columns: Array) -> Array:
        gamma, degree = self.gamma, self.degree
        kernel: Array
        match self.name:
            case "linear":
                kernel = rows @ columns.T
            case "polynomial":
                kernel = (gamma * (rows @ columns.T) + self.offset) ** degree
            case "tanh":
                kernel = np.tanh(gamma * (rows @ columns.T) - self.offset)
            case "gaussian":
                kernel = np.exp(-gamma * squared_distances(rows, columns))
            case "multiquadric":
                # Only its negative is conditionally positive definite.
                kernel = -np.sqrt(gamma * squared_distances(rows, columns) + 1)
            case "inverse_multiquadric":
                kernel = 1 / np.sqrt(gamma * squared_distances(rows, columns) + 1)
            # These two are products over the features, stretched to fall off from their peak of 1
            # as the Gaussian does.
            case "bspline":
                stretch = math.sqrt(gamma / 1.5)
                kernel = _bspline(stretch * rows, np.ascontiguousarray(stretch * columns.T))
            case "fourier":
                stretch = math.sqrt(6 * gamma / (degree * (degree + 1)))
                across = np.ascontiguousarray(stretch * columns.T)
                kernel = _dirichlet(stretch * rows, np.cos(across), np.sin(across), degree)
        return kernel


@compiled
def _bspline(rows: Array, across: Array) -> Array:
    """Π B₃(u) / B₃(0), for the cubic B-spline B₃ and each feature's difference u."""
    kernel = np.ones((len(rows), across.shape[1]))
    for i in range(len(rows)):
        for feature in range(len(across)):
            value = rows[i, feature]
            for j in range(across.shape[1]):
                u = abs(value - across[feature, j])
                kernel[i, j] *= max(2 - u, 0.0) ** 3 / 4 - max(1 - u, 0.0) ** 3
    return kernel


@compiled
def _dirichlet(rows: Array, cosines: Array, sines: Array, degree: int) -> Array:
    """Π sin((d + ½)u) / ((2d + 1) sin(u / 2)), by a recurrence in d that never divides 0 by 0."""
    size = cosines.shape[1]
    kernel = np.ones((len(rows), size))
    twice_cosine, current, previous = np.empty(size), np.empty(size), np.empty(size)
    for i in range(len(rows)):
        for feature in range(len(cosines)):
            cosine, sine = np.cos(rows[i, feature]), np.sin(rows[i, feature])
            for j in range(size):
                twice_cosine[j] = 2 * (cosine * cosines[feature, j] + sine * sines[feature, j])
                previous[j], current[j] = 1.0, twice_cosine[j] + 1
            for _ in range(degree - 1):
                for j in range(size):
                    previous[j], current[j] = current[j], twice_cosine[j] * current[j] - previous[j]
            for j in range(size):
                kernel[i, j] *= current[j] * (1 / (2 * degree + 1))
    return kernel
