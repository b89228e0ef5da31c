"""Views of what the covariates do, and of what the curves add to them."""

from dataclasses import replace

import numpy as np

from fdagui.data import Array, listing
from fdagui.plugin import Table, View
from fdagui.plugin.views import Cell
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.all_scores import all_scores
from fdagui.predict.validation.gain import Gain
from fdagui.predict.validation.verdict import METRIC_NAMES


def covariate_views(result: ValidatedRecipe) -> list[View]:
    alone = result.checks.covariates_alone
    if alone is None:
        return []
    before, names = all_scores(alone), result.labelled.plan.covariates
    rates = ("sensitivity", "specificity") if alone.positive is not None else ("accuracy", "recall")
    cells: tuple[tuple[Cell, ...], ...] = tuple(
        (METRIC_NAMES[name], *(end for s in pair for end in (s.value, s.low, s.high)))
        for name in ("rmse", "r2", "mae", "auc", "brier", *rates)
        if name in before and (pair := (before[name], result.scores[name]))
    )
    interval = "95% from", "95% to"
    table = Table(
        f"What the curves add to {listing(names)}",
        ("Measure", "Covariates alone", *interval, "With the curves", *interval),
        cells,
        f"Both were tested on the same splits. {Gain(result.held_out, alone).text(names)}",
        key="added_value",
    )
    return [table, *_effects(result)]


def _effects(result: ValidatedRecipe) -> list[View]:
    covariates, fitted = result.labelled.covariates, result.final_fit
    assert covariates is not None
    classes = [result.labelled.target.classes[k] for k in fitted.chains[0].learned_classes]
    if any(chain.effects is None for chain in fitted.chains):
        return []
    effects = np.tensordot(fitted.weights, np.array([each.effects for each in fitted.chains]), 1)
    header, unit = [f"Effect on {result.labelled.target.name}"], "Each is added to the prediction"
    if classes:
        sought = result.labelled.aim
        base = int(len(classes) == 2 and sought is not None and sought.positive == 0)
        effects = np.delete(effects - effects[:, [base]], base, axis=1)
        header = [f"{name} against {classes[base]}" for name in classes if name != classes[base]]
        unit = "Each is an odds ratio"
    rows: list[tuple[str, float, Array]] = []
    for each in covariates.columns:
        own, effects = np.split(effects, [len(each.centres)])
        for k, level in list(enumerate(each.levels))[1:]:
            name = f"{each.name} = {level}, against {each.levels[0]}"
            rows.append((name, each.centres[k], own[k] - own[0]))
        if not each.levels:
            rows.append((f"{each.name}, per unit", each.centres[0], own[0] / each.scale))
        if not each.levels and own[1:].any():
            name = f"({each.name} − {each.centres[0]:.6g})², per unit"
            rows.append((name, each.scale**2, own[1] / each.scale**2))
    cells: tuple[tuple[Cell, ...], ...] = tuple(
        (name, float(mean), *(np.exp(effect) if classes else effect).tolist())
        for name, mean, effect in rows
    )
    blend = " They are means over the blend's members." * (len(fitted.chains) > 1)
    caption = (
        f"{unit}, in the final model, with the curve held the same.{blend} The coefficients of "
        "the curve are for terms at their means."
    )
    table = Table("Effects of the covariates", ("Term", "Mean", *header), cells, caption)
    return [replace(table, key="effects")]
