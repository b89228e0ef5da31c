"""Run the few extra fits that show what a score hangs on."""

from dataclasses import replace
from functools import reduce

import numpy as np

from fdagui.data import Array, Indices, InputError, Target
from fdagui.plugin import Cancelled
from fdagui.predict.design.groups import count, merged, renumbered
from fdagui.predict.design.measure import is_blank
from fdagui.predict.tuning.folds import FoldData, fit_folds
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.checks import Checks
from fdagui.predict.validation.evidence import beats_guessing
from fdagui.predict.validation.fixed_sets import rows_to_test
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut
from fdagui.recipes.text import Recipe
from fdagui.resources import Workers

_LITTLE_CHANGE = 0.9
"""Where the groups are this share of the curves, ignoring them changes nothing that matters."""


def checks_for(
    found: ValidatedRecipe, recipe: str, fold_data: FoldData, workers: Workers
) -> Checks:
    """Each costs one fold's work of `recipe`, which for Auto is the blend's main member."""
    labelled, design = found.labelled, found.labelled.design
    assert design is not None
    checks = replace(found.checks, excluded=_excluded(found))
    positions = design.positions(labelled.rows)

    def tuned_across(*groupings: Indices) -> HeldOut | None:
        groups = renumbered(reduce(merged, groupings)[positions])
        light = replace(fold_data, groups=groups, splits=(), blending=True, stage="Checking: ")
        light = replace(light, refitting=False)
        fits = fit_folds(Recipe.parse(recipe), light, workers, 0)
        return in_training(labelled, fits.tuned.held_out, groups)

    held_out = design.having("held_out")
    marked = [design.copies, *(each.groups for each in held_out if not each.inferred)]
    try:
        if checked := design.having("checked"):
            strict = tuned_across(design.groups, *(each.groups for each in checked))
            checks = replace(checks, strict=strict)
        if labelled.plan.test or count(design.groups) > _LITTLE_CHANGE * count(design.copies):
            return checks
        checks = replace(checks, naive=tuned_across(design.copies))
        if len(marked) <= len(held_out) and not beats_guessing(found.held_out):
            as_marked = checks.naive if len(marked) == 1 else tuned_across(*marked)
            checks = replace(checks, as_marked=as_marked)
    except Cancelled:
        if not found.candidates:
            raise  # Only Auto returns what it has.
    except InputError:
        pass  # A recipe that cannot run on other folds has no score there to compare with.
    return checks


def in_training(labelled: LabelledCurves, outputs: Array | None, groups: Indices) -> HeldOut | None:
    """A final fit's inner predictions, where it has any."""
    if outputs is None or not len(tested := np.flatnonzero(~np.isnan(outputs[:, 0]))):
        return None
    at = labelled.training[tested]
    truth = labelled.target[at]
    return HeldOut(labelled.rows[at], truth, outputs[tested], groups[at], True, labelled.balanced)


def _excluded(found: ValidatedRecipe) -> HeldOut | None:
    """Leaving out curves because the model got them wrong makes any model look good."""
    labelled, design = found.labelled, found.labelled.design
    data, target = labelled.data, labelled.target
    assert design is not None
    if not data.excluded or data.answers.get("excluded"):
        return None
    rows = np.intersect1d(data.excluded, design.rows)
    given = data.target(target.name, target.goal)
    if test := labelled.plan.test:
        rows = rows[rows_to_test(data, test, labelled.plan.group, given)[rows]]
    values = given.values[rows]
    if target.classes:
        place = {name: k for k, name in enumerate(target.classes)}
        values = np.array([place.get(given.classes[k], -1) for k in values], dtype=np.intp)
    truth = Target(target.name, values, target.classes)
    kept = np.flatnonzero(truth.known & ~np.array([is_blank(data, row) for row in rows], bool))
    if not len(kept):
        return None
    try:
        model = found.final_fit.model(labelled, found.recipe)
        prediction = model.assess(data.take(rows[kept]))
    except InputError:
        return None  # They are too unlike the others to be read by the model.
    usual = ~np.asarray(prediction.unusual) & ~np.isnan(prediction.outputs[:, 0])
    if not usual.any():
        return None
    kept = kept[usual]
    # A curve shares its group with any of its replicates that stayed.
    numbers = count(labelled.groups) + np.arange(count(design.groups))
    numbers[design.groups[design.positions(labelled.rows)]] = labelled.groups
    groups = numbers[design.groups[design.positions(rows[kept])]]
    outputs = prediction.outputs[usual]
    held_out = HeldOut(rows[kept], truth[kept], outputs, groups, True, labelled.balanced)
    return replace(held_out, decided=prediction.likeliest[usual]) if target.classes else held_out
