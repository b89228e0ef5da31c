"""The 95% interval of a predicted number, from held-out errors."""

import numpy as np

from fdagui.data import Array, Record
from fdagui.predict.validation.metrics import student

_EVIDENCE = 3.5
"""The gain in log-likelihood that a growing error must show over a constant one."""
_MOST_ERRORS = 2_000
_FLOORS = np.geomspace(1e-3, 1, 13)


class Growth(Record):
    """How errors grow with the level: as hypot(level − origin, floor) ** power."""

    origin: float
    floor: float
    power: float
    typical: float = 1.0

    def at(self, levels: Array) -> Array:
        """Relative to the error at the median level."""
        return np.asarray(np.hypot(levels - self.origin, self.floor) ** self.power / self.typical)


def fit_margin(predicted: Array, errors: Array, samples: int) -> tuple[float, Growth | None]:
    """Half the interval's width at the median level, and how it differs at others."""
    growth = _growth(predicted, np.abs(errors), samples)
    sizes = np.abs(errors) / (growth.at(predicted) if growth else 1)
    level = 0.95 * (samples + 1) / samples
    if level <= 1:
        return float(np.quantile(sizes, level)), growth
    # Too few samples to see that quantile: assume that the errors are normal.
    normal = student(max(samples - 1, 1)) * float(np.sqrt((sizes**2).mean()))
    return max(float(sizes.max()), normal), growth


def _growth(levels: Array, sizes: Array, samples: int) -> Growth | None:
    """The likeliest under Laplace errors, which a few wild ones sway little."""
    thinned = slice(None, None, -(-len(levels) // _MOST_ERRORS))
    levels, sizes = levels[thinned], sizes[thinned]
    low, high = np.quantile(levels, [0.01, 0.99]).tolist()
    if high <= low or not sizes.any():
        return None

    def misfit(growth: Growth) -> float:
        scales = growth.at(levels)
        return float(np.log((sizes / scales).mean()) + np.log(scales).mean())

    candidates = (
        Growth(origin, float(floor * (high - low)), power)
        for origin in (0.0, low, high)
        for power in (1.0, 0.5)
        for floor in _FLOORS
    )
    best = min(candidates, key=misfit)
    if samples * (np.log(sizes.mean()) - misfit(best)) < _EVIDENCE:
        return None
    return Growth(best.origin, best.floor, best.power, float(np.median(best.at(levels))))


def calibrated_range(truth: Array, predicted: Array) -> tuple[float, float]:
    """The training range. Where many curves lie at its ends, their scatter belongs to it."""
    low, high = np.quantile(predicted, [0.015, 0.985])
    return float(min(truth.min(), low)), float(max(truth.max(), high))
