"""What the representations of signals share: their input, and the scale of their features."""

import numpy as np

from fdagui.plugin import Array, Curves, Record, interpolate

MOST_SAMPLED = 100
"""Training curves that show how much each feature varies."""
_FARTHEST = 5


def as_signals(curves: Curves, centre: Array, scale: float) -> Array:
    """Evenly spaced and near 1 in size, so that single precision is enough."""
    values, steps = curves.values, np.diff(curves.x)
    if len(steps) and not curves.breaks and np.ptp(steps) > 0.1 * steps.mean():
        values = interpolate(curves.x, values, np.linspace(*curves.span, len(curves.x)))
    return ((values - centre) / scale).astype(np.float32, order="C")


class FeatureScale(Record):
    """Standard scores, cut off so that a feature that hardly varied cannot outweigh the rest."""

    means: Array
    factors: Array

    @classmethod
    def of(cls, features: Array) -> "FeatureScale":
        means, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
        varies = spread > 1e-5
        return cls(means, varies / np.where(varies, spread, 1.0))

    def apply(self, features: Array) -> None:
        """In place."""
        features -= self.means
        features *= self.factors
        np.clip(features, -_FARTHEST, _FARTHEST, out=features)
