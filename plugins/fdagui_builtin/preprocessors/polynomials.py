"""Polynomials in x, as backgrounds to take out of curves."""

import numpy as np

from fdagui.plugin import Array


def orthonormal_polynomials(x: Array, weights: Array, degree: int) -> Array:
    """(degree + 1, points), orthonormal under `weights`. Fewer where there are too few points."""
    scaled = 2 * (x - x[0]) / (np.ptp(x) or 1.0) - 1
    root = np.sqrt(weights)
    powers = np.polynomial.legendre.legvander(scaled, min(degree, len(x) - 1))
    polynomials: Array = np.linalg.qr(powers * root[:, None])[0].T / root
    return polynomials
