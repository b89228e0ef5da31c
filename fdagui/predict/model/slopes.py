"""The slopes of a chain that is linear in the curve, carried back one step at a time.

A fit may give them itself, by `pull_back`. Any other is probed: where each output depends only on
nearby inputs, points that are far enough apart are raised together.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fdagui.data import Array, Curves, IrregularCurves
from fdagui.plugin import PredictorFit
from fdagui.recipes.chain import BATCH_VALUES, FittedStep, as_input, transformed

_MOST_PROBED_VALUES = 400_000_000
_FEW_POINTS = 256


def chain_slopes(steps: Sequence[FittedStep], curves: Curves) -> Array | None:
    """(scores, channels × points), or None if a step is too wide to probe. `curves` set scales."""
    stages: list[_Stage] = []
    data: Any = curves
    pending: tuple[FittedStep, ...] = ()
    for step in steps:
        pending += (step,)
        output = _applied(pending, data)
        if not isinstance(output, IrregularCurves):
            stages.append(_Stage(pending, data))
            data, pending = output, ()
    slopes: Array | None = np.eye(_flat(data).shape[1])
    for stage in reversed(stages):
        slopes = None if slopes is None else stage.pull_back(slopes)
    return slopes


def _applied(steps: Sequence[FittedStep], data: Any) -> Any:
    last = steps[-1]
    if isinstance(last.fit, PredictorFit):
        return last.fit.predict(as_input(last.method, transformed(steps[:-1], data)))
    return transformed(steps, data)


def _flat(data: Curves | Array) -> Array:
    return data.flat if isinstance(data, Curves) else data.reshape(len(data), -1)


@dataclass(frozen=True)
class _Stage:
    """A step, with those that follow it while the curves are off the grid, and examples for it."""

    steps: tuple[FittedStep, ...]
    examples: Curves | Array

    def pull_back(self, slopes: Array) -> Array | None:
        data, (step, *others) = self.examples, self.steps
        if not others and (known := step.fit.pull_back(slopes)) is not None:
            if isinstance(data, Curves) and "curves" not in step.method.takes:
                return np.asarray(known * np.sqrt(data.flat_weights))
            return known
        flat = _flat(data)
        spread = flat.std(axis=0).reshape(data.channels if isinstance(data, Curves) else 1, -1)
        typical = spread.mean(axis=1).repeat(spread.shape[1])
        # Along a straight line any step is exact, and a long one drowns the rounding.
        steps, centre = 1024 * np.where(typical > 0, typical, 1.0), flat.mean(axis=0)
        base = self._outputs(centre[None])
        found = _probed(lambda raised: self._outputs(centre + raised * steps) - base, slopes, flat)
        return None if found is None else found / steps

    def _outputs(self, flat: Array) -> Array:
        data = self.examples
        if isinstance(data, Curves):
            shaped = data.with_values(flat.reshape(-1, *data.values.shape[1:]))
            return _flat(_applied(self.steps, shaped))
        return _flat(_applied(self.steps, flat))


def _probed(change: Callable[[Array], Array], slopes: Array, examples: Array) -> Array | None:
    """slopes @ J, where `change` gives rows of J @ u for rows u."""
    points = examples.shape[1]
    most = _MOST_PROBED_VALUES // max(points, slopes.shape[1])
    trial = np.random.default_rng(0).standard_normal((2, points))
    expected = change(trial) @ slopes.T
    spacing = 1
    while points > _FEW_POINTS and spacing < min(points // 8, most // 2):
        if _apart(change, points, spacing):
            found = _by_combs(change, slopes, points, spacing)
            if np.allclose(trial @ found.T, expected, 0, 1e-7 * np.abs(expected).max()):
                return found
        spacing *= 2
    return _by_combs(change, slopes, points, points) if points <= most else None


def _apart(change: Callable[[Array], Array], points: int, spacing: int) -> bool:
    """Whether no output seems to feel two neighbouring teeth of a comb."""
    teeth = np.arange(points) % (2 * spacing) == np.array([[0], [spacing]])
    felt = np.abs(change(teeth.astype(np.float64)))
    return bool(felt.min(axis=0).max() <= 1e-9 * felt.max())


def _by_combs(change: Callable[[Array], Array], slopes: Array, points: int, spacing: int) -> Array:
    """Each output feels one tooth of a comb. A second comb, with rising teeth, tells which."""
    found, places = np.zeros((len(slopes), points)), np.arange(points)
    size = max(1, BATCH_VALUES // 4 // max(points, slopes.shape[1]))
    for start in range(0, spacing, size):
        firsts = np.arange(start, min(start + size, spacing))[:, None]
        combs = (places % spacing == firsts).astype(np.float64)
        felt = change(combs)
        if spacing == points:
            found[:, firsts[:, 0]] = slopes @ felt.T
            continue
        tooth = np.rint(change(combs * (places // spacing)) / np.where(felt == 0, 1, felt))
        owners = np.clip(firsts + spacing * tooth, 0, points - 1).astype(np.intp).ravel()
        for row, slope in zip(found, slopes, strict=True):
            row += np.bincount(owners, (felt * slope).ravel(), points)
    return found
