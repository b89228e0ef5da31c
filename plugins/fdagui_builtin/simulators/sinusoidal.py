"""Lee's non-Gaussian classes: four waves, each with a uniformly distributed amplitude."""

import numpy as np

from fdagui.plugin import Array, Mask, option
from fdagui_builtin.simulators.common import TwoClasses
from fdagui_builtin.sources import LEE

AMPLITUDES = np.array([[0.9, 1.1, 0.8, 0.8], [1.0, 1.5, 0.7, 0.75]])


class Sinusoidal(TwoClasses):
    """Two classes of wavy curves that look alike, but differ in the strength of four waves.

    The waves are √2 times sin πt, sin 2πt, cos 3πt and cos 4πt.
    """

    id = "sinusoidal"
    title = "Sinusoidal classes"
    citation = LEE

    curves: int = option(1000, ge=2, help="How many curves to draw")
    points: int = option(25, ge=8, help="Points in each curve")
    spread: float = option(
        0.17, gt=0, le=1, help="Each amplitude is multiplied by a number within this of 1"
    )

    def draw_classes(self, second: Mask, rng: np.random.Generator) -> Array:
        angle = np.pi * self.x
        waves = np.array([np.sin(angle), np.sin(2 * angle), np.cos(3 * angle), np.cos(4 * angle)])
        factors = rng.uniform(1 - self.spread, 1 + self.spread, (len(second), len(waves)))
        values: Array = np.sqrt(2) * (AMPLITUDES[second.astype(int)] * factors) @ waves
        return values

    @property
    def bayes_error(self) -> float:
        """Each class is uniform on a box; where they overlap, the smaller box wins."""
        low, high = AMPLITUDES * (1 - self.spread), AMPLITUDES * (1 + self.spread)
        overlap = np.maximum(high.min(axis=0) - low.max(axis=0), 0).prod()
        return float(overlap / (high - low).prod(axis=1).max() / 2)
