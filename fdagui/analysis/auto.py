"""Auto: try the plugins' candidates and blend them, afresh inside every outer fold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fdagui.analysis.blend import about_as_good, blend_weights
from fdagui.analysis.chain import width
from fdagui.analysis.recipe import Recipe
from fdagui.analysis.registry import registry
from fdagui.analysis.resources import Workers
from fdagui.analysis.study import Study
from fdagui.analysis.trial import Setup, Trial, run_trial
from fdagui.data import Array, Curves, InputError, Target
from fdagui.plugin import Candidate, Shape

Tried = tuple[Candidate, Trial]


def candidates_for(study: Study) -> tuple[list[Candidate], list[str]]:
    """Cheapest first, and notes on plugins that failed."""
    curves, known = study.curves, study.target[study.training]
    points = len(curves.x) if isinstance(curves, Curves) else width(curves) // curves.channels
    classes = int(np.count_nonzero(known.counts)) if known.classes else 0
    shape = Shape(
        known.goal, len(known), points, curves.channels, classes, not isinstance(curves, Curves)
    )
    candidates, notes = registry().candidates(shape)
    distinct = {candidate.recipe: candidate for candidate in candidates}
    return sorted(distinct.values(), key=lambda candidate: candidate.cost), notes


def try_candidates(
    candidates: Sequence[Candidate], setup: Setup, workers: Workers, units: float, notes: list[str]
) -> Iterator[Tried]:
    """Each trial as it finishes. A candidate that fails becomes one of `notes`."""
    total, worked = sum(candidate.cost for candidate in candidates), False
    for number, candidate in enumerate(candidates, 1):
        staged = replace(
            setup, blending=True, stage=f"{setup.stage}Recipe {number} of {len(candidates)}: "
        )
        try:
            recipe = Recipe.parse(candidate.recipe)
            recipe.check()
            trial = run_trial(recipe, staged, workers, units * candidate.cost / total)
        except InputError as error:
            notes.append(f"Auto skipped '{candidate.recipe}': {error}")
            continue
        worked = True
        yield candidate, trial
    if not worked:
        raise InputError(notes[-1] if notes else "No plugin offers recipes for Auto to try.")


def blended_outputs(tried: Sequence[Tried], setup: Setup) -> list[Array]:
    """For each outer split, the test outputs of the blend that its own training curves chose."""
    outputs = []
    for position, split in enumerate(setup.splits):
        outcomes = [trial.folds[position] for _, trial in tried]
        weights = _weights(tried, [each.held_out for each in outcomes], setup.target[split.train])
        outputs.append(np.tensordot(weights, [each.outputs for each in outcomes], axes=1))
    return outputs


def final_weights(tried: Sequence[Tried], study: Study) -> Array:
    held_out = [trial.tuned.held_out for _, trial in tried]
    return _weights(tried, held_out, study.target[study.training])


def simplest(tried: Sequence[Tried], study: Study) -> int | None:
    """The position of the candidate that is easiest to explain, of those that do about as well."""
    good = about_as_good([trial.tuned.held_out for _, trial in tried], study.target[study.training])
    return min(good, key=lambda position: tried[position][0].complexity, default=None)


def _weights(tried: Sequence[Tried], held_out: Sequence[Array | None], target: Target) -> Array:
    return blend_weights(held_out, target, [candidate.fallback for candidate, _ in tried])
