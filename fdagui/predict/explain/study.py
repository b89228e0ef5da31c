"""Who was in a study and how its model decides: what a clinical paper must report."""

from functools import reduce

import numpy as np

from fdagui.data import Indices, listing
from fdagui.data.columns import is_missing, is_numeric
from fdagui.plugin import Table, Text, View
from fdagui.plugin.views import Cell
from fdagui.predict.design.groups import count, crossed, groups_per_class, leaders
from fdagui.predict.explain.subgroups import subgroups_of
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.fixed_sets import is_kennard_stone
from fdagui.predict.validation.verdict import number, percent

_MOST_CLASSES, _FEW_VALUES = 6, 5
_FOR_THE_AUTHORS = (
    "The data do not hold these, which TRIPOD+AI also asks for: the source, dates and setting of "
    "the study; who was eligible, and any treatment; how and when the outcome and the predictors "
    "were measured, by whom, and whether blind to each other; and the reason for the sample size."
)


def study_views(result: ValidatedRecipe) -> list[View]:
    plan = result.plan
    if plan.positive is None and not plan.covariates:
        return []
    views = [_flow(result), *_characteristics(result)]
    return [*views, Text("For the authors to add", _FOR_THE_AUTHORS)] if plan.positive else views


def _flow(result: ValidatedRecipe) -> Table:
    labelled = result.labelled
    data, target = labelled.data, labelled.target
    left = np.setdiff1d(np.arange(len(data)), data.excluded)
    steps: list[tuple[str, Indices]] = [
        ("Read", np.arange(len(data))),
        ("Excluded by the user", np.array(data.excluded, dtype=np.intp)),
    ]
    for name in (target.name, *result.plan.covariates):
        gaps = left[is_missing(data.columns[name][left])]
        steps.append((f"Left out: no {name}", gaps))
        left = np.setdiff1d(left, gaps)
    shown = target.classes if len(target.classes) <= _MOST_CLASSES else ()
    cells: list[tuple[Cell, ...]] = [(n, len(rows), *[None] * len(shown)) for n, rows in steps]
    for name, part in {"Analysed": np.arange(len(target)), **_sides(result)}.items():
        cells.append((name, len(part), *(target[part].counts.tolist() if shown else [])))
        groups = labelled.groups[part]
        sizes = groups_per_class(target[part], groups).tolist() if shown else []
        cells.append((f"{name}: independent samples", len(np.unique(groups)), *sizes))
        steps += [(name, labelled.rows[part])] * 2
    return Table(
        "Flow of the curves",
        ("", "All", *shown),
        tuple(cells),
        "No missing outcome or covariate was filled in.",
        rows=tuple((rows,) for _, rows in steps),
        key="flow",
    )


def _sides(result: ValidatedRecipe) -> dict[str, Indices]:
    labelled = result.labelled
    tested = np.setdiff1d(np.arange(len(labelled.rows)), labelled.training)
    return {"Training set": labelled.training, "Test set": tested} if len(tested) else {}


def _characteristics(result: ValidatedRecipe) -> list[View]:
    labelled, plan = result.labelled, result.plan
    classes = labelled.target.classes if len(labelled.target.classes) <= _MOST_CLASSES else ()
    parts = {
        "All": np.arange(len(labelled.rows)),
        **{name: np.flatnonzero(labelled.target.values == k) for k, name in enumerate(classes)},
        **_sides(result),
    }
    names, unit = dict.fromkeys((*plan.covariates, *plan.subgroups)), "curves"
    # A subject with several curves counts once, unless its values change from curve to curve.
    columns = (labelled.data.columns[name][labelled.rows] for name in (plan.target, *names))
    codes = (np.unique(each, return_inverse=True)[1] for each in columns)
    if count(reduce(crossed, codes, labelled.groups)) == count(labelled.groups):
        firsts, unit = leaders(labelled.groups), "independent samples"
        parts = {name: np.intersect1d(part, firsts) for name, part in parts.items()}
    cells: list[tuple[Cell, ...]] = []
    for name in names:
        column = labelled.data.columns[name][labelled.rows]
        missing = is_missing(column)
        levels = subgroups_of(labelled.data, name, labelled.rows)
        if is_numeric(column) and len(np.unique(column[~missing])) > _FEW_VALUES:
            cells.append((name, *(_quartiles(column[p][~missing[p]]) for p in parts.values())))
            levels = {"(none)": missing} if missing.any() else {}
        for text, side in levels.items():
            shares = (f"{side[p].sum()} ({percent(side[p].mean())})" for p in parts.values())
            cells.append((f"{name}: {text}", *shares))
    header = "", *(f"{name} (n = {len(part)})" for name, part in parts.items())
    caption = f"Medians with their quartiles, or counts, among the {unit}."
    table = Table("Characteristics", header, tuple(cells), caption, key="characteristics")
    return [table] if cells else []


def _quartiles(values: Indices) -> Cell:
    if not len(values):
        return None
    low, middle, high = (f"{each:.4g}" for each in np.quantile(values, [0.25, 0.5, 0.75]))
    return f"{middle} ({low} to {high})"


def decision_text(result: ValidatedRecipe) -> str:
    """The final model's rule, or ''."""
    decision, classes = result.final_fit.decision, result.labelled.target.classes
    if decision is None or (cut := decision.cut(len(classes))) is None:
        return ""
    name = classes[decision.positive]
    return f"The answer is {name} where its probability is at least {number(cut)}."


def study_sentences(result: ValidatedRecipe) -> list[str]:
    """For the methods paragraph."""
    plan, target, sentences = result.plan, result.labelled.target, []
    if is_kennard_stone(plan.test):
        sentences.append(
            "The training set was chosen by the Kennard–Stone algorithm, from Euclidean distances "
            "between the samples' curves as read; the rest were the test set."
        )
    if plan.covariates:
        kind = "a ridge-penalised logistic" if target.classes else "a linear"
        sentences.append(
            f"Within each training set, {listing(plan.covariates)} joined the curves' "
            f"cross-validated score in {kind} regression, with amounts standardised, categories as "
            "indicators, and squares where the Bayesian information criterion favoured them. "
            "Curves that lacked a covariate were left out. The same regression without the curves "
            "was tested on the same splits."
        )
    if (decision := result.final_fit.decision) is not None:
        name = target.classes[decision.positive]
        sentences.append(f"The model gives the probability of {name}, the positive class.")
        if decision.shares is not None:
            sentences.append("Probabilities were then adjusted to the training set's prevalence.")
        if wanted := plan.sensitivity or plan.specificity:
            sentences.append(
                "Its threshold was chosen within each training set, from cross-validated "
                f"probabilities, for a {'sensitivity' if plan.sensitivity else 'specificity'} of "
                f"{wanted * 100:g}%."
            )
        sentences += [
            decision_text(result),
            "Discrimination was measured by the AUC, sensitivity, specificity and predictive "
            "values, and calibration by a plot, its intercept and slope, and the Brier score.",
        ]
    if names := list(dict.fromkeys((*plan.subgroups, *plan.covariates))):
        sentences.append(f"Performance was also measured in subgroups by {listing(names)}.")
    return list(filter(None, sentences))
