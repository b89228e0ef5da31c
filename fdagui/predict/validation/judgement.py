"""What a validation shows, given how the experiment was run."""

from dataclasses import dataclass, field, replace

import numpy as np

from fdagui.data import Caution, Indices, Mask, Question, Target, counted, listing
from fdagui.plugin.result import Evidence
from fdagui.predict.design import wording
from fdagui.predict.design.candidates import marked_test_sets
from fdagui.predict.design.groups import groups_per_class
from fdagui.predict.design.structure import Design, Structure
from fdagui.predict.validation.checks import Checks
from fdagui.predict.validation.evidence import (
    beats_guessing,
    follows_changes,
    holds_within,
    is_ahead,
    too_few,
)
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut, scores
from fdagui.predict.validation.verdict import number, short_score

_MUCH = 0.75
"""A naive error below this share of the true one is worth explaining."""
_FEWEST_TEST_SAMPLES = 5
_LENGTH = Question(
    "length",
    "Is the length of a record an accident of how it was collected?",
    "Yes: it must not count",
    "No: it is part of what is measured",
)


@dataclass
class Judgement:
    basis: HeldOut
    """The predictions that the headline and the verdict rest on."""
    evidence: Evidence = "unclear"
    reasons: list[str] = field(default_factory=list)
    """Sentences that end the verdict."""
    cautions: list[Caution] = field(default_factory=list)
    question: Question | None = None

    @property
    def samples(self) -> int:
        return len(np.unique(self.basis.groups))

    def caution(self, code: str, text: str) -> None:
        self.cautions.append(Caution(code=code, text=text))

    def doubt(self, code: str, reason: str, question: Question, settled: bool = False) -> None:
        """The result stands only on one answer. If `settled`, the user has given the other."""
        self.reasons.append(reason)
        if settled:
            self.evidence, self.question = "unclear", None
            self.caution(code, reason)
            return
        if self.evidence == "clear":
            self.evidence, self.question = "doubtful", question
        self.caution(code, reason if self.question is not question else wording.asking(question))


def judge(labelled: LabelledCurves, held_out: HeldOut, checks: Checks) -> Judgement:
    found, design = Judgement(held_out), labelled.design
    if design and labelled.plan.test:
        _set_shared_aside(found, labelled, design, checks)
    tuned = found.basis is checks.training
    found.evidence = "clear" if beats_guessing(found.basis, tuned) else "unclear"
    if design and found.evidence == "unclear" and _shows_within_batches(found.basis, design):
        found.evidence = "clear"
        found.reasons.append("There are few batches, but the predictions hold inside them too.")
    if design:
        _compare_with_naive(found, labelled, design, checks)
        if found.evidence == "clear":
            _look_for_other_causes(found, labelled, design, checks)
    if found.basis.overlapping and too_few(found.basis.truth, found.basis.groups):
        reason = (
            f"{_samples_text(found.basis)} are too few to conclude anything, whatever the score."
        )
        found.reasons.append(reason)
        found.caution("too_few_samples", reason)
    _check_lengths(found, labelled)
    _restore_excluded(found, checks.excluded, labelled.data.answers.get("excluded") is False)
    _check_errors(found)
    _offer_test_set(found, labelled)
    return found


def _shows_within_batches(held_out: HeldOut, design: Design) -> bool:
    """Where the target varies inside the groups, they are not all the evidence that there is."""
    if not design.having("held_out") or not held_out.overlapping or not is_ahead(held_out):
        return False
    return holds_within(held_out, held_out.groups)


def _samples_text(held_out: HeldOut) -> str:
    text = counted(len(np.unique(held_out.groups)), "independent sample")
    if not held_out.truth.classes:
        return text
    sizes = groups_per_class(held_out.truth, held_out.groups)
    return f"{text} ({' against '.join(map(str, sizes[sizes > 0]))})"


def _in_training_too(labelled: LabelledCurves, design: Design, groups: Indices) -> Mask:
    """For each test curve, whether its group has training curves."""
    own = groups[design.positions(labelled.rows)]
    return np.isin(np.delete(own, labelled.training), own[labelled.training])


def _set_shared_aside(
    found: Judgement, labelled: LabelledCurves, design: Design, checks: Checks
) -> None:
    """A test curve whose sample is also in the training set tests nothing."""
    first = next(iter(design.having("held_out")), None)
    replicates = first is not None and first.are_replicates
    shared = _in_training_too(labelled, design, design.samples if replicates else design.copies)
    if not shared.any():
        return
    whole, rest = found.basis, found.basis[np.flatnonzero(~shared)]
    what = f"a sample ({wording.source(first)})" if first and replicates else "an identical curve"
    text = (
        f"{counted(int(shared.sum()), 'test curve shares', 'test curves share')} {what} with the "
        f"training set ({labelled.data.named(whole.rows[shared])}). The whole test set gives "
        f"{short_score(whole)}"
    )
    varied = len(np.unique(rest.truth.values)) > 1
    if varied and len(np.unique(rest.groups)) >= min(_FEWEST_TEST_SAMPLES, len(shared) / 2):
        found.basis = rest
        basis = f"the other {counted(len(rest.rows), 'test curve')}"
    elif checks.training:
        found.basis, basis = checks.training, "cross-validation among the training samples"
    else:
        found.basis, basis = replace(whole, groups=np.zeros_like(whole.groups)), "nothing"
    found.reasons.append(
        f"This rests on {basis}, as the test set shares samples with the training set."
    )
    found.caution("shared_test_samples", f"{text}, but the verdict rests on {basis}.")


def _compare_with_naive(
    found: Judgement, labelled: LabelledCurves, design: Design, checks: Checks
) -> None:
    naive, held_out = checks.naive, design.having("held_out")
    if naive is None or not held_out:
        return
    hangs = found.evidence == "unclear" and beats_guessing(naive)
    gap = found.basis.loss - naive.loss
    if naive.truth.classes:
        much = gap > 0.1 or (gap > 0.04 and naive.loss < _MUCH * found.basis.loss)
    else:
        much = naive.loss < _MUCH**2 * found.basis.loss
    if hangs or much:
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


def _look_for_other_causes(
    found: Judgement, labelled: LabelledCurves, design: Design, checks: Checks
) -> None:
    """Structures that the splits did not, or could not, keep whole."""
    name = labelled.target.name

    def doubt(code: str, structure: Structure, reason: str) -> None:
        found.doubt(code, reason, wording.question(structure), structure.stated)

    for each in design.having("confounded"):
        doubt("confounded", each, wording.confounding(each, name))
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
        in_both = _in_training_too(labelled, design, design.groups)
        if in_both.sum() - (len(in_both) - shared.sum()) > len(shared) / 4:
            parted.append((held_out[-1], checks.training))
    for each, across in parted:
        if across and not beats_guessing(across):
            reason = (
                f"With {wording.members(each)} kept together, the score is {short_score(across)}, "
                "which is not clearly better than guessing."
            )
            doubt("batches", each, reason)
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


def _check_lengths(found: Judgement, labelled: LabelledCurves) -> None:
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


def _restore_excluded(found: Judgement, excluded: HeldOut | None, must_count: bool) -> None:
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
    )
    which = counted(size, "excluded curve that looks", "excluded curves that look")
    reason = f"With the {which} like the others, the score is {short_score(both)}."
    # Where they are the model's own mistakes, the curves that stayed were chosen to suit it too.
    picked = size > len(np.unique(basis.rows)) / 20 and excluded.losses.mean() > 2 * basis.loss
    if found.evidence == "clear" and not beats_guessing(both, tuned=picked):
        question = Question(
            "excluded",
            "Were the curves excluded for a reason that has nothing to do with their predictions?",
            "Yes: leave them out",
            "No: count them",
        )
        found.doubt("excluded", reason, question, must_count)
    else:
        found.caution("excluded", reason)


def _check_errors(found: Judgement) -> None:
    basis = found.basis
    if found.evidence == "unclear":
        return
    if classes := basis.truth.classes:
        missed = np.flatnonzero((basis.truth.counts > 0) & (basis.confusion.diagonal() == 0))
        if len(missed):
            names = listing(f"'{classes[k]}'" for k in missed)
            found.caution("class_never_found", f"No curve of {names} was classified correctly.")
    elif not basis.overlapping and not (bias := scores(basis)["bias"]).low <= 0 <= bias.high:
        found.caution(
            "bias",
            f"Predictions for the test set are too {'high' if bias.value > 0 else 'low'}, by "
            f"{number(abs(bias.value))} on average (95% interval of the bias: {number(bias.low)} "
            f"to {number(bias.high)}).",
        )


def _offer_test_set(found: Judgement, labelled: LabelledCurves) -> None:
    data, plan = labelled.data, labelled.plan
    if plan.test or (plan.cv, plan.repeats) != (type(plan).cv, 1):
        return
    for condition in marked_test_sets(data)[:1]:
        name = condition.partition("=")[0]
        if name != labelled.target.name and name not in data.answers:
            found.caution(
                "test_set_unused",
                f"'{name}' seems to mark a test set, but all the curves were pooled.",
            )
            text = f"Should the curves with {condition} be kept aside as the test set?"
            question = Question(
                name, text, "Yes: test on them", "No: pool all the curves", condition
            )
            found.question = found.question or question
