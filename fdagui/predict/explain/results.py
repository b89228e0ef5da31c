"""A validated recipe as the Result that every interface shows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from fdagui.plugin import Later, Result, Table, Text, View
from fdagui.plugin.result import Request
from fdagui.predict.design.wording import description
from fdagui.predict.explain import sections, wording
from fdagui.predict.explain.calibration import calibration_views
from fdagui.predict.explain.study import decision_text
from fdagui.predict.ranking import ranking
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation import metrics, score_views, verdict
from fdagui.predict.validation.all_scores import all_scores
from fdagui.predict.validation.detection import positive_class
from fdagui.predict.validation.gain import Gain
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.text import AUTO
from fdagui.resources import one_blas_thread

Made = TypeVar("Made")


def result_of(validated: ValidatedRecipe) -> Result:
    """The model and the views take more fits than the validation, so they are left for later."""
    labelled = validated.labelled
    model: Later[Any] = _later(lambda: validated.final_fit.model(labelled, validated.recipe))
    cited = wording.references(validated.final_fit.chains)
    return with_summary(
        replace(
            in_words(validated),
            views=_later(lambda: sections.first_views(validated)),
            further=_later(lambda: sections.further_sections(validated, model.get())),
            printed=_later(lambda: _printed(validated)),
            methods_text=wording.methods_text(validated, cited),
            references=cited,
            description=validated.bare_model.description,
            models={"the model": model},
        ).with_cards()
    )


def result_so_far(validated: ValidatedRecipe) -> Result:
    """Auto while it searches."""
    table = replace(ranking(validated.candidates), title="Recipes tried so far", caption="")
    return replace(in_words(validated), views=(table,))


def in_words(validated: ValidatedRecipe) -> Result:
    """All that needs no method's code."""
    labelled, judged = validated.labelled, validated.judgement
    basis = judged.basis
    scores = validated.scores if basis is validated.held_out else metrics.scores(basis)
    rates, covariates = verdict.detection_text(basis), validated.plan.covariates
    batches = bool(labelled.design and labelled.design.are_batches(basis.rows, basis.groups))
    return Result(
        labelled.data,
        judged.qualifier + (rates.capitalize() or verdict.headline(scores, basis.balanced)),
        verdict.verdict(
            basis, judged.evidence, judged.reasons, validated.p_value, covariates, batches
        ),
        cautions=judged.cautions,
        evidence=judged.evidence,
        question=judged.question,
        samples=judged.samples,
        design_text=description(labelled.design) if labelled.design else "",
        notes=(*labelled.data.notes, *labelled.notes, *validated.run_notes),
        title=f"Predicting {labelled.target.name} from {labelled.data.name}",
        name="Best model" if validated.recipe == AUTO else validated.recipe,
        brief=judged.qualifier + (rates or verdict.score_text(scores, basis.balanced)),
        children=validated.candidates,
        child_remarks=tuple("Simplest" * (c is validated.simplest) for c in validated.candidates),
        details=validated,
        request=_request(validated),
    )


def with_summary(result: Result) -> Result:
    """With its entry among the `results` of `fdagui run --json`."""
    validated: ValidatedRecipe = result.details
    held_out, alone = validated.held_out, validated.checks.covariates_alone
    optional: dict[str, Any] = {
        "selected_channels": validated.selected_channels or None,
        "p_value": validated.p_value,
        "threshold": validated.threshold,
        "covariates": validated.plan.covariates or None,
        "covariates_alone": alone and {name: s.value for name, s in all_scores(alone).items()},
        "added_p_value": alone and Gain(held_out, alone).p_value,
        "design": description(validated.design) if validated.design else None,
        "question": {"key": asked.key, "text": asked.text} if (asked := result.question) else None,
        "simplest": validated.simplest.recipe if validated.simplest else None,
    }
    if classes := held_out.truth.classes:
        optional |= {"classes": list(classes), "confusion": held_out.confusion}
        optional["positive"] = None if (k := positive_class(held_out)) is None else classes[k]
    summary = {
        "target": held_out.truth.name,
        "recipe": validated.recipe,
        "model": result.description,
        "verdict": result.verdict,
        "evidence": result.evidence,
        "samples": result.samples,
        "cautions": result.cautions,
        "metrics": validated.metrics,
        "intervals": validated.intervals,
        "chance": validated.chance,
        "selected": validated.selected,
        **{key: value for key, value in optional.items() if value is not None},
    }
    return replace(result, summary=summary)


def _later(work: Callable[[], Made]) -> Later[Made]:
    def limited(_: object) -> Made:
        with one_blas_thread:
            return work()

    return Later(limited)


def _request(validated: ValidatedRecipe) -> Request:
    plan = validated.plan
    settings = {"target": plan.target, "recipe": validated.recipe, **plan_options(plan)}
    # Another recipe in the same comparison may have settled the task.
    if validated.task != validated.labelled.data.target(plan.target).goal:
        settings["task"] = validated.task
    return Request("run", settings, plan.seed)


def plan_options(plan: Plan) -> dict[str, Any]:
    """As an analysis's fields: the validation, and whatever else is not the default."""
    unused = ("target", "seed", "cv", "repeats") if plan.test else ("target", "seed")
    return {
        "task" if name == "goal" else name: value
        for name, value in vars(plan).items()
        if name not in unused and (name == "cv" or value != getattr(Plan, name))
    }


def _printed(validated: ValidatedRecipe) -> list[View]:
    views: list[View] = [
        Text("Model", validated.bare_model.description),
        Text("Validation", validated.labelled.validation),
    ]
    if selected := validated.selected:
        channels = validated.selected_channels or [""] * len(selected)
        at = validated.labelled.data.curves.axes.at
        places = (f"{c} {at(x)}".strip() for x, c in zip(selected, channels, strict=True))
        views.append(Text("Selected", ", ".join(places)))
    if simplest := validated.simplest:
        words = f"{simplest.description}: {simplest.headline}"
        views.append(Text("Simplest that does about as well", words))
    if rule := decision_text(validated):
        views.append(Text("Threshold", rule))
    held_out = validated.held_out
    tables = score_views.score_table(validated.scores, held_out), score_views.key_figure(held_out)
    views += (view for view in tables if isinstance(view, Table))
    views += calibration_views(validated)[:1]
    return views + sections.comparison(validated)
