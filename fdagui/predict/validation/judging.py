"""From held-out predictions to evidence, cautions and the one question."""

from dataclasses import replace

import numpy as np

from fdagui.data import Mask, Question, counted, listing
from fdagui.data.amounts import read_amounts
from fdagui.data.columns import is_numeric
from fdagui.predict.design import wording
from fdagui.predict.design.candidates import marked_test_sets
from fdagui.predict.design.groups import groups_per_class
from fdagui.predict.design.structure import Design
from fdagui.predict.validation.causes import (
    check_confounding,
    check_lengths,
    compare_with_naive,
    in_training_too,
    look_for_other_causes,
    restore_excluded,
)
from fdagui.predict.validation.checks import Checks
from fdagui.predict.validation.decision import fewest_to_reach
from fdagui.predict.validation.detection import rates
from fdagui.predict.validation.evidence import (
    beats_guessing,
    shows_within_groups,
    too_few,
)
from fdagui.predict.validation.gain import Gain
from fdagui.predict.validation.judgement import Judgement
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut, scores
from fdagui.predict.validation.verdict import number, short_score

_FEWEST_TEST_SAMPLES = 5


def judge(labelled: LabelledCurves, held_out: HeldOut, checks: Checks) -> Judgement:
    found, design = Judgement(held_out), labelled.design
    if design and labelled.plan.test:
        _set_shared_aside(found, labelled, design, checks)
    tuned = found.basis is checks.training
    found.evidence = "clear" if beats_guessing(found.basis, tuned) else "unclear"
    batched = design and design.having("held_out") and found.basis.overlapping
    if batched and found.evidence == "unclear" and shows_within_groups(found.basis):
        found.evidence = "clear"
        found.reasons.append("There are few batches, but the predictions hold inside them too.")
    adds = _compare_with_covariates(found, labelled, held_out, checks)
    if design and adds:
        compare_with_naive(found, labelled, design, checks)
        if found.evidence == "clear":
            look_for_other_causes(found, labelled, design, checks)
    _count_samples(found)
    check_lengths(found, labelled)
    restore_excluded(found, checks.excluded, labelled.data.answers.get("excluded") is False)
    _check_errors(found)
    _check_threshold(found, labelled)
    _name_limits(found, labelled)
    _offer_test_set(found, labelled)
    return found


def judge_design(labelled: LabelledCurves, predicts: bool) -> Judgement:
    """For an analysis that has made its own test of whether the curves predict the target."""
    nothing = np.zeros_like(labelled.target.matrix)
    basis = HeldOut(labelled.rows, labelled.target, nothing, labelled.groups, overlapping=True)
    found = Judgement(basis, "clear" if predicts else "unclear")
    if labelled.design and predicts:
        check_confounding(found, labelled, labelled.design)
    _count_samples(found)
    check_lengths(found, labelled)
    return found


def _compare_with_covariates(
    found: Judgement, labelled: LabelledCurves, held_out: HeldOut, checks: Checks
) -> bool:
    """False where a good score is the covariates' alone, and so no evidence for the curves."""
    if (alone := checks.covariates_alone) is None:
        return True
    counted_ones = np.flatnonzero(np.isin(held_out.rows, found.basis.rows))
    kept = counted_ones if len(counted_ones) else np.arange(len(held_out.rows))
    gain, names = Gain(held_out[kept], alone[kept]), labelled.plan.covariates
    found.reasons.append(gain.text(names))
    if gain.is_clear or found.evidence == "unclear":
        return True
    found.evidence = "unclear"
    text = f"The score may be due to {listing(names)} alone: the curves add nothing clear."
    found.caution("covariates_suffice", text)
    return False


def _check_threshold(found: Judgement, labelled: LabelledCurves) -> None:
    aim, basis = labelled.aim, found.basis
    if aim is None or basis.positive is None or not (wanted := aim.sensitivity or aim.specificity):
        return
    name, truth = "sensitivity" if aim.sensitivity else "specificity", labelled.target
    side = (truth.values == aim.positive) == bool(aim.sensitivity)
    samples = len(np.unique(labelled.groups[labelled.training][side[labelled.training]]))
    if samples < (needed := fewest_to_reach(wanted)):
        text = (
            f"A threshold for a {name} of {wanted * 100:g}% takes at least {needed} independent "
            f"samples {'of' if aim.sensitivity else 'other than'} {truth.classes[aim.positive]} "
            f"to set, and there are {samples}."
        )
        found.caution("threshold_uncertain", text)
    elif (reached := rates(basis, aim.positive).get(name)) and reached.high < wanted:
        text = f"The {name} on held-out curves is clearly below the {wanted * 100:g}% wanted."
        found.caution("threshold_missed", text)


def _count_samples(found: Judgement) -> None:
    if found.basis.overlapping and too_few(found.basis.truth, found.basis.groups):
        found.reasons.append(
            f"{_samples_text(found.basis)} are too few to conclude anything, whatever the score."
        )
        text = "Too few independent samples: more curves of the same ones will not help."
        found.caution("too_few_samples", text)


def _samples_text(held_out: HeldOut) -> str:
    text = counted(len(np.unique(held_out.groups)), "independent sample")
    if not held_out.truth.classes:
        return text
    sizes = groups_per_class(held_out.truth, held_out.groups)
    return f"{text} ({' against '.join(map(str, sizes[sizes > 0]))})"


def _set_shared_aside(
    found: Judgement, labelled: LabelledCurves, design: Design, checks: Checks
) -> None:
    """A test curve whose sample is also in the training set tests nothing."""
    first = next(iter(design.having("held_out")), None)
    replicates = first is not None and first.are_replicates
    shared = in_training_too(labelled, design, design.samples if replicates else design.copies)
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


def _name_limits(found: Judgement, labelled: LabelledCurves) -> None:
    """Amounts that were typed as '<LOD' or '>100'."""
    data, target = labelled.data, labelled.target
    if target.classes or is_numeric(column := data.columns[target.name]):
        return
    amounts, answer = read_amounts(column), data.answers.get("limit")

    def which(cells: Mask) -> str:
        typed = listing(map(repr, np.unique(column[cells]).tolist()))
        return f"{counted(int(cells.sum()), 'curve has', 'curves have')} {typed} for {target.name}"

    if (left_out := amounts.above | (amounts.below & (not answer))).any():
        found.caution("detection_limit", f"{which(left_out)}, which is no amount: left out.")
    if amounts.below.any() and answer:
        found.caution("detection_limit", f"{which(amounts.below)}: counted as 0, as you said.")
    elif amounts.below.any() and answer is None:
        text = f"{which(amounts.below)}. Should that count as 0?"
        question = Question("limit", text, "Yes: count it as 0", "No: leave those curves out")
        found.question = found.question or question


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
