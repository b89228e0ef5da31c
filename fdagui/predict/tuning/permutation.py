"""What the whole recipe, tuning and all, scores when the target is shuffled."""

from dataclasses import replace

import numpy as np

from fdagui.data import Array, Indices, Target
from fdagui.plugin.task import Monitor
from fdagui.predict.tuning.auto import blended_held_out, candidates_for, try_candidates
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
    # Covariates stay with their target, so that only the curves lose their link to it.
    terms, values = labelled.terms, labelled.target.values
    known = values[:, None] if terms is None else np.column_stack([values, terms.values])
    _, firsts, kinds = np.unique(known, axis=0, return_index=True, return_inverse=True)
    for side in (labelled.training, np.setdiff1d(np.arange(len(values)), labelled.training)):
        if len(side):
            kinds[side] = shuffled(Target("", kinds[side]), labelled.groups[side], rng).values
    target = labelled.target[firsts[kinds]]
    fold_data = replace(
        FoldData.of(labelled, labelled.splits(target)),
        target=target,
        terms=terms and terms[firsts[kinds]],
        training=None,
        stage=f"Permutation {number + 1} of {labelled.plan.permutations}: ",
    )
    alone = Workers(monitor, threaded=False)
    if recipe:
        fits = fit_folds(recipe, fold_data, alone, units)
        return fold_data.held_out_of(fits, labelled.rows).loss
    tried = list(try_candidates(candidates_for(labelled)[0], fold_data, alone, units, []))
    return blended_held_out(tried, fold_data, labelled.rows).loss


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
