"""What else, besides the target, a good score could come from."""

from dataclasses import replace

import numpy as np

from fdagui.data import Indices, Mask, Question, Target, counted
from fdagui.predict.design import wording
from fdagui.predict.design.structure import Design, Structure
from fdagui.predict.validation.checks import Checks
from fdagui.predict.validation.evidence import (
    beats_guessing,
    follows_changes,
    holds_within,
    shows_within_groups,
)
from fdagui.predict.validation.judgement import Judgement
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut
from fdagui.predict.validation.verdict import short_score

_MUCH = 0.75
"""A naive error below this share of the true one is worth explaining."""
_LENGTH = Question(
    "length",
    "Is the length of a record an accident of how it was collected?",
    "Yes: it must not count",
    "No: it is part of what is measured",
)


def compare_with_naive(
    found: Judgement, labelled: LabelledCurves, design: Design, checks: Checks
) -> None:
    naive, held_out = checks.naive, design.having("held_out")
    if naive is None or not held_out:
        return
    hangs = found.evidence == "unclear" and beats_guessing(naive)
    loss = found.basis.undecided.loss
    gap = loss - naive.loss
    if naive.truth.classes:
        much = gap > 0.1 or (gap > 0.04 and naive.loss < _MUCH * loss)
    else:
        much = naive.loss < _MUCH**2 * loss
    if much or (hangs and gap > 0.1 * naive.loss + 0.04 * bool(naive.truth.classes)):
        who = " and ".join(dict.fromkeys(map(wording.members, held_out)))
        found.reasons.append(
            f"Splitting the curves at random would give {short_score(naive)}, but {who} resemble "
            f"each other, so a model can then recognise them without learning "
            f"{labelled.target.name}."
        )
    unconfirmed = [each for each in held_out if not each.stated]
    if not hangs or not unconfirmed:
        return
    inferred = [each for each in unconfirmed if each.inferred]
    if inferred and checks.as_marked and beats_guessing(checks.as_marked, tuned=True):
        found.evidence, unconfirmed = "doubtful", inferred
    elif inferred == unconfirmed:
        return
    found.question = wording.question(unconfirmed[-1])
    found.caution("replicates", wording.asking(found.question))


def look_for_other_causes(
    found: Judgement, labelled: LabelledCurves, design: Design, checks: Checks
) -> None:
    """Structures that the splits did not, or could not, keep whole."""
    name = labelled.target.name

    def doubt(code: str, structure: Structure, reason: str) -> None:
        found.doubt(code, reason, wording.question(structure), structure.stated)

    check_confounding(found, labelled, design)
    for each in design.having("compared_within"):
        if not holds_within(found.basis, each.groups[design.positions(found.basis.rows)]):
            reason = (
                f"Among {wording.members(each)}, the predictions do not follow {name}: the model "
                "may only be telling those groups apart."
            )
            doubt("batches", each, reason)
    for each in design.having("held_out", "checked")[::-1]:
        if each.order is not None and not labelled.target.classes:
            _check_steps(found, labelled, each, each.order[design.positions(found.basis.rows)])
            break
    parted = [(each, checks.strict) for each in design.having("checked")[-1:]]
    tested = labelled.plan.test and found.basis is not checks.training
    if tested and (held_out := design.having("held_out")):
        shared = np.isin(found.basis.rows, np.delete(labelled.rows, labelled.training))
        in_both = in_training_too(labelled, design, design.groups)
        if in_both.sum() - (len(in_both) - shared.sum()) > len(shared) / 4:
            parted.append((held_out[-1], checks.training))
    for each, across in parted:
        if across and not beats_guessing(across) and not shows_within_groups(across):
            reason = (
                f"With {wording.members(each)} kept together, the score is {short_score(across)}, "
                "which is not clearly better than guessing."
            )
            doubt("batches", each, reason)


def check_confounding(found: Judgement, labelled: LabelledCurves, design: Design) -> None:
    """Structures that no validation can tell from the target."""
    for each in design.having("confounded"):
        reason = wording.confounding(each, labelled.target.name)
        found.doubt("confounded", reason, wording.question(each), each.stated)
    if design.tight_classes:
        found.caution("tight_classes", wording.tight_classes(design.tight_classes))


def _check_steps(
    found: Judgement, labelled: LabelledCurves, runs: Structure, places: Indices
) -> None:
    answer = labelled.data.answers.get("drift")
    if answer is not False and not follows_changes(found.basis, places):
        reason = (
            f"Both the curves and {labelled.target.name} drift along their order, and the "
            "predictions do not follow its changes from one curve to the next."
        )
        question = wording.question(replace(runs, kind="drift"))
        found.doubt("drift", reason, question, bool(answer))


def check_lengths(found: Judgement, labelled: LabelledCurves) -> None:
    if not (lengths := labelled.lengths):
        return
    opening = f"The length of a record alone predicts {labelled.target.name}"
    if lengths.shared:
        span = labelled.data.curves.axes.between(*lengths.shared)
        reason = f"{opening}, so only the range that all share ({span}) was used."
        found.reasons.append(reason)
        found.caution("length", reason)
        if "length" not in labelled.data.answers:
            found.question = found.question or _LENGTH
    elif lengths.stretched:
        found.caution("length", f"{opening}, and stretched curves may still show their length.")
    elif found.evidence == "clear":
        reason = f"{opening}, and the curves share too short a range to be scored on that."
        found.doubt("length", reason, _LENGTH, bool(labelled.data.answers.get("length")))


def restore_excluded(found: Judgement, excluded: HeldOut | None, must_count: bool) -> None:
    if excluded is None:
        return
    basis, size = found.basis, len(excluded.rows)
    # Under repeats, each counts as often as the other curves do.
    again = excluded[np.tile(np.arange(size), round(len(basis.rows) / len(np.unique(basis.rows))))]
    truth = basis.truth
    both = replace(
        basis,
        rows=np.append(basis.rows, again.rows),
        truth=Target(truth.name, np.append(truth.values, again.truth.values), truth.classes),
        outputs=np.vstack([basis.outputs, again.outputs]),
        groups=np.append(basis.groups, again.groups),
        decided=np.append(basis.predicted, again.predicted) if truth.classes else None,
    )
    which = counted(size, "excluded curve that looks", "excluded curves that look")
    reason = f"With the {which} like the others, the score is {short_score(both)}."
    # Where they are the model's own mistakes, the curves that stayed were chosen to suit it too.
    picked = size > len(np.unique(basis.rows)) / 20 and excluded.losses.mean() > 2 * basis.loss
    if found.evidence == "clear" and not beats_guessing(both, tuned=picked):
        found.doubt("excluded", reason, wording.EXCLUSIONS, must_count)
    else:
        found.caution("excluded", reason)


def in_training_too(labelled: LabelledCurves, design: Design, groups: Indices) -> Mask:
    """For each test curve, whether its group has training curves."""
    own = groups[design.positions(labelled.rows)]
    return np.isin(np.delete(own, labelled.training), own[labelled.training])
