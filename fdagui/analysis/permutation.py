"""What the whole recipe, tuning and all, scores when the target is shuffled."""

from dataclasses import replace

import numpy as np

from fdagui.analysis.auto import blended_outputs, candidates_for, try_candidates
from fdagui.analysis.chain import width
from fdagui.analysis.recipe import AUTO, Recipe
from fdagui.analysis.resources import Workers, thread_count
from fdagui.analysis.study import Study
from fdagui.analysis.trial import Setup, failures_named, run_trial
from fdagui.data import Array, Indices, Target
from fdagui.plugin.task import Monitor


def shuffled_losses(study: Study, recipe: Recipe | None, workers: Workers) -> Array:
    """The mean held-out loss under each permutation, for a recipe or for Auto."""
    arguments = [(study, recipe, number) for number in range(study.plan.permutations)]
    threads = thread_count(4 * 8 * len(study.curves) * width(study.curves))
    with failures_named(recipe or AUTO):
        return np.array(workers.map(_shuffled_loss, arguments, threads, 1))


def _shuffled_loss(
    study: Study, recipe: Recipe | None, number: int, monitor: Monitor, units: float
) -> float:
    rng = np.random.default_rng([study.plan.seed, 2, number])
    values = study.target.values.copy()
    for side in (study.training, np.setdiff1d(np.arange(len(values)), study.training)):
        if len(side):
            values[side] = shuffled(study.target[side], study.groups[side], rng).values
    target = replace(study.target, values=values)
    stage = f"Permutation {number + 1} of {study.plan.permutations}: "
    setup = Setup(
        study.curves, target, study.groups, study.plan.seed, study.splits(target), None, stage=stage
    )
    alone = Workers(monitor, threaded=False)
    if recipe:
        outputs = [fold.outputs for fold in run_trial(recipe, setup, alone, units).folds]
    else:
        tried = list(try_candidates(candidates_for(study)[0], setup, alone, units, []))
        outputs = blended_outputs(tried, setup)
    return float(setup.held_out(outputs, study.rows).losses.mean())


def shuffled(target: Target, groups: Indices, rng: np.random.Generator) -> Target:
    """Break the link to the curves, and keep what replicates have in common."""
    _, first, groups, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    values = target.values
    mixed = np.bincount(groups, values != values[first][groups]) > 0
    result = values.copy()
    # Groups with one value trade it among themselves.
    uniform = values[first]
    uniform[~mixed] = rng.permutation(uniform[~mixed])
    result[~mixed[groups]] = uniform[groups][~mixed[groups]]
    # The others trade with groups of their own size, in a new order.
    for size in np.unique(sizes[mixed]):
        rows = np.flatnonzero((mixed & (sizes == size))[groups])
        blocks = rows[np.argsort(groups[rows], kind="stable")].reshape(-1, size)
        result[blocks] = values[rng.permuted(rng.permutation(blocks), axis=1)]
    return replace(target, values=result)
