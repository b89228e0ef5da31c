"""Auto: try the plugins' candidates and blend them, afresh inside every outer fold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fdagui.data import Array, Curves, Indices, InputError
from fdagui.plugin import Candidate, Shape
from fdagui.plugin.registry import registry
from fdagui.predict.tuning.blend import InnerPredictions
from fdagui.predict.tuning.folds import FoldData, RecipeFits, fit_folds, mixed
from fdagui.predict.validation.balance import curve_weights
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut
from fdagui.recipes.chain import width
from fdagui.recipes.defaults import shared_range
from fdagui.recipes.text import Recipe
from fdagui.resources import Workers

Tried = tuple[Candidate, RecipeFits]


def candidates_for(labelled: LabelledCurves) -> tuple[list[Candidate], list[str]]:
    """In the order to try them, and notes on plugins that failed."""
    curves, known = labelled.training_curves, labelled.target[labelled.training]
    points = len(curves.x) if isinstance(curves, Curves) else width(curves) // curves.channels
    classes = int(np.count_nonzero(known.counts)) if known.classes else 0
    irregular, unequal = not isinstance(curves, Curves), shared_range(curves) is not None
    shape = Shape(known.goal, len(known), points, curves.channels, classes, irregular, unequal)
    candidates, notes = registry().candidates(shape)
    distinct = {candidate.recipe: candidate for candidate in candidates}
    return sorted(distinct.values(), key=_turn), notes


def _turn(candidate: Candidate) -> tuple[float, float]:
    """Cheapest first. Those that wait for scouts come last, and the likeliest of them first."""
    return (1 / candidate.prior if candidate.scouts else 0), candidate.cost


def try_candidates(
    candidates: Sequence[Candidate],
    fold_data: FoldData,
    workers: Workers,
    units: float,
    notes: list[str],
) -> Iterator[Tried]:
    """Each candidate as it finishes. One that fails becomes one of `notes`.

    A candidate is left out where, in every training set, its scouts show that it has no chance.
    """
    total = sum(candidate.cost for candidate in candidates)
    tried: list[Tried] = []
    for number, candidate in enumerate(candidates, 1):
        share = units * candidate.cost / total
        if not any(each.is_promising(candidate) for each in _training_sets(tried, fold_data)):
            workers.monitor.advance(share)
            continue
        staged = replace(
            fold_data,
            blending=True,
            stage=f"{fold_data.stage}Recipe {number} of {len(candidates)}: ",
        )
        try:
            recipe = Recipe.parse(candidate.recipe)
            recipe.check()
            fits = fit_folds(recipe, staged, workers, share)
        except InputError as error:
            notes.append(f"Auto skipped '{candidate.recipe}': {error}")
            continue
        tried.append((candidate, fits))
        yield candidate, fits
    if not tried:
        raise InputError(notes[-1] if notes else "No plugin offers recipes for Auto to try.")


def blended_held_out(tried: Sequence[Tried], fold_data: FoldData, rows: Indices) -> HeldOut:
    """Each outer split is predicted by the blend that its own training curves chose."""
    outputs, inner = [], []
    for position, each in enumerate(_training_sets(tried, replace(fold_data, training=None))):
        weights, folds = each.weights(), [fits.folds[position] for _, fits in tried]
        outputs.append(np.tensordot(weights, [fold.outputs for fold in folds], axes=1))
        inner.append(mixed(weights, [fold.held_out for fold in folds]))
    return fold_data.held_out(outputs, rows, inner)


def final_weights(tried: Sequence[Tried], labelled: LabelledCurves) -> Array:
    return _final(tried, labelled, labelled.training).weights()


def simplest(tried: Sequence[Tried], labelled: LabelledCurves) -> int | None:
    """The position of the candidate that is easiest to explain, of those that do about as well."""
    good = _final(tried, labelled, labelled.training).about_as_good()
    return min(good, key=lambda position: tried[position][0].complexity, default=None)


def _training_sets(tried: Sequence[Tried], fold_data: FoldData) -> Iterator[InnerPredictions]:
    """Each outer split's, and then the final model's."""
    for position, split in enumerate(fold_data.splits):
        held_out = [fits.folds[position].held_out for _, fits in tried]
        yield _inner(tried, held_out, fold_data, split.train)
    if fold_data.training is not None:
        yield _final(tried, fold_data, fold_data.training)


def _final(
    tried: Sequence[Tried], data: FoldData | LabelledCurves, rows: Indices
) -> InnerPredictions:
    return _inner(tried, [fits.tuned.held_out for _, fits in tried], data, rows)


def _inner(
    tried: Sequence[Tried],
    held_out: Sequence[Array | None],
    data: FoldData | LabelledCurves,
    rows: Indices,
) -> InnerPredictions:
    candidates, target = [candidate for candidate, _ in tried], data.target[rows]
    importance = curve_weights(target, data.balanced)
    return InnerPredictions(candidates, held_out, target, data.groups[rows], importance)
