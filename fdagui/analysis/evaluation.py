"""The entry points: validate recipes on shared splits, or just fit one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fdagui.analysis import auto
from fdagui.analysis.explain.tuning import tuning_plots
from fdagui.analysis.fitted import Fitted
from fdagui.analysis.model import Model
from fdagui.analysis.permutation import shuffled_losses
from fdagui.analysis.plan import Plan
from fdagui.analysis.recipe import AUTO, Recipe, is_auto
from fdagui.analysis.resources import Workers, workers
from fdagui.analysis.result import Result
from fdagui.analysis.study import Study, prepare
from fdagui.analysis.trial import Setup, Trial, run_trial
from fdagui.data import Array, Dataset, Goal, InputError
from fdagui.plugin import Cancelled
from fdagui.plugin.task import Monitor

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
        study = prepare(data, plan, shared_goals(parsed))
        setup = Setup(
            study.curves, study.target, study.groups, seed, study.splits(), study.training
        )
        results = []
        for recipe in parsed:
            if recipe:
                result = _result(study, setup, run_trial(recipe, setup, pool, 1))
            else:
                result = _auto(study, setup, pool, on_update)
            if permutations and not pool.monitor.cancelled:
                result = replace(result, shuffled_losses=shuffled_losses(study, recipe, pool))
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
        study = prepare(
            data, Plan(target, task, seed=seed, group=group), shared_goals([parsed]), validate=False
        )
        setup = Setup(study.curves, study.target, study.groups, seed, [], study.training)
        weights: Array = np.ones(1)
        if parsed:
            trials = [run_trial(parsed, setup, pool, 1)]
        else:
            candidates, notes = auto.candidates_for(study)
            tried = list(auto.try_candidates(candidates, setup, pool, 1, notes))
            trials, weights = [trial for _, trial in tried], auto.final_weights(tried, study)
        return Fitted.of(study, trials, weights, None).model(study, str(parsed or AUTO))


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


def _result(study: Study, setup: Setup, trial: Trial) -> Result:
    held_out = setup.held_out([fold.outputs for fold in trial.folds], study.rows)
    return Result(
        study,
        trial.recipe,
        held_out,
        Fitted.of(study, [trial], np.ones(1), held_out),
        trial.notes,
        tuple(fold.selection for fold in trial.folds if fold.selection),
        tuning_plots(trial, study.target),
    )


def _auto(study: Study, setup: Setup, pool: Workers, on_update: OnUpdate | None) -> Result:
    candidates, notes = auto.candidates_for(study)
    tried: list[auto.Tried] = []
    results: list[Result] = []

    def so_far() -> Result:
        held_out = setup.held_out(auto.blended_outputs(tried, setup), study.rows)
        trials, simplest = [trial for _, trial in tried], auto.simplest(tried, study)
        return Result(
            study,
            AUTO,
            held_out,
            Fitted.of(study, trials, auto.final_weights(tried, study), held_out),
            tuple(notes),
            candidates=tuple(sorted(results, key=lambda result: result.loss)),
            simplest=None if simplest is None else results[simplest],
        )

    try:
        for candidate, trial in auto.try_candidates(candidates, setup, pool, 1, notes):
            tried.append((candidate, trial))
            results.append(_result(study, setup, trial))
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
