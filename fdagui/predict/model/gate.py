"""Whether a curve belongs to one class, learned from that class alone."""

from collections.abc import Callable, Sequence

import numpy as np

from fdagui.data import AnyCurves, Array, Indices, InputError, Record
from fdagui.plugin import Task
from fdagui.plugin.registry import registry
from fdagui.predict.validation.metrics import student
from fdagui.recipes.applying import parse_steps, process
from fdagui.recipes.chain import FittedStep, transformed
from fdagui.recipes.text import Recipe, RecipeStep

FEWEST_SAMPLES = 2
FOLDS = 10
_MOST_CURVES = 1_000

Splitter = Callable[[Indices], Sequence[tuple[Indices, Indices]]]
"""From each curve's sample to the positions that each fold trains and tests on."""


class Gate(Record):
    """Several views each give a distance. A curve is judged by the one in which it is furthest."""

    views: tuple[tuple[FittedStep, ...], ...]
    centres: Array
    spreads: Array
    """Of each view's distances, among held-out curves of the class."""
    limit: float

    def distances(self, curves: AnyCurves) -> Array:
        """In standard deviations above the usual. A curve beyond `limit` does not belong."""
        raw = np.hstack([np.asarray(transformed(view, curves)) for view in self.views])
        return np.asarray(((raw - self.centres) / self.spreads).max(axis=1))


def fit_gate(
    curves: AnyCurves, samples: Indices, steps: str, confidence: float, split: Splitter, task: Task
) -> tuple[Gate, Array]:
    """The gate, and each curve's distance from a model that had not seen its sample."""
    order = task.rng().permutation(samples.max() + 1)
    # Whole samples, up to a number that pins the model down.
    before = np.cumsum(np.bincount(samples)[order]) - np.bincount(samples)[order]
    taken = (before < _MOST_CURVES) | (np.arange(len(order)) < FOLDS)
    used = np.flatnonzero(np.isin(samples, order[taken]))
    folds = split(np.unique(samples[used], return_inverse=True)[1])
    views, columns, refusal = [], [], InputError("No plugin supplies steps to judge curves by.")
    for recipe in _recipes(steps):
        try:
            view = process(recipe, curves[used], None, task).steps
            held_out = np.asarray(transformed(view, curves))[:, 0]
            for train, test in folds:
                without = process(recipe, curves[used[train]], None, task).steps
                held_out[used[test]] = np.asarray(transformed(without, curves[used[test]]))[:, 0]
        except InputError as error:
            refusal = error  # Such as a derivative of too few points: the other views still serve.
            continue
        views.append(view)
        columns.append(held_out)
    if not views:
        raise refusal
    raw = np.column_stack(columns)
    centres, spreads = np.median(raw, axis=0), np.maximum(raw.std(axis=0), 1e-6)
    distances = ((raw - centres) / spreads).max(axis=1)
    limit = _limit(distances, int(samples.max()) + 1, confidence)
    return Gate(tuple(views), centres, spreads, limit), distances


def _recipes(steps: str) -> list[tuple[RecipeStep, ...]]:
    """The user's steps before each default view that can follow them."""
    first, recipes = parse_steps(steps), []
    for text in registry().defaults().one_class:
        recipe = Recipe(first + parse_steps(text))
        try:
            recipe.check_order()
        except InputError:
            continue
        recipes.append(recipe.steps)
    return recipes


def _limit(distances: Array, samples: int, confidence: float) -> float:
    """What a new sample stays within: by the observed share, and by a normal prediction bound."""
    seen = np.quantile(distances, min(confidence * (samples + 1) / samples, 1))
    centre = np.median(distances)
    spread = 1.4826 * np.median(np.abs(distances - centre))
    bound = centre + student(samples - 1, confidence) * spread * np.sqrt(1 + 1 / samples)
    return float(max(seen, bound)) + 1e-9
