"""The measured design, in the terms that any analysis needs."""

from dataclasses import replace

import numpy as np

from fdagui.data import Dataset, Indices, Target, counted
from fdagui.plugin.analysis import Doubt, Experiment
from fdagui.predict.design import wording
from fdagui.predict.design.groups import (
    by_column,
    count,
    crossed,
    leaders,
    means,
    merged,
    renumbered,
)
from fdagui.predict.design.measure import design_of
from fdagui.predict.design.sketch import sketch
from fdagui.predict.design.structure import Design, Structure
from fdagui.recipes.defaults import usable_curves

# Fewer could never reach a p-value of 0.05 when each is compared with itself.
_FEWEST_SUBJECTS = 6
_ALIKE = 0.4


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
    if group is None and whole_target is not None and whole_target.classes:
        held_out += _pairing(data, design, whole_target[design.rows])
    samples = marked = design.copies
    for each in held_out:
        samples = merged(samples, each.groups)
        marked = marked if each.inferred else merged(marked, each.groups)
    batches = [
        each
        for each in design.having("compared_within")
        if count(merged(samples, each.groups)) == count(each.groups)
    ][:1]
    name = target.name if target is not None else ""
    guesses = [
        _doubt(each, f"{_capital(wording.members(each))} may be one sample or batch.", False)
        for each in (*held_out, *batches)
        if each.inferred
    ]
    return Experiment(
        renumbered(samples[at]),
        renumbered(marked[at]),
        next(((renumbered(each.groups[at]), wording.members(each)) for each in batches), None),
        wording.members(held_out[-1]) if held_out else "",
        guesses[-1] if guesses else None,
        tuple(
            _doubt(each, wording.confounding(each, name), each.stated)
            for each in design.having("confounded")
        ),
        _drift(design, at, name, data.answers.get("drift"))
        if target and not target.classes
        else None,
        _exclusions(data),
    )


def _exclusions(data: Dataset) -> Doubt | None:
    question = wording.EXCLUSIONS
    if not data.excluded or (answer := data.answers.get(question.key)):
        return None
    reason = f"{counted(len(data.excluded), 'curve was', 'curves were')} excluded."
    return Doubt(reason, question, wording.asking(question), answer is False)


def _pairing(data: Dataset, design: Design, target: Target) -> list[Structure]:
    """A column that ties one sample of each class together, if those are alike.

    Validation needs more evidence before it joins them. A paired test is sound either way.
    """
    samples, classes = design.groups, by_column(target.values)
    if count(crossed(samples, classes)) > count(samples):
        return []
    first, scores = leaders(samples), None
    for name, column in data.columns.items():
        groups = by_column(column[design.rows])
        size, cells = count(groups), crossed(groups, classes)
        ties = count(cells) == count(crossed(cells, samples)) == count(samples) >= 1.75 * size
        if not ties or size < _FEWEST_SUBJECTS or data.answers.get(name) is False:
            continue
        if scores is None:
            scores = means(sketch(usable_curves(data, design.rows)), samples)
            scores -= means(scores, classes[first])[classes[first]]
        left = scores - means(scores, groups[first])[groups[first]]
        total = (scores**2).sum() / (len(scores) - count(classes))
        within = (left**2).sum() / (len(scores) - size - count(classes) + 1)
        # Few subjects are alike by chance more often.
        if total and 1 - within / total > max(_ALIKE, 1.6 / size**0.5):
            return [Structure("column", name, groups, "held_out", float(1 - within / total))]
    return []


def _doubt(structure: Structure, reason: str, confirmed: bool) -> Doubt:
    question = wording.question(structure)
    return Doubt(reason, question, wording.asking(question), confirmed)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _drift(
    design: Design, at: Indices, name: str, answer: bool | None
) -> tuple[Indices, Doubt] | None:
    reason = (
        f"Both the curves and {name} drift along their order, and their changes from one curve to "
        "the next do not go together."
    )
    for each in design.having("held_out", "checked")[::-1]:
        if each.order is not None and answer is not False:
            return each.order[at], _doubt(replace(each, kind="drift"), reason, bool(answer))
    return None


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
