"""The Sobolev space of order m on [0, 1], through factors of its two reproducing kernels.

    R₀(s, t) = Σ φᵢ(s) φᵢ(t), with φᵢ(t) = tⁱ / i! for i < m
    R₁(s, t) = ∫ g(s, u) g(t, u) du, with g(t, u) = (t − u)₊ᵐ⁻¹ / (m − 1)!

Between grid points the integrand is a polynomial, which m Gauss nodes integrate exactly. So on the
grid R₁ = LLᵀ, and L is applied by repeated running sums without ever being built.
"""

from math import factorial

import numpy as np

from fdagui.plugin import Array


class Sobolev:
    def __init__(self, x: Array, order: int) -> None:
        self.length = float(x[-1] - x[0]) or 1.0
        t = (x - x[0]) / self.length
        self.polynomials = _taylor(t, order)
        """(order, points): the φᵢ."""
        steps = np.diff(t)
        nodes, weights = np.polynomial.legendre.leggauss(order)
        self._steps = _taylor(steps, order)
        # (power, node, interval), for the distance from each node to the end of its interval.
        self._nodes = _taylor(np.outer((1 - nodes) / 2, steps), order)
        self._nodes *= np.sqrt(np.outer(weights / 2, steps))

    def coordinates(self, masses: Array) -> Array:
        """Lᵀv, for rows v of (rows, points)."""
        moments: list[Array] = []
        for power in range(len(self._steps)):
            # Moments about each interval's end, of the masses from there on.
            gains = np.zeros_like(masses[:, 1:]) if power else masses[:, 1:]
            for lower, moment in enumerate(moments):
                gains[:, :-1] += moment[:, 1:] * self._steps[power - lower, 1:]
            moments.append(gains[:, ::-1].cumsum(axis=1)[:, ::-1])
        values: Array = moments[0][:, None, :] * self._nodes[-1]
        for moment, nodes in zip(moments[1:], self._nodes[-2::-1], strict=True):
            values += moment[:, None, :] * nodes
        return values.reshape(len(masses), -1)

    def functions(self, coordinates: Array) -> Array:
        """Lc, for rows c: functions on the grid for which ‖β‖₁ = ‖c‖."""
        coordinates = coordinates.reshape(len(coordinates), *self._nodes.shape[1:])
        integrals: list[Array] = []
        for power, nodes in enumerate(self._nodes):
            gains = (coordinates * nodes).sum(axis=1)
            for lower, integral in enumerate(integrals):
                gains[:, 1:] += integral[:, :-1] * self._steps[power - lower, 1:]
            integrals.append(gains.cumsum(axis=1))
        return np.pad(integrals[-1], ((0, 0), (1, 0)))


def _taylor(t: Array, order: int) -> Array:
    return np.array([t**power / factorial(power) for power in range(order)])
