"""Auto: try the plugins' candidates and blend them, afresh inside every outer fold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fdagui.data import Array, Curves, InputError, Target
from fdagui.plugin import Candidate, Shape
from fdagui.plugin.registry import registry
from fdagui.predict.tuning.blend import about_as_good, blend_weights
from fdagui.predict.tuning.folds import FoldData, RecipeFits, fit_folds
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.recipes.chain import width
from fdagui.recipes.text import Recipe
from fdagui.resources import Workers

Tried = tuple[Candidate, RecipeFits]


def candidates_for(labelled: LabelledCurves) -> tuple[list[Candidate], list[str]]:
    """Cheapest first, and notes on plugins that failed."""
    curves, known = labelled.curves, labelled.target[labelled.training]
    points = len(curves.x) if isinstance(curves, Curves) else width(curves) // curves.channels
    classes = int(np.count_nonzero(known.counts)) if known.classes else 0
    shape = Shape(
        known.goal, len(known), points, curves.channels, classes, not isinstance(curves, Curves)
    )
    candidates, notes = registry().candidates(shape)
    distinct = {candidate.recipe: candidate for candidate in candidates}
    return sorted(distinct.values(), key=lambda candidate: candidate.cost), notes


def try_candidates(
    candidates: Sequence[Candidate],
    fold_data: FoldData,
    workers: Workers,
    units: float,
    notes: list[str],
) -> Iterator[Tried]:
    """Each candidate as it finishes. A candidate that fails becomes one of `notes`."""
    total, worked = sum(candidate.cost for candidate in candidates), False
    for number, candidate in enumerate(candidates, 1):
        staged = replace(
            fold_data,
            blending=True,
            stage=f"{fold_data.stage}Recipe {number} of {len(candidates)}: ",
        )
        try:
            recipe = Recipe.parse(candidate.recipe)
            recipe.check()
            fits = fit_folds(recipe, staged, workers, units * candidate.cost / total)
        except InputError as error:
            notes.append(f"Auto skipped '{candidate.recipe}': {error}")
            continue
        worked = True
        yield candidate, fits
    if not worked:
        raise InputError(notes[-1] if notes else "No plugin offers recipes for Auto to try.")


def blended_outputs(tried: Sequence[Tried], fold_data: FoldData) -> list[Array]:
    """For each outer split, the test outputs of the blend that its own training curves chose."""
    outputs = []
    for position, split in enumerate(fold_data.splits):
        fold_fits = [fits.folds[position] for _, fits in tried]
        weights = _weights(
            tried, [each.held_out for each in fold_fits], fold_data.target[split.train]
        )
        outputs.append(np.tensordot(weights, [each.outputs for each in fold_fits], axes=1))
    return outputs


def final_weights(tried: Sequence[Tried], labelled: LabelledCurves) -> Array:
    held_out = [fits.tuned.held_out for _, fits in tried]
    return _weights(tried, held_out, labelled.target[labelled.training])


def simplest(tried: Sequence[Tried], labelled: LabelledCurves) -> int | None:
    """The position of the candidate that is easiest to explain, of those that do about as well."""
    good = about_as_good(
        [fits.tuned.held_out for _, fits in tried], labelled.target[labelled.training]
    )
    return min(good, key=lambda position: tried[position][0].complexity, default=None)


def _weights(tried: Sequence[Tried], held_out: Sequence[Array | None], target: Target) -> Array:
    return blend_weights(held_out, target, [candidate.fallback for candidate, _ in tried])
