"""The entry points: validate recipes on shared splits, or just fit one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fdagui.data import Array, Dataset, Goal, InputError
from fdagui.plugin import Cancelled
from fdagui.plugin.task import Monitor
from fdagui.predict.explain.tuning import tuning_plots
from fdagui.predict.model.final_fit import FinalFit
from fdagui.predict.model.recipe_model import Model
from fdagui.predict.tuning import auto
from fdagui.predict.tuning.folds import FoldData, RecipeFits, fit_folds
from fdagui.predict.tuning.permutation import shuffled_losses
from fdagui.predict.validated import Result
from fdagui.predict.validation.labelled import LabelledCurves, prepare
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.text import AUTO, Recipe, is_auto
from fdagui.resources import Workers, workers

OnUpdate = Callable[[Result], None]


def evaluate(data: Dataset, target: str, recipe: str = AUTO, **options: Any) -> Result:
    """Validate one recipe, or Auto. The options are those of `compare`."""
    return compare(data, target, [recipe], **options)[0]


def compare(
    data: Dataset,
    target: str,
    recipes: Sequence[str],
    *,
    task: Goal | None = None,
    cv: str = "kfold:5",
    repeats: int = 1,
    seed: int = 0,
    test: str | None = None,
    group: str | None = None,
    permutations: int = 0,
    scheduler: str | None = None,
    monitor: Monitor | None = None,
    on_update: OnUpdate | None = None,
) -> list[Result]:
    """Validate several recipes on the same splits. See Plan for the options.

    `on_update` gets Auto's result so far after each candidate. Cancelling `monitor` raises
    Cancelled, except that Auto returns what it has once any candidate is done.
    """
    plan = Plan(target, task, cv, repeats, seed, test, group, permutations)
    parsed = [checked(text) for text in recipes]
    with workers(monitor, scheduler) as pool:
        pool.monitor.expect(len(parsed) * (1 + permutations))
        labelled = prepare(data, plan, shared_goals(parsed))
        fold_data = FoldData(
            labelled.curves,
            labelled.target,
            labelled.groups,
            seed,
            labelled.splits(),
            labelled.training,
        )
        results = []
        for recipe in parsed:
            if recipe:
                result = _result(labelled, fold_data, fit_folds(recipe, fold_data, pool, 1))
            else:
                result = _auto(labelled, fold_data, pool, on_update)
            if permutations and not pool.monitor.cancelled:
                result = replace(result, shuffled_losses=shuffled_losses(labelled, recipe, pool))
            results.append(result)
    return results


def fit(
    data: Dataset,
    target: str,
    recipe: str = AUTO,
    *,
    task: Goal | None = None,
    seed: int = 0,
    group: str | None = None,
    monitor: Monitor | None = None,
) -> Model:
    """Tune and fit on all the curves, with no outer validation."""
    parsed = checked(recipe)
    with workers(monitor) as pool:
        pool.monitor.expect(1)
        labelled = prepare(
            data, Plan(target, task, seed=seed, group=group), shared_goals([parsed]), validate=False
        )
        fold_data = FoldData(
            labelled.curves, labelled.target, labelled.groups, seed, [], labelled.training
        )
        weights: Array = np.ones(1)
        if parsed:
            all_fits = [fit_folds(parsed, fold_data, pool, 1)]
        else:
            candidates, notes = auto.candidates_for(labelled)
            tried = list(auto.try_candidates(candidates, fold_data, pool, 1, notes))
            all_fits, weights = [fits for _, fits in tried], auto.final_weights(tried, labelled)
        return FinalFit.of(labelled, all_fits, weights, None).model(labelled, str(parsed or AUTO))


def checked(text: str) -> Recipe | None:
    """A whole recipe in a possible order, or None for Auto."""
    if is_auto(text):
        return None
    recipe = Recipe.parse(text)
    recipe.check()
    return recipe


def shared_goals(recipes: Sequence[Recipe | None]) -> tuple[Goal, ...]:
    both: tuple[Goal, ...] = ("classification", "regression")
    goals = tuple(
        goal for goal in both if all(goal in recipe.goals for recipe in recipes if recipe)
    )
    if not goals:
        raise InputError("These recipes cannot be compared: some predict classes and some numbers.")
    return goals


def _result(labelled: LabelledCurves, fold_data: FoldData, fits: RecipeFits) -> Result:
    held_out = fold_data.held_out([fold.outputs for fold in fits.folds], labelled.rows)
    return Result(
        labelled,
        fits.recipe,
        held_out,
        FinalFit.of(labelled, [fits], np.ones(1), held_out),
        fits.notes,
        tuple(fold.selection for fold in fits.folds if fold.selection),
        tuning_plots(fits, labelled.target),
    )


def _auto(
    labelled: LabelledCurves, fold_data: FoldData, pool: Workers, on_update: OnUpdate | None
) -> Result:
    candidates, notes = auto.candidates_for(labelled)
    tried: list[auto.Tried] = []
    results: list[Result] = []

    def so_far() -> Result:
        held_out = fold_data.held_out(auto.blended_outputs(tried, fold_data), labelled.rows)
        all_fits, simplest = [fits for _, fits in tried], auto.simplest(tried, labelled)
        return Result(
            labelled,
            AUTO,
            held_out,
            FinalFit.of(labelled, all_fits, auto.final_weights(tried, labelled), held_out),
            tuple(notes),
            candidates=tuple(sorted(results, key=lambda result: result.loss)),
            simplest=None if simplest is None else results[simplest],
        )

    try:
        for candidate, fits in auto.try_candidates(candidates, fold_data, pool, 1, notes):
            tried.append((candidate, fits))
            results.append(_result(labelled, fold_data, fits))
            if on_update:
                on_update(so_far())
    except Cancelled:
        if not tried:
            raise
        notes.append(
            f"The search was stopped after {len(tried)} of {len(candidates)} recipes. Running it "
            "again to the end may give another model."
        )
    return so_far()
