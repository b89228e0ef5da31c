"""Which curves are unlike the training data. The limits come from held-out curves."""

import numpy as np

from fdagui.analysis.chain import FittedStep, as_input, transformed
from fdagui.analysis.metrics import student
from fdagui.analysis.recipe import Recipe
from fdagui.analysis.registry import registry
from fdagui.analysis.space import completed
from fdagui.analysis.splits import kfold, renumbered
from fdagui.data import AnyCurves, Array, Indices, Mask, Record, Target
from fdagui.plugin import Data, Task

_LEVEL = 0.99
"""For each of the two distances, so that together they mark well under 5% of ordinary curves."""
_MOST_CURVES = 600


class Novelty(Record):
    steps: tuple[FittedStep, ...]
    limits: Array
    """On T² and on the residual distance."""

    def distances(self, curves: AnyCurves) -> Array:
        """(curves, 2)."""
        return np.asarray(transformed(self.steps, curves))

    def beyond(self, distances: Array) -> Mask:
        return np.asarray(~(distances <= self.limits).all(axis=1))


def fit_novelty(curves: AnyCurves, groups: Indices, seed: int) -> tuple[Novelty, Array]:
    """The model, and each training curve's distances from a model that had not seen it."""
    recipe = completed(Recipe.parse(registry().defaults().novelty), curves)
    rng = np.random.default_rng(seed)
    blank = Target("", np.zeros(len(curves)))
    chosen = np.sort(rng.permutation(len(curves))[:_MOST_CURVES])

    def fitted(rows: Indices) -> tuple[FittedStep, ...]:
        steps: list[FittedStep] = []
        data: Data = curves[rows]
        for step in recipe.steps:
            setting = step.settings()[0]
            steps.append(
                FittedStep(setting, setting.fit(as_input(setting, data), blank[rows], Task(seed)))
            )
            data = steps[-1].transform(data)
        return tuple(steps)

    steps = fitted(chosen)
    batches = (curves[first : first + 2_000] for first in range(0, len(curves), 2_000))
    distances = np.concatenate([np.asarray(transformed(steps, batch)) for batch in batches])
    for train, test in kfold(blank[chosen], renumbered(groups[chosen]), 5, rng):
        if len(train) > 1:
            distances[chosen[test]] = transformed(fitted(chosen[train]), curves[chosen[test]])
    return Novelty(steps, np.array([_limit(column) for column in distances.T])), distances


def _limit(distances: Array) -> float:
    """The larger of an observed quantile and a bound that allows for having seen few curves."""
    count = len(distances)
    # Cube roots of sums of squares are nearly normal.
    roots = np.cbrt(distances)
    centre = np.median(roots)
    spread = 1.4826 * np.median(np.abs(roots - centre))
    bound = (centre + student(max(count / 2, 2), _LEVEL) * spread * np.sqrt(1 + 2 / count)) ** 3
    return float(max(bound, np.quantile(distances, _LEVEL)) * (1 + 1e-9))
