"""Auto: try the plugins' candidates and blend them, afresh inside every outer fold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fdagui.analysis.blend import blend_weights
from fdagui.analysis.chain import width
from fdagui.analysis.recipe import Recipe
from fdagui.analysis.registry import registry
from fdagui.analysis.resources import Workers
from fdagui.analysis.study import Study
from fdagui.analysis.trial import Setup, Trial, run_trial
from fdagui.data import Array, Curves, InputError
from fdagui.plugin import Candidate, Shape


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
) -> Iterator[tuple[Candidate, Trial]]:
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


def blended_outputs(trials: Sequence[Trial], setup: Setup) -> list[Array]:
    """For each outer split, the test outputs of the blend that its own training curves chose."""
    outputs = []
    for position, split in enumerate(setup.splits):
        outcomes = [trial.folds[position] for trial in trials]
        weights = blend_weights(
            [outcome.held_out for outcome in outcomes], setup.target[split.train]
        )
        outputs.append(np.tensordot(weights, [outcome.outputs for outcome in outcomes], axes=1))
    return outputs
