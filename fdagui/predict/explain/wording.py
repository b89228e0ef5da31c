"""A model and its validation in words, up to the methods paragraph."""

from collections.abc import Iterable, Sequence

from fdagui.data import Axes, counted
from fdagui.plugin import Table, Value
from fdagui.plugin.views import METHODS
from fdagui.predict.design.wording import members
from fdagui.predict.explain.study import study_sentences
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.splits import INNER_FOLDS
from fdagui.predict.validation.verdict import number
from fdagui.recipes import chain as chaining
from fdagui.recipes.chain import Chain, FittedStep
from fdagui.recipes.text import RecipeStep
from fdagui.recipes.wording import settings_in_words

_SURNAMES = ("Fourier", "Gaussian", "Bayes", "Fisher")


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
    return chaining.references(step for chain in chains for step in chain.steps)


def steps_text(steps: Iterable[FittedStep], cited: Sequence[str] = ()) -> str:
    return ", then ".join(_step_text(step, cited) for step in steps)


def _step_text(step: FittedStep, cited: Sequence[str], settings: bool = True) -> str:
    """With every setting that matters, defaults too, so that a stranger can repeat it."""
    text = mid_sentence(step.method.name())
    if cited and (citation := step.method.citation):
        text += f" [{cited.index(citation) + 1}]"
    phrases = dict(step.method.phrases)
    each = [
        phrases.get((name, value)) or _setting_text(step, name, value)
        for name, value in step.settings.items()
        if settings and value is not None
    ]
    return f"{text} ({', '.join(each)})" if each else text


def _setting_text(step: FittedStep, name: str, value: Value) -> str:
    if isinstance(value, str | bool):
        said = value if isinstance(value, str) else "yes" if value else "no"
        return f"{name.replace('_', ' ')}: {said}"
    rounded = float(f"{value:.4g}") if isinstance(value, float) else value
    return settings_in_words(RecipeStep(type(step.method), {name: (rounded,)}))


def _model_text(chains: Sequence[Chain], cited: Sequence[str]) -> str:
    if len(chains) == 1:
        *first, last = (_step_text(step, cited) for step in chains[0].steps)
        processed = f"The curves were processed by {', then '.join(first)}. " if first else ""
        return f"{processed}The response was predicted by {last}."

    def named(steps: Iterable[FittedStep]) -> str:
        return _joined(list(dict.fromkeys(_step_text(step, cited, False) for step in steps)))

    before = [step for chain in chains for step in chain.steps[:-1]]
    processed = f", after different combinations of {named(before)}" if before else ""
    return (
        f"The response was predicted by a weighted mean of {len(chains)} models, which used "
        f"{named(chain.steps[-1] for chain in chains)}{processed}. The table of the blend gives "
        "their settings and weights."
    )


def blend_table(result: ValidatedRecipe) -> list[Table]:
    fit = result.final_fit
    cells = tuple(
        (weight, steps_text(chain.steps))
        for weight, chain in zip(fit.weights.tolist(), fit.chains, strict=True)
    )
    table = Table(
        "The blend", ("Weight", "Steps and settings"), cells, key=METHODS, probabilities=(0,)
    )
    return [table] if len(cells) > 1 else []


def mid_sentence(title: str) -> str:
    """Without its capital, unless it starts with an abbreviation or a person's name."""
    word = title.split()[0]
    plain = word[1:].islower() and word.isalpha() and word not in _SURNAMES
    return title[0].lower() + title[1:] if plain else title


def data_text(labelled: LabelledCurves) -> str:
    target = labelled.target
    if not target.classes:
        spread = f"range {number(target.values.min())} to {number(target.values.max())}"
    elif len(target.classes) > 6:
        counts = target.counts
        spread = f"{len(counts)} classes of {counts.min()} to {counts.max()} curves"
    else:
        spread = "; ".join(
            f"{name}, n = {n}" for name, n in zip(target.classes, target.counts, strict=True)
        )
    used = "" if len(target) == len(labelled.data) else f", of which {len(target):,} were used"
    return (
        f"The data were {labelled.data.summary}{used}. The response was {target.name} ({spread})."
    )


def validation_text(labelled: LabelledCurves) -> str:
    seed = labelled.plan.seed
    stratified = (
        ", stratified by class"
        if labelled.target.classes and not labelled.plan.test and labelled.plan.cv != "loo"
        else ""
    )
    text = f"Performance was estimated with {labelled.validation}{stratified} (seed {seed})."
    if (count := int(labelled.groups.max()) + 1) < len(labelled.groups):
        held_out = labelled.design.having("held_out") if labelled.design else []
        who = " and ".join(dict.fromkeys(map(members, held_out))) or "identical curves"
        where = (
            "within the training set"
            if labelled.plan.test
            else f"in every split ({count:,} groups)"
        )
        text += f" {who[0].upper()}{who[1:]} were kept together {where}."
    if labelled.balanced:
        text += " Classes were weighted equally in tuning and in the decision rule."
    return text


def methods_text(result: ValidatedRecipe, cited: Sequence[str]) -> str:
    labelled = result.labelled
    sentences = [data_text(labelled), _model_text(result.final_fit.chains, cited)]
    if result.candidates:
        sentences.append(
            f"The search tried {counted(len(result.candidates), 'recipe')}, and weighted them by "
            "their cross-validated loss within the training curves and by fixed prior weights. "
            "This whole search was repeated within each training set."
        )
    sentences.append(f"The final model was fitted to {counted(len(labelled.training), 'curve')}.")
    sentences += [
        validation_text(result.labelled),
        "Every learned step was fitted on the training curves alone. Settings that were not fixed "
        f"were chosen within each training set, by {INNER_FOLDS}-fold cross-validation or, where a "
        "closed form exists, by leaving out one sample at a time, taking the fewest components or "
        "points within a standard error of the best.",
        "The 95% intervals count independent samples and allow for the overlap between folds.",
        *study_sentences(result),
    ]
    if result.shuffled_losses is not None:
        shuffles = counted(len(result.shuffled_losses), "permutation")
        sentences.append(f"The whole analysis was repeated on {shuffles} of the response.")
    return " ".join(sentences)
