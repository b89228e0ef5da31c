"""Kernel methods in linear time, by the span of a sample of the curves (Nyström's method)."""

from collections.abc import Callable

import numpy as np

from fdagui.plugin import Array, Task
from fdagui_builtin.numerics.blocks import row_blocks, spread_rows
from fdagui_builtin.numerics.kernels import BLOCK

Kernel = Callable[[Array, Array], Array]

LANDMARKS = 1500
"""The most curves that a large kernel model rests on."""


class LandmarkBasis:
    """Centred features whose inner products are the kernel's, within the landmarks' span.

    The kernel need only be positive definite once centred.
    """

    def __init__(self, kernel: Kernel, points: Array, count: int, task: Task) -> None:
        self.landmarks = points[spread_rows(len(points), count)]
        inner = kernel(self.landmarks, self.landmarks)
        inner -= inner.mean(axis=0)
        inner -= inner.mean(axis=1, keepdims=True)
        size = float(inner.trace()) or 1.0
        inner += size / len(inner) ** 2
        # Alike landmarks leave it singular.
        inner.flat[:: len(inner) + 1] += 1e-12 * size
        mapping = np.linalg.inv(np.linalg.cholesky(inner)).T
        self._mapping = mapping - mapping.mean(axis=0)
        self.features = np.empty((len(points), len(inner)))
        for block in row_blocks(*self.features.shape, BLOCK):
            task.check()
            self.features[block] = kernel(points[block], self.landmarks) @ self._mapping
        self._means = self.features.mean(axis=0)
        self.features -= self._means

    def ridge(self, y: Array, penalty: float) -> tuple[Array, Array]:
        """The landmarks' coefficients and the intercept, for (curves, responses)."""
        system = self.features.T @ self.features
        system.flat[:: len(system) + 1] += penalty
        slopes = np.linalg.solve(system, self.features.T @ (y - y.mean(axis=0)))
        return self.model(slopes, y.mean(axis=0))

    def model(self, slopes: Array, mean: Array) -> tuple[Array, Array]:
        """The landmarks' coefficients and the intercept of a linear model of the features."""
        return self._mapping @ slopes, mean - self._means @ slopes
