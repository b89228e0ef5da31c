"""Validate recipes on shared splits, or just fit one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdagui.data import Array, Dataset, Goal, InputError, Note
from fdagui.plugin import Cancelled, Context, Result
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.predict.checking import checks_for, in_training
from fdagui.predict.explain.results import result_of, result_so_far
from fdagui.predict.explain.tuning import tuning_plots
from fdagui.predict.model.final_fit import FinalFit
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.tuning import auto
from fdagui.predict.tuning.folds import FoldData, RecipeFits, fit_folds
from fdagui.predict.tuning.permutation import shuffled_losses
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.balance import Balance
from fdagui.predict.validation.checks import Checks
from fdagui.predict.validation.labelled import LabelledCurves, prepare
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.text import AUTO, Recipe, checked_recipe
from fdagui.resources import Workers, workers


def validate(
    data: Dataset, plan: Plan, recipes: Sequence[str], context: Context, scheduler: str | None
) -> list[Result]:
    """Each recipe, or Auto, on the same splits."""
    parsed, seed, permutations = list(map(checked_recipe, recipes)), plan.seed, plan.permutations
    with workers(context.monitor, scheduler) as pool:
        pool.monitor.expect(len(parsed) * (1 + permutations))
        labelled = prepare(data, plan, shared_goals(parsed), stretched=_stretched(parsed))
        fold_data = FoldData(
            labelled.curves,
            labelled.target,
            labelled.groups,
            seed,
            labelled.splits(),
            labelled.training,
            # Beside a fixed test set, recipes are ranked by their inner predictions.
            blending=bool(plan.test),
            balanced=labelled.balanced,
        )
        results = []
        for recipe in parsed:
            if recipe:
                found = _validated(labelled, fold_data, fit_folds(recipe, fold_data, pool, 1))
            else:
                found = _auto(labelled, fold_data, pool, context)
            if not pool.monitor.cancelled:
                main = str(recipe) if recipe else _main_member(found)
                found = replace(found, checks=checks_for(found, main, fold_data, pool))
            if permutations and not pool.monitor.cancelled:
                found = replace(found, shuffled_losses=shuffled_losses(labelled, recipe, pool))
            results.append(result_of(found))
    return results


def fit(
    data: Dataset,
    target: str,
    recipe: str = AUTO,
    *,
    task: Goal | None = None,
    seed: int = 0,
    group: str | None = None,
    balance: Balance = "auto",
    monitor: Monitor | None = None,
) -> RecipeModel:
    """Tune and fit on all the curves, with no outer validation."""
    parsed = checked_recipe(recipe)
    with workers(monitor) as pool:
        pool.monitor.expect(1)
        plan = Plan(target, task, seed=seed, group=group, balance=balance)
        labelled = prepare(data, plan, shared_goals([parsed]), False, _stretched([parsed]))
        fold_data = FoldData(
            labelled.curves,
            labelled.target,
            labelled.groups,
            seed,
            [],
            labelled.training,
            balanced=labelled.balanced,
        )
        weights: Array = np.ones(1)
        if parsed:
            all_fits = [fit_folds(parsed, fold_data, pool, 1)]
        else:
            candidates, notes = auto.candidates_for(labelled)
            tried = list(auto.try_candidates(candidates, fold_data, pool, 1, notes))
            all_fits, weights = [fits for _, fits in tried], auto.final_weights(tried, labelled)
        final = FinalFit.of(labelled, all_fits, weights, None)
        return pool.monitor.run(lambda: final.model(labelled, str(parsed or AUTO)))


def shared_goals(recipes: Sequence[Recipe | None]) -> tuple[Goal, ...]:
    both: tuple[Goal, ...] = ("classification", "regression")
    goals = tuple(
        goal for goal in both if all(goal in recipe.goals for recipe in recipes if recipe)
    )
    if not goals:
        raise InputError("These recipes cannot be compared: some predict classes and some numbers.")
    return goals


def _stretched(recipes: Sequence[Recipe | None]) -> bool:
    """Whether every recipe puts each curve on its own length."""
    stretching = registry().defaults().stretching
    return all(
        recipe and any(step.method.id == stretching for step in recipe.steps) for recipe in recipes
    )


def _main_member(found: ValidatedRecipe) -> str:
    chain = found.final_fit.chains[0]
    return str(next(each.recipe for each in found.candidates if each.final_fit.chains[0] is chain))


def _checks(labelled: LabelledCurves, all_fits: Sequence[RecipeFits], weights: Array) -> Checks:
    """The one check that costs nothing."""
    inner = [fits.tuned.held_out for fits in all_fits]
    if not labelled.plan.test or inner[0] is None:
        return Checks()
    blended = np.tensordot(weights, np.array(inner), axes=1)
    return Checks(training=in_training(labelled, blended, labelled.groups))


def _validated(labelled: LabelledCurves, fold_data: FoldData, fits: RecipeFits) -> ValidatedRecipe:
    held_out = fold_data.held_out([fold.outputs for fold in fits.folds], labelled.rows)
    return ValidatedRecipe(
        labelled,
        fits.recipe,
        held_out,
        FinalFit.of(labelled, [fits], np.ones(1), held_out),
        fits.notes,
        tuple(fold.selection for fold in fits.folds if fold.selection),
        tuning_plots(fits, labelled.target),
        checks=_checks(labelled, [fits], np.ones(1)),
    )


def _auto(
    labelled: LabelledCurves, fold_data: FoldData, pool: Workers, context: Context
) -> ValidatedRecipe:
    candidates, notes = auto.candidates_for(labelled)
    tried: list[auto.Tried] = []
    results: list[Result] = []

    def so_far() -> ValidatedRecipe:
        held_out = fold_data.held_out(auto.blended_outputs(tried, fold_data), labelled.rows)
        all_fits, simplest = [fits for _, fits in tried], auto.simplest(tried, labelled)
        weights = auto.final_weights(tried, labelled)
        return ValidatedRecipe(
            labelled,
            AUTO,
            held_out,
            FinalFit.of(labelled, all_fits, weights, held_out),
            tuple(notes),
            candidates=tuple(sorted(results, key=lambda result: result.loss)),
            simplest=None if simplest is None else results[simplest],
            checks=_checks(labelled, all_fits, weights),
        )

    try:
        for candidate, fits in auto.try_candidates(candidates, fold_data, pool, 1, notes):
            tried.append((candidate, fits))
            results.append(result_of(_validated(labelled, fold_data, fits)))
            context.show(lambda: result_so_far(so_far()))
    except Cancelled:
        if not tried:
            raise
        text = (
            f"The search was stopped after {len(tried)} of {len(candidates)} recipes. Running it "
            "again to the end may give another model."
        )
        notes.append(Note("stopped_early", text))
    return so_far()
