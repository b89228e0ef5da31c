"""What the whole recipe, tuning and all, scores when the target is shuffled."""

from dataclasses import replace

import numpy as np

from fdagui.data import Array, Indices, Target
from fdagui.plugin.task import Monitor
from fdagui.predict.tuning.auto import blended_outputs, candidates_for, try_candidates
from fdagui.predict.tuning.folds import FoldData, failures_named, fit_folds
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.recipes.chain import width
from fdagui.recipes.text import AUTO, Recipe
from fdagui.resources import Workers, thread_count


def shuffled_losses(labelled: LabelledCurves, recipe: Recipe | None, workers: Workers) -> Array:
    """The mean held-out loss under each permutation, for a recipe or for Auto."""
    arguments = [(labelled, recipe, number) for number in range(labelled.plan.permutations)]
    threads = thread_count(4 * 8 * len(labelled.curves) * width(labelled.curves))
    with failures_named(recipe or AUTO):
        return np.array(workers.map(_shuffled_loss, arguments, threads, 1))


def _shuffled_loss(
    labelled: LabelledCurves, recipe: Recipe | None, number: int, monitor: Monitor, units: float
) -> float:
    rng = np.random.default_rng([labelled.plan.seed, 2, number])
    values = labelled.target.values.copy()
    for side in (labelled.training, np.setdiff1d(np.arange(len(values)), labelled.training)):
        if len(side):
            values[side] = shuffled(labelled.target[side], labelled.groups[side], rng).values
    target = replace(labelled.target, values=values)
    stage = f"Permutation {number + 1} of {labelled.plan.permutations}: "
    fold_data = FoldData(
        labelled.curves,
        target,
        labelled.groups,
        labelled.plan.seed,
        labelled.splits(target),
        None,
        stage=stage,
        balanced=labelled.balanced,
    )
    alone = Workers(monitor, threaded=False)
    if recipe:
        outputs = [fold.outputs for fold in fit_folds(recipe, fold_data, alone, units).folds]
    else:
        tried = list(try_candidates(candidates_for(labelled)[0], fold_data, alone, units, []))
        outputs = blended_outputs(tried, fold_data)
    return fold_data.held_out(outputs, labelled.rows).loss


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
