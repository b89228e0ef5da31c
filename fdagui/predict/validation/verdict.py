"""Held-out scores in a lab scientist's words."""

from collections.abc import Mapping, Sequence

import numpy as np

from fdagui.data import counted, listing
from fdagui.plugin.result import Evidence
from fdagui.plugin.views import shown
from fdagui.predict.validation import metrics
from fdagui.predict.validation.detection import rates
from fdagui.predict.validation.metrics import HeldOut, Score

METRIC_NAMES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "recall": "Recall (balanced accuracy)",
    "precision": "Precision",
    "auc": "AUC",
    "rmse": "RMSE",
    "r2": "R²",
    "mae": "MAE",
    "bias": "Bias",
    "rpd": "RPD",
    "sep": "SEP",
    "slope": "Slope",
    "intercept": "Intercept",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "brier": "Brier score",
}
_UNBALANCED = 2.0
"""The ratio of largest to smallest class from which plain accuracy can flatter."""


def percent(share: float) -> str:
    """Rounded, but never to a perfect score that was not reached."""
    return f"{min(share * 100, 99.9):.1f}%" if 0.995 <= share < 1 else f"{share:.0%}"


def number(value: float) -> str:
    return shown(float(f"{value:.3g}"))


def _percent_range(score: Score) -> str:
    return f"{percent(score.low)[:-1]}–{percent(score.high)}"


def _number_range(score: Score) -> str:
    return f"{number(score.low)}–{number(score.high)}"


def main_score(scores: Mapping[str, Score], balanced: bool = False) -> Score:
    name = "balanced_accuracy" if balanced else "accuracy"
    return scores.get(name) or scores["rmse"]


def score_text(scores: Mapping[str, Score], balanced: bool = False) -> str:
    """Such as '97% correct (94–99%)'."""
    score = main_score(scores, balanced)
    if "accuracy" not in scores:
        return f"RMSE {number(score.value)} ({_number_range(score)})"
    return f"{percent(score.value)} correct{' per class' * balanced} ({_percent_range(score)})"


def short_score(held_out: HeldOut) -> str:
    """Such as '97% correct'."""
    if not held_out.truth.classes:
        return f"an RMSE of {number(held_out.loss**0.5)}"
    return f"{percent(1 - held_out.loss)} correct{' per class' * held_out.balanced}"


def headline(scores: Mapping[str, Score], balanced: bool = False) -> str:
    chance = main_score(scores, balanced).chance
    guessing = percent(chance) if "accuracy" in scores else number(chance)
    return f"{score_text(scores, balanced)}; guessing: {guessing}"


def detection_text(held_out: HeldOut, in_full: bool = False) -> str:
    """Such as 'sensitivity 91% (80–97%), specificity 84% (78–89%)', if a class is to be found."""
    found = {} if held_out.positive is None else rates(held_out, held_out.positive)
    if held_out.positive is None or not {"sensitivity", "specificity"} <= set(found):
        return ""
    (hit, hits), (rest, rests) = (
        (percent(found[name].value), _percent_range(found[name]))
        for name in ("sensitivity", "specificity")
    )
    if not in_full:
        return f"sensitivity {hit} ({hits}), specificity {rest} ({rests})"
    return (
        f"the sensitivity for {held_out.truth.classes[held_out.positive]} is {hit} (95% interval "
        f"{hits}) and the specificity {rest} ({rests})"
    )


def _area(score: Score) -> str:
    return f"{score.value:.2f} ({score.low:.2f}–{score.high:.2f})"


def verdict(
    held_out: HeldOut,
    evidence: Evidence,
    reasons: Sequence[str],
    p_value: float | None,
    covariates: Sequence[str],
    in_batches: bool,
) -> str:
    found, name = metrics.scores(held_out), held_out.truth.name
    others = listing(covariates)
    claim = f"the curves add to {others} in predicting" if covariates else "this model predicts"
    opening = {
        "clear": f"The curves{f', with {others},' if covariates else ''} predict {name}",
        "unclear": f"There is no clear evidence that {claim} {name}",
        "doubtful": f"Whether the curves predict {name} depends on how the experiment was run",
    }[evidence]
    samples, curves = len(np.unique(held_out.groups)), len(np.unique(held_out.rows))
    tested = "held-out curves"
    if samples < curves:
        unit = ("separate batch", "separate batches") if in_batches else ("independent sample",)
        tested += f" from {counted(samples, *unit)}"
    if said := detection_text(held_out, True):
        figures = f"on {tested}, {said}; the AUC is {_area(found['auc'])}"
    elif held_out.truth.classes:
        figures = _class_figures(held_out, found, tested)
    else:
        score = found["rmse"]
        figures = (
            f"the typical error (RMSE) on {tested} is {_with_unit(score.value, held_out)} "
            f"(95% interval {_number_range(score)}), where guessing the mean gives "
            f"{number(score.chance)}"
        )
    test = [] if p_value is None else [f"Permutation test: p = {p_value:.2g}."]
    return " ".join([f"{opening}: {figures}.", *reasons, *test])


def _with_unit(value: float, held_out: HeldOut) -> str:
    return f"{number(value)} {held_out.truth.unit}".strip()


def _class_figures(held_out: HeldOut, scores: Mapping[str, Score], tested: str) -> str:
    score = main_score(scores, held_out.balanced)
    figures = (
        f"{percent(score.value)} of {tested} were classified correctly (95% interval "
        f"{_percent_range(score)}), where guessing gets {percent(score.chance)}"
    )
    counts = held_out.truth.counts[held_out.truth.counts > 0]
    if held_out.balanced:
        figures = f"with every class weighted equally, {figures}"
        if area := scores.get("auc"):
            figures += f"; the AUC is {_area(area)}"
    elif counts.max() >= _UNBALANCED * counts.min():
        equal = scores["balanced_accuracy"]
        figures += (
            f"; with every class weighted equally, {percent(equal.value)} "
            f"({_percent_range(equal)}) against {percent(equal.chance)}"
        )
    return figures
