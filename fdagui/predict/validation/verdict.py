"""Held-out scores in a lab scientist's words."""

from collections.abc import Mapping

from fdagui.plugin.views import shown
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


def score_text(scores: Mapping[str, Score]) -> str:
    """Such as '97% correct (94–99%)'."""
    if score := scores.get("accuracy"):
        return f"{percent(score.value)} correct ({_percent_range(score)})"
    return f"RMSE {number(scores['rmse'].value)} ({_number_range(scores['rmse'])})"


def headline(scores: Mapping[str, Score]) -> str:
    score = scores.get("accuracy")
    chance = percent(score.chance) if score else number(scores["rmse"].chance)
    return f"{score_text(scores)}; guessing: {chance}"


def verdict(held_out: HeldOut, scores: Mapping[str, Score], p_value: float | None = None) -> str:
    truth = held_out.truth
    if truth.classes:
        score, balanced = scores["accuracy"], scores["balanced_accuracy"]
        evident = score.low > score.chance or balanced.low > balanced.chance
        figures = (
            f"{percent(score.value)} of held-out curves were classified correctly (95% interval "
            f"{_percent_range(score)}), where guessing gets {percent(score.chance)}"
        )
        counts = truth.counts[truth.counts > 0]
        if counts.max() >= _UNBALANCED * counts.min():
            figures += (
                f"; with every class weighted equally, {percent(balanced.value)} "
                f"({_percent_range(balanced)}) against {percent(balanced.chance)}"
            )
    else:
        score = scores["rmse"]
        evident = "r2" in scores and scores["r2"].low > 0
        figures = (
            f"the typical error (RMSE) on held-out curves is {number(score.value)} (95% interval "
            f"{_number_range(score)}), where guessing the mean gives {number(score.chance)}"
        )
    opening = (
        "The curves predict" if evident else "There is no clear evidence that this model predicts"
    )
    test = "" if p_value is None else f" Permutation test: p = {p_value:.2g}."
    return f"{opening} {truth.name}: {figures}.{test}"
