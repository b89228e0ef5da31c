"""Which curves are unlike the training data. The limits come from held-out curves."""

from weakref import WeakKeyDictionary

import numpy as np

from fdagui.data import AnyCurves, Array, Indices, Mask, Record, Target, within
from fdagui.plugin import Step, Task
from fdagui.plugin.registry import registry
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import student
from fdagui.predict.validation.splits import kfold, renumbered
from fdagui.recipes.chain import FittedStep, fit_steps, transformed
from fdagui.recipes.defaults import completed
from fdagui.recipes.text import Recipe

_LEVEL = 0.99
"""For each of the two distances, so that together they mark well under 5% of ordinary curves."""
_MOST_CURVES = 600
_FOLDS = 10


class Novelty(Record):
    steps: tuple[FittedStep, ...]
    limits: Array
    """On T² and on the residual distance."""

    def distances(self, curves: AnyCurves) -> Array:
        """(curves, 2)."""
        return np.asarray(transformed(self.steps, curves))

    def beyond(self, distances: Array) -> Mask:
        return np.asarray(~(distances <= self.limits).all(axis=1))


_Known = dict[tuple[float, float], tuple[Novelty, Array]]
_shared: WeakKeyDictionary[LabelledCurves, _Known] = WeakKeyDictionary()


def novelty_of(labelled: LabelledCurves, span: tuple[float, float]) -> tuple[Novelty, Array]:
    """`fit_novelty` over this range of x. Recipes that are run on the same curves share it."""
    known = _shared.setdefault(labelled, {})
    if span not in known:
        curves, groups = labelled.training_curves, labelled.groups[labelled.training]
        known[span] = fit_novelty(within(curves, *span), groups, labelled.plan.seed)
    return known[span]


def fit_novelty(curves: AnyCurves, groups: Indices, seed: int) -> tuple[Novelty, Array]:
    """The model, and each training curve's distances from a model that had not seen it."""
    recipe = completed(Recipe.parse(registry().defaults().novelty), curves)
    rng = np.random.default_rng(seed)
    blank = Target("", np.zeros(len(curves)))
    chosen = np.sort(rng.permutation(len(curves))[:_MOST_CURVES])

    def fitted(settings: list[Step], rows: Indices) -> tuple[FittedStep, ...]:
        return fit_steps(settings, curves[rows], blank[rows], Task(seed))

    steps = fitted([step.settings()[0] for step in recipe.steps], chosen)
    batches = (curves[first : first + 2_000] for first in range(0, len(curves), 2_000))
    own = np.concatenate([np.asarray(transformed(steps, batch)) for batch in batches])
    # The limits suit the final model only if the folds' models are of its size.
    settled = [step.method.model_copy(update=step.fit.settled()) for step in steps]
    held_out = own.copy()
    for train, test in kfold(blank[chosen], renumbered(groups[chosen]), _FOLDS, rng):
        if len(train) > 1:
            held_out[chosen[test]] = transformed(
                fitted(settled, chosen[train]), curves[chosen[test]]
            )
    # With few curves of many points, T² is larger for the model's own curves than for new ones.
    limits = np.maximum([_limit(column) for column in held_out.T], np.quantile(own, _LEVEL, axis=0))
    return Novelty(steps, limits), held_out


def _limit(distances: Array) -> float:
    """The larger of an observed quantile and a bound that allows for having seen few curves."""
    count = len(distances)
    # Cube roots of sums of squares are nearly normal.
    roots = np.cbrt(distances)
    centre = np.median(roots)
    spread = 1.4826 * np.median(np.abs(roots - centre))
    bound = (centre + student(max(count / 2, 2), _LEVEL) * spread * np.sqrt(1 + 2 / count)) ** 3
    return float(max(bound, np.quantile(distances, _LEVEL)) * (1 + 1e-9))
