"""Which curves are unlike the training data. The limits come from held-out curves."""

from typing import Any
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

_LEVEL = 0.995
"""For each of the two distances, so that together they mark well under 5% of ordinary curves."""
_GROSS, _APART = 4.0, 1.8
"""A training curve is bad, and sets no limit, if it is the first figure times as far as the bulk
reaches, or the second times as far as both that and the next curve. A long tail is neither."""
_MOST_BAD = 0.1
_ROUNDS = 4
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


_Known = dict[tuple[object, ...], tuple[Novelty, Array]]
_shared: WeakKeyDictionary[LabelledCurves, _Known] = WeakKeyDictionary()


def novelty_of(
    labelled: LabelledCurves, span: tuple[float, float], first: tuple[FittedStep, ...] = ()
) -> tuple[Novelty, Array]:
    """`fit_novelty` over this range of x, after the `first` steps. Recipes share it."""
    known, key = _shared.setdefault(labelled, {}), (*span, *map(str, first))
    if key not in known:
        curves: Any = transformed(first, within(labelled.training_curves, *span))
        groups, target = labelled.groups[labelled.training], labelled.target[labelled.training]
        novelty, distances = fit_novelty(curves, groups, labelled.plan.seed, target)
        known[key] = Novelty((*first, *novelty.steps), novelty.limits), distances
    return known[key]


def fit_novelty(
    curves: AnyCurves, groups: Indices, seed: int, target: Target | None = None
) -> tuple[Novelty, Array]:
    """The model, and each training curve's distances from a model that had not seen it."""
    sound = np.ones(len(curves), dtype=bool)
    for rounds_left in reversed(range(_ROUNDS)):
        steps, own, held_out = _distances(curves, np.flatnonzero(sound), groups, seed)
        bounds = np.array([_bound(column) for column in held_out[sound].T])
        # Bad curves can hide lesser ones, which show once the model is free of them.
        bad = _worst(held_out, bounds, sound)
        if target and target.classes:
            # A rare class is far from the rest as a whole, and is no fault.
            classes, sizes = target.values[bad], target.counts[target.values[bad]]
            bad = bad[(np.bincount(classes)[classes] <= sizes / 2) | (sizes == 1)]
        if not len(bad) or not rounds_left:
            break
        sound[bad] = False
    # With few curves of many points, T² is larger for the model's own curves than for new ones.
    seen = [np.quantile(each[sound], _LEVEL, axis=0) for each in (own, held_out)]
    return Novelty(steps, np.max([bounds, *seen], axis=0) * (1 + 1e-9)), held_out


def _distances(
    curves: AnyCurves, sound: Indices, groups: Indices, seed: int
) -> tuple[tuple[FittedStep, ...], Array, Array]:
    """A model of the sound curves, with every curve's distances from it and from its folds."""
    recipe = completed(Recipe.parse(registry().defaults().novelty), curves)
    rng = np.random.default_rng(seed)
    blank = Target("", np.zeros(len(curves)))
    chosen = np.sort(rng.permutation(sound)[:_MOST_CURVES])

    def fitted(settings: list[Step], rows: Indices) -> tuple[FittedStep, ...]:
        return fit_steps(settings, curves[rows], None, Task(seed))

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
    return steps, own, held_out


def _worst(distances: Array, bounds: Array, sound: Mask) -> Indices:
    """The curves that are newly found to be bad, while the bad ones stay a small share."""
    ratios = distances / np.where(bounds > 0, bounds, np.inf)
    excess = np.where(sound, np.maximum(np.sqrt(ratios[:, 0]), ratios[:, 1]), 0)
    room = round(_MOST_BAD * len(sound)) - int((~sound).sum())
    worst = np.argsort(-excess, kind="stable")[: room + 1]
    far, next_farthest = excess[worst[:-1]], np.maximum(excess[worst[1:]], 1)
    bulk = max(excess[worst[-1]], 1)
    apart = np.flatnonzero((far > _GROSS * bulk) | (far > _APART * next_farthest))
    return worst[: apart.max(initial=-1) + 1]


def _bound(distances: Array) -> float:
    """A limit from the bulk of the curves, which allows for having seen few of them."""
    count = len(distances)
    # Cube roots of sums of squares are nearly normal.
    roots = np.cbrt(distances)
    centre = np.median(roots)
    spread = 1.4826 * np.median(np.abs(roots - centre))
    return float(centre + student(max(count / 2, 2), _LEVEL) * spread * np.sqrt(1 + 2 / count)) ** 3
