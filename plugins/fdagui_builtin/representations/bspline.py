"""B-splines: polynomial pieces that join smoothly at knots."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import Array, option
from fdagui_builtin.representations.basis import Basis
from fdagui_builtin.representations.scattered import Matrix
from fdagui_builtin.representations.smoothing import Functions, span_of


class Bspline(Basis):
    """Replaces each curve by a smooth one made of polynomial pieces.

    The usual choice for smoothing. Knots follow the spacing of x, and the amount of smoothing is
    chosen by generalised cross-validation (GCV), so clean curves are left almost as they are.
    """

    id = "bspline"
    title = "B-spline smoothing"

    degree: int | None = option(
        None, ge=2, le=5, help="Degree of the pieces; if left out, cubic in the derivative wanted"
    )

    def functions(self, x: Array, size: int) -> Functions:
        splines = Splines.on(x, size, self.degree or 3 + self.derivative)
        return replace(splines, penalised=max(2, min(self.penalised, splines.degree)))


class Splines(Functions):
    degree: int
    knots: Array
    """From 0 to 1, each once."""

    @classmethod
    def on(cls, x: Array, size: int, degree: int) -> "Splines":
        """With as many of the distinct x between any two knots."""
        low, high = span_of(x)
        degree = max(1, min(degree, size - 1))
        shares = np.linspace(0, 1, max(size - degree, 1) + 1)
        knots = np.quantile((x - low) / (high - low), shares)
        knots[-1] = 1.0
        return cls(low, high, len(knots) + degree - 1, degree, knots)

    def edges(self) -> Array:
        return self.knots

    def at(self, u: Array, derivative: int) -> Matrix:
        from scipy.interpolate import BSpline
        from scipy.sparse import csr_array, diags_array

        if derivative > self.degree or not len(u):
            return csr_array((len(u), self.size))
        degree = self.degree - derivative
        # Extrapolation is never needed, but allowing it skips a slow check of the bounds.
        values = BSpline.design_matrix(u, np.pad(self.knots, degree, "edge"), degree, True)
        # A spline's derivative is a spline of one degree less in the coefficients' differences.
        for k in range(degree + 1, self.degree + 1):
            knots = np.pad(self.knots, k - 1, "edge")
            rates = k / (knots[k:] - knots[:-k])
            shape = len(rates), len(rates) + 1
            values = values @ diags_array([-rates, rates], offsets=[0, 1], shape=shape)
        return values
