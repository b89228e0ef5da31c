"""The measured design, in the terms that any analysis needs."""

from dataclasses import replace

import numpy as np

from fdagui.data import Dataset, Indices, Target
from fdagui.plugin.analysis import Doubt, Experiment
from fdagui.predict.design import wording
from fdagui.predict.design.groups import by_column, count, crossed, merged, renumbered
from fdagui.predict.design.measure import design_of
from fdagui.predict.design.structure import Structure

# Fewer could never reach a p-value of 0.05 when each is compared with itself.
_FEWEST_SUBJECTS = 6


def experiment_of(
    data: Dataset, rows: Indices, target: Target | None, group: str | None
) -> Experiment:
    """`target` runs beside `rows`. Excluded curves count too, as they do in validation."""
    among = np.isin(np.arange(len(data)), np.union1d(rows, data.excluded))
    whole_target = _for_every_row(data, rows, target)
    design = design_of(data, whole_target, group, among)
    at, held_out = design.positions(rows), design.having("held_out")
    if whole_target is not None:
        held_out = [e for e in held_out if not _are_chance_twins(e, whole_target[design.rows])]
    if target is not None and not held_out:
        # Subjects whose targets vary at random cannot leak into a score, but still are the samples.
        harmless = (each for each in design.having("harmless") if not each.inferred)
        held_out = [each for each in harmless if count(each.groups) >= _FEWEST_SUBJECTS][:1]
    samples = marked = design.copies
    for each in held_out:
        samples = merged(samples, each.groups)
        marked = marked if each.inferred else merged(marked, each.groups)
    whole = (
        e
        for e in design.having("compared_within")
        if count(merged(samples, e.groups)) == count(e.groups)
    )
    batches = next(((renumbered(each.groups[at]), wording.members(each)) for each in whole), None)
    name = target.name if target is not None else ""
    doubts = [
        Doubt(wording.confounding(each, name), question, wording.asking(question), each.stated)
        for each in design.having("confounded")
        for question in [wording.question(each)]
    ]
    guess = None
    if inferred := [each for each in held_out if each.inferred]:
        question, who = wording.question(inferred[-1]), wording.members(inferred[-1])
        reason = f"{who[0].upper()}{who[1:]} are so alike that they were counted as one sample."
        guess = Doubt(reason, question, wording.asking(question), False)
    drift, answer = None, data.answers.get("drift")
    for each in design.having("held_out", "checked"):
        if each.order is not None and target and not target.classes and answer is not False:
            question = wording.question(replace(each, kind="drift"))
            reason = (
                f"Both the curves and {name} drift along their order, and their changes from one "
                "curve to the next do not go together."
            )
            drift = each.order[at], Doubt(reason, question, wording.asking(question), bool(answer))
    return Experiment(
        renumbered(samples[at]),
        renumbered(marked[at]),
        batches,
        " and ".join(dict.fromkeys(map(wording.members, held_out))),
        guess,
        tuple(doubts),
        drift,
    )


def _are_chance_twins(structure: Structure, target: Target) -> bool:
    """A few close pairs with different targets: free to hold out, but not repeats of a sample."""
    groups = structure.groups
    joined, split = len(groups) - count(groups), count(crossed(groups, by_column(target.values)))
    return structure.inferred and joined < 0.4 * len(groups) and split - count(groups) > joined / 2


def _for_every_row(data: Dataset, rows: Indices, target: Target | None) -> Target | None:
    if target is None:
        return None
    if target.name in data.columns:
        return data.target(target.name, target.goal)
    values = np.full(len(data), -1 if target.classes else np.nan)
    values[rows] = target.values
    return Target(target.name, values, target.classes)
