"""The wavelet basis: all Daubechies wavelets down to one scale.

They span the same functions as the shifts of the scaling function φ at that scale, so the shifts
are what is fitted. Keeping those that overhang the ends means that curves need not be periodic.
"""

from functools import cache, cached_property

import numpy as np

from fdagui.plugin import Array, option
from fdagui_builtin.representations.basis import Basis
from fdagui_builtin.representations.scattered import Matrix
from fdagui_builtin.representations.smoothing import TENSION, Functions, span_of

LEVELS = 10


class Wavelet(Basis):
    """Replaces each curve by a sum of short waves, dropping the finest scales.

    Suits curves whose features are brief and local. The scale and the amount of smoothing are
    chosen by generalised cross-validation (GCV).
    """

    id = "wavelet"
    title = "Wavelet smoothing"
    citation = "Daubechies, I. (1992). Ten Lectures on Wavelets. SIAM."

    moments: int = option(6, ge=1, le=10, help="Vanishing moments: 1 is Haar's; more are smoother")

    def usual_size(self, size: int) -> int:
        # Small bases have fewer moments, and so rough derivatives.
        return max(size, 4 * (self.moments - 1)) if self.derivative else size

    def functions(self, x: Array, size: int) -> Functions:
        # Otherwise nearly all of a small basis would overhang the ends.
        moments = min(self.moments, size // 4 + 1)
        return ScalingFunctions(*span_of(x), size, moments, penalised=self.penalised)


class ScalingFunctions(Functions):
    moments: int

    @property
    def cells(self) -> int:
        return self.size - 2 * (self.moments - 1)

    def edges(self) -> Array:
        return np.linspace(0, 1, 4 * self.cells + 1)

    def at(self, u: Array, derivative: int) -> Matrix:
        from scipy.sparse import csr_array

        support = 2 * self.moments - 1
        cell = np.minimum((u * self.cells).astype(np.intp), self.cells - 1)
        shifts = np.arange(support)
        position = (u * self.cells - cell)[:, None] + shifts[::-1]
        values = np.interp(position, *_scaling_function(self.moments, derivative))
        values *= float(self.cells) ** derivative
        columns, starts = cell[:, None] + shifts, support * np.arange(len(u) + 1)
        return csr_array((values.ravel(), columns.ravel(), starts), shape=(len(u), self.size))

    @cached_property
    def roughness(self) -> Array:
        """From the coefficients' differences, since φ may lack that derivative."""
        differences = np.diff(np.eye(self.size), self.penalised, axis=0)
        scale = float(self.cells) ** (2 * self.penalised - 1)
        roughness: Array = differences.T @ differences * scale
        return roughness

    @cached_property
    def stiffness(self) -> Array:
        differences = np.diff(np.eye(self.size), axis=0)
        tension = TENSION ** (self.penalised - 1) * self.cells
        stiffness: Array = self.roughness + tension * differences.T @ differences
        return stiffness


@cache
def _scaling_function(moments: int, derivative: int) -> tuple[Array, Array]:
    """A fine table of φ or a derivative."""
    if moments == 1:
        return np.array([0.0, 1.0]), np.full(2, 0.0 if derivative else 1.0)
    import pywt

    values = pywt.Wavelet(f"db{moments}").wavefun(level=LEVELS)[0]
    # Room at the start keeps the differences inside the support.
    values = np.pad(values, 2)
    for _ in range(derivative):
        values = np.gradient(values, 2.0**-LEVELS)
    return np.arange(len(values)) / 2**LEVELS, values
