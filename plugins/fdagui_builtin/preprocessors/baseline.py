"""Baselines: a smooth line under the peaks, subtracted from each curve.

Asymmetric least squares minimises Σ w (y − z)² + stiffness⁴ ∫ z″², with x rescaled to [0, 1] and w
the trapezoid weight times `asymmetry` above the baseline z, or 1 − `asymmetry` below it. z is a
cubic spline, which stays well conditioned on any grid, or a polynomial with no penalty.
"""

from typing import Literal

import numpy as np

from fdagui.plugin import Array, Curves, Indices, Preprocessor, compiled, option, trapezoid_weights
from fdagui_builtin.preprocessors.segments import by_segment

MOST_ROUNDS = 50


class Baseline(Preprocessor):
    """Subtracts a slowly changing background, such as fluorescence or drift, from under the peaks.

    `als` (asymmetric least squares) follows any smooth background. `polynomial` is stiffer.
    `rubberband` stretches a band under the curve, and suits backgrounds that sag in the middle.
    """

    id = "baseline"
    title = "Baseline correction"
    short_title = "baseline removal"
    phrases = (
        (("method", "als"), "asymmetric least squares baseline"),
        (("method", "polynomial"), "polynomial baseline"),
        (("method", "rubberband"), "rubber-band baseline"),
    )
    citation = "Eilers, P. H. C. (2004). Parametric time warping. Analytical Chemistry 76, 404–411."

    method: Literal["als", "polynomial", "rubberband"] = option(
        "als", help="The shape that the background may take"
    )
    stiffness: float = option(
        0.03,
        ge=0.001,
        le=1,
        only_if={"method": ("als",)},
        help="The shortest bend that the baseline follows, as a share of the range of x",
    )
    degree: int = option(
        3, ge=0, le=12, only_if={"method": ("polynomial",)}, help="Degree of the polynomial"
    )
    asymmetry: float = option(
        0.005,
        ge=1e-6,
        le=0.5,
        only_if={"method": ("als", "polynomial")},
        help="Weight of points on the peaks' side; 0.5 fits through the middle",
    )
    peaks: Literal["up", "down"] = option("up", help="Peaks point down in transmittance spectra")

    def apply(self, curves: Curves, /) -> Curves:
        sign = 1.0 if self.peaks == "up" else -1.0
        width = curves.x[-1] - curves.x[0]

        def corrected(x: Array, rows: Array) -> Array:
            if len(x) < 3:
                return np.zeros(rows.shape)
            # Without its level, a flat curve gives exactly zero.
            rows = sign * (rows - rows[:, :1])
            return sign * (rows - self._under((x - x[0]) / width, rows))

        return by_segment(curves, corrected)

    def _under(self, u: Array, rows: Array) -> Array:
        if self.method == "rubberband":
            return _lower_hulls(u, rows)
        if self.method == "als":
            design, first, penalty = _splines(u, self.stiffness)
        else:
            terms = min(self.degree + 1, len(u))
            design = np.linalg.qr(np.polynomial.legendre.legvander(2 * u / u[-1] - 1, terms - 1))[0]
            first, penalty = np.zeros(len(u), np.intp), np.zeros((terms, terms))
        design = np.ascontiguousarray(design)
        return _asymmetric_fits(rows, trapezoid_weights(u), self.asymmetry, design, first, penalty)


def _splines(u: Array, stiffness: float) -> tuple[Array, Indices, Array]:
    """At each u, the four cubic B-splines that are not zero and the first one's number.

    Also the penalty on second differences of the coefficients, as bands from the diagonal outwards.
    """
    cells = int(np.clip(2 * u[-1] / stiffness, 1, len(u)))
    position = u / u[-1] * cells
    first = np.minimum(position.astype(np.intp), cells - 1)
    pieces = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
    design = np.vander(position - first, 4, increasing=True) @ pieces
    penalty = np.zeros((cells + 3, 4))
    for band, products in enumerate(([1, 4, 1], [-2, -2, 0], [1, 0, 0])):
        penalty[:, band] = np.convolve(np.ones(cells + 1), products)
    return design, first, penalty * stiffness**4 * (cells / u[-1]) ** 3


@compiled
def _asymmetric_fits(
    rows: Array, weights: Array, asymmetry: float, design: Array, first: Indices, penalty: Array
) -> Array:
    """Refit until no point changes sides. Only those that do alter the normal equations."""
    points, bands = design.shape
    fits = np.full(rows.shape, np.inf)
    for y, z in zip(rows, fits):  # noqa: B905  numba has no strict zip
        gram, moments, used = penalty.copy(), np.zeros(len(penalty)), np.zeros(points)
        for _ in range(MOST_ROUNDS):
            moved = False
            for i in range(points):
                side = asymmetry if y[i] > z[i] else 1 - asymmetry
                if side != used[i]:
                    change, used[i], moved = (side - used[i]) * weights[i], side, True
                    for a in range(bands):
                        moments[first[i] + a] += change * design[i, a] * y[i]
                        for b in range(a, bands):
                            gram[first[i] + a, b - a] += change * design[i, a] * design[i, b]
            if not moved:
                break
            coefficients = _solve_banded(gram.copy(), moments.copy())
            for i in range(points):
                value = 0.0
                for a in range(bands):
                    value += design[i, a] * coefficients[np.uintp(first[i] + a)]
                z[i] = value
    return fits


@compiled
def _solve_banded(gram: Array, moments: Array) -> Array:
    """Symmetric elimination in place; gram[i, k] is the entry k places right of the diagonal."""
    size, bands = gram.shape
    for i in range(size):
        for k in range(1, min(bands, size - i)):
            ratio = gram[i, k] / gram[i, 0]
            moments[i + k] -= ratio * moments[i]
            for j in range(k, bands):
                gram[i + k, j - k] -= ratio * gram[i, j]
    for i in range(size - 1, -1, -1):
        for k in range(1, min(bands, size - i)):
            moments[i] -= gram[i, k] * moments[i + k]
        moments[i] /= gram[i, 0]
    return moments


@compiled
def _lower_hulls(x: Array, rows: Array) -> Array:
    """The lower convex hull of each row, by Andrew's monotone chain."""
    hulls, corners = rows.copy(), np.empty(len(x), np.intp)
    for y in hulls:
        count = 0
        for i in range(len(x)):
            while count > 1:
                a, b = corners[count - 2], corners[count - 1]
                if (y[b] - y[a]) * (x[i] - x[a]) < (y[i] - y[a]) * (x[b] - x[a]):
                    break
                count -= 1
            corners[count] = i
            count += 1
        for k in range(count - 1):
            a, b = corners[k], corners[k + 1]
            slope = (y[b] - y[a]) / (x[b] - x[a])
            for i in range(a + 1, b):
                y[i] = y[a] + slope * (x[i] - x[a])
    return hulls
