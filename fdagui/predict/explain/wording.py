"""A model and its validation in words, up to the methods paragraph."""

from collections.abc import Iterable, Sequence

from fdagui.data import Axes, counted
from fdagui.predict.design.wording import members
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.splits import INNER_FOLDS
from fdagui.predict.validation.verdict import number
from fdagui.recipes import chain as chaining
from fdagui.recipes.chain import Chain, FittedStep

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
    fitted = result.final_fit
    chains = [steps_text(chain, cited) for chain in fitted.chains]
    model = f"The model was {chains[0]}."
    if len(chains) > 1:
        parts = "; ".join(
            f"{chain} (weight {w:.2f})" for w, chain in zip(fitted.weights, chains, strict=True)
        )
        model = f"The model was a weighted mean of {len(chains)} models: {parts}."
    sentences = [data_text(result.labelled), model]
    if result.candidates:
        sentences.append(
            f"It was chosen from {counted(len(result.candidates), 'candidate recipe')} by "
            "non-negative least squares on their cross-validated predictions, and this whole "
            "search was repeated within each training set."
        )
    sentences += [
        validation_text(result.labelled),
        "Every learned step was fitted on the training curves alone. Settings that were not fixed "
        f"were chosen within each training set, by {INNER_FOLDS}-fold cross-validation or, where a "
        "closed form exists, by leaving out one sample at a time, taking the fewest components or "
        "points within a standard error of the best.",
        "The 95% intervals count independent samples and allow for the overlap between folds.",
    ]
    if result.shuffled_losses is not None:
        shuffles = counted(len(result.shuffled_losses), "permutation")
        sentences.append(f"The whole analysis was repeated on {shuffles} of the response.")
    return " ".join(sentences)
