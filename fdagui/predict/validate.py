"""Validate recipes on shared splits, or just fit one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdagui.data import Array, Dataset, Goal, InputError, Note
from fdagui.data.columns import cell_text
from fdagui.plugin import Cancelled, Context, Result
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.predict.checking import checks_for, in_training
from fdagui.predict.explain.results import result_of, result_so_far
from fdagui.predict.explain.tuning import tuning_plots
from fdagui.predict.model.final_fit import FinalFit
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.several.sharing import on_shared_splits, shared_grids
from fdagui.predict.tuning import auto
from fdagui.predict.tuning.covariates_alone import covariates_alone
from fdagui.predict.tuning.folds import FoldData, RecipeFits, fit_folds, mixed
from fdagui.predict.tuning.permutation import shuffled_losses
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.balance import Balance
from fdagui.predict.validation.checks import Checks
from fdagui.predict.validation.labelled import LabelledCurves, prepare
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.text import AUTO, Recipe, checked_recipe
from fdagui.resources import Workers, workers


def validate(
    data: Dataset,
    plans: Sequence[Plan],
    recipes: Sequence[str],
    context: Context,
    scheduler: str | None,
) -> list[Result]:
    """For each plan's target in turn: each recipe, or Auto. All are on the same splits."""
    parsed, permutations = list(map(checked_recipe, recipes)), plans[0].permutations
    goals, stretched, results = shared_goals(parsed), _stretched(parsed), []
    with workers(context.monitor, scheduler) as pool:
        pool.monitor.expect(len(plans) * len(parsed) * (1 + permutations))
        targets = on_shared_splits([prepare(data, plan, goals, True, stretched) for plan in plans])
        for labelled, grids in zip(targets, shared_grids(targets), strict=True):
            stage = f"{labelled.target.name}: " * (len(targets) > 1)
            fold_data = FoldData.of(labelled, labelled.splits())
            fold_data = replace(fold_data, stage=stage, refitting=True, grids=grids)
            baseline = Checks(covariates_alone=covariates_alone(labelled, fold_data))
            for recipe in parsed:
                if recipe:
                    fits = fit_folds(recipe, fold_data, pool, 1)
                    found = _validated(labelled, fold_data, fits, baseline)
                else:
                    found = _auto(labelled, fold_data, pool, context, baseline)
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
    covariates: Sequence[str] = (),
    positive: str | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    monitor: Monitor | None = None,
) -> RecipeModel:
    """Tune and fit on all the curves, with no outer validation."""
    if not isinstance(target, str):
        raise InputError("fit takes one target. For several, use evaluate(...).model.")
    parsed = checked_recipe(recipe)
    with workers(monitor) as pool:
        pool.monitor.expect(1)
        names = [covariates] if isinstance(covariates, str) else covariates
        plan = replace(
            Plan(target, task, seed=seed, group=group, balance=balance),
            covariates=tuple(dict.fromkeys(map(data.column_name, names))),
            positive=None if positive is None else cell_text(positive),
            sensitivity=sensitivity,
            specificity=specificity,
        )
        labelled = prepare(data, plan, shared_goals([parsed]), False, _stretched([parsed]))
        fold_data = FoldData.of(labelled, [])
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


def _checks(
    labelled: LabelledCurves, all_fits: Sequence[RecipeFits], weights: Array, baseline: Checks
) -> Checks:
    """With the one check that costs nothing."""
    if not labelled.plan.test:
        return baseline
    inner = mixed(weights, [fits.tuned.held_out for fits in all_fits])
    return replace(baseline, training=in_training(labelled, inner, labelled.groups))


def _validated(
    labelled: LabelledCurves, fold_data: FoldData, fits: RecipeFits, baseline: Checks
) -> ValidatedRecipe:
    held_out = fold_data.held_out_of(fits, labelled.rows)
    return ValidatedRecipe(
        labelled,
        fits.recipe,
        held_out,
        FinalFit.of(labelled, [fits], np.ones(1), held_out),
        fits.notes,
        tuple(fold.selection for fold in fits.folds if fold.selection),
        tuning_plots(fits, labelled.target),
        checks=_checks(labelled, [fits], np.ones(1), baseline),
    )


def _auto(
    labelled: LabelledCurves, fold_data: FoldData, pool: Workers, context: Context, baseline: Checks
) -> ValidatedRecipe:
    candidates, notes = auto.candidates_for(labelled)
    tried: list[auto.Tried] = []
    results: list[Result] = []

    def so_far() -> ValidatedRecipe:
        held_out = auto.blended_held_out(tried, fold_data, labelled.rows)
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
            checks=_checks(labelled, all_fits, weights, baseline),
        )

    try:
        for candidate, fits in auto.try_candidates(candidates, fold_data, pool, 1, notes):
            tried.append((candidate, fits))
            results.append(result_of(_validated(labelled, fold_data, fits, baseline)))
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
