"""Results in a lab scientist's words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from fdagui.analysis.chain import Chain, FittedStep
from fdagui.analysis.metrics import HeldOut, Score
from fdagui.analysis.splits import INNER_FOLDS
from fdagui.analysis.study import Study
from fdagui.data import Axes, counted
from fdagui.plugin.views import shown

if TYPE_CHECKING:
    from fdagui.analysis.result import Result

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
_SURNAMES = ("Fourier", "Gaussian", "Bayes", "Fisher")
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


def headline(scores: Mapping[str, Score]) -> str:
    if score := scores.get("accuracy"):
        found, chance = (
            f"{percent(score.value)} correct ({_percent_range(score)})",
            percent(score.chance),
        )
    else:
        score = scores["rmse"]
        found, chance = f"RMSE {number(score.value)} ({_number_range(score)})", number(score.chance)
    return f"{found}; guessing: {chance}"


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


def in_plain_words(chains: Sequence[Chain], axes: Axes) -> str:
    if len(chains) > 1:
        return f"a blend of {len(chains)} models"
    noun = {"nm": "wavelength", "µm": "wavelength", "1/cm": "wavenumber", "cm⁻¹": "wavenumber"}.get(
        axes.x_unit, "point"
    )
    noun = axes.x_name.lower() if axes.x_name.lower() in ("wavelength", "wavenumber") else noun
    parts = []
    for step in chains[0].steps:
        selection, name = step.fit.selection(), mid_sentence(step.method.name())
        if selection:
            parts.append(counted(len(selection.columns), noun))
        if selection is not step.fit:
            size = step.settings.get("components")
            parts.append(
                f"{name} with {counted(size, 'component')}" if isinstance(size, int) else name
            )
    return _joined(parts)


def _joined(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def references(chains: Iterable[Chain]) -> tuple[str, ...]:
    citations = (step.method.citation for chain in chains for step in chain.steps)
    return tuple(dict.fromkeys(filter(None, citations)))


def steps_text(chain: Chain, cited: Sequence[str]) -> str:
    def one(step: FittedStep) -> str:
        settings = str(step).removeprefix(step.method.id).strip("()").replace("=", " = ")
        name = mid_sentence(step.method.name())
        if settings:
            name = f"{name[:-1]}; {settings})" if name.endswith(")") else f"{name} ({settings})"
        citation = step.method.citation
        return f"{name} [{cited.index(citation) + 1}]" if citation else name

    return ", followed by ".join(map(one, chain.steps))


def mid_sentence(title: str) -> str:
    """Without its capital, unless it starts with an abbreviation or a person's name."""
    word = title.split()[0]
    plain = word[1:].islower() and word.isalpha() and word not in _SURNAMES
    return title[0].lower() + title[1:] if plain else title


def data_text(study: Study) -> str:
    target = study.target
    if not target.classes:
        spread = f"range {number(target.values.min())} to {number(target.values.max())}"
    elif len(target.classes) > 6:
        counts = target.counts
        spread = f"{len(counts)} classes of {counts.min()} to {counts.max()} curves"
    else:
        spread = "; ".join(
            f"{name}, n = {n}" for name, n in zip(target.classes, target.counts, strict=True)
        )
    used = "" if len(target) == len(study.data) else f", of which {len(target):,} were used"
    return f"The data were {study.data.summary}{used}. The response was {target.name} ({spread})."


def validation_text(study: Study) -> str:
    stratified = (
        ", stratified by class"
        if study.target.classes and not study.plan.test and study.plan.cv != "loo"
        else ""
    )
    text = (
        f"Performance was estimated with {study.validation}{stratified} (seed {study.plan.seed})."
    )
    if (count := int(study.groups.max()) + 1) < len(study.groups):
        shared = (
            f"Curves with the same {study.group_column}"
            if study.group_column
            else "Identical or replicate curves"
        )
        where = (
            "within the training set" if study.plan.test else f"in every split ({count:,} groups)"
        )
        text += f" {shared} were kept together {where}."
    return text


def methods_text(result: "Result") -> str:
    fitted, cited = result.fitted, result.references
    chains = [steps_text(chain, cited) for chain in fitted.chains]
    model = f"The model was {chains[0]}."
    if len(chains) > 1:
        parts = "; ".join(
            f"{chain} (weight {w:.2f})" for w, chain in zip(fitted.weights, chains, strict=True)
        )
        model = f"The model was a weighted mean of {len(chains)} models: {parts}."
    sentences = [data_text(result.study), model]
    if result.candidates:
        sentences.append(
            f"It was chosen from {counted(len(result.candidates), 'candidate recipe')} by "
            "non-negative least squares on their cross-validated predictions, and this whole "
            "search was repeated within each training set."
        )
    sentences += [
        validation_text(result.study),
        "Every learned step was fitted on the training curves alone. Settings that were not fixed "
        f"were chosen within each training set, by {INNER_FOLDS}-fold cross-validation or, where a "
        "closed form exists, by leaving out one sample at a time.",
        "The 95% intervals count independent samples and allow for the overlap between folds.",
    ]
    if result.shuffled_losses is not None:
        shuffles = counted(len(result.shuffled_losses), "permutation")
        sentences.append(f"The whole analysis was repeated on {shuffles} of the response.")
    return " ".join(sentences)
