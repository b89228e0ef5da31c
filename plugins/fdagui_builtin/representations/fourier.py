"""The Fourier basis: 1, sin 2πkt, cos 2πkt."""

import numpy as np

from fdagui.plugin import Array, option
from fdagui_builtin.representations.basis import Basis
from fdagui_builtin.representations.smoothing import Functions, span_of

TREND_TERMS = 2


class Fourier(Basis):
    """Replaces each curve by a sum of sines and cosines.

    Suits curves that oscillate or go through a cycle. Waves alone would ripple wherever a curve
    does not end as it began, so a parabola is fitted with them unless `periodic` is set.
    """

    id = "fourier"
    title = "Fourier series"
    largest_default = 513

    periodic: bool = option(False, help="Each curve is one whole cycle, so fit the waves alone")

    def functions(self, x: Array, size: int) -> Functions:
        # A cycle closes one step after its last point.
        period = len(x) / max(len(x) - 1, 1)
        trend = min(self._trend, len(x) - 1)
        return Waves(
            *span_of(x), min(size + trend, len(x)), period, trend, penalised=self.penalised
        )

    def usual_size(self, size: int) -> int:
        # A sine without its cosine would favour one phase.
        return max(size - self._trend, 1) | 1

    def memory(self, curves: int, width: int) -> int:
        waves = min(self.size or self.largest_default, width)
        return super().memory(curves, width) + 32 * width * waves

    @property
    def _trend(self) -> int:
        return 0 if self.periodic else TREND_TERMS


class Waves(Functions):
    period: float
    trend: int
    """Powers of x that follow the waves."""

    def asked_size(self) -> int:
        return self.size - self.trend

    def at(self, u: Array, derivative: int) -> Array:
        index = np.arange(self.size - self.trend)
        speeds = 2 * np.pi * ((index + 1) // 2) / self.period
        phases = np.pi / 2 * (derivative - index % 2)
        waves = np.cos(u[:, None] * speeds + phases) * speeds**derivative
        powers = [np.polynomial.Legendre.basis(k + 1, (0, 1)) for k in range(self.trend)]
        return np.column_stack([waves, *(power.deriv(derivative)(u) for power in powers)])
