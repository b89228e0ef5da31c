"""A validated recipe's views, gathered under their headings."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fdagui.data import (
    AnyCurves,
    Array,
    Curves,
    Indices,
    InputError,
    IrregularCurves,
    Target,
    within,
)
from fdagui.plugin import (
    CURVES,
    IMPORTANCE,
    Data,
    Fit,
    Line,
    Marks,
    Plot,
    Points,
    Text,
    View,
    view_helpers,
)
from fdagui.plugin.result import Evidence
from fdagui.plugin.views import Cell, Section
from fdagui.predict.design.views import design_views
from fdagui.predict.explain import importance
from fdagui.predict.explain.calibration import calibration_views
from fdagui.predict.explain.components import component_views, processed_coefficient_views
from fdagui.predict.explain.covariates import covariate_views
from fdagui.predict.explain.leverage import leverage_views
from fdagui.predict.explain.study import decision_text, study_views
from fdagui.predict.explain.subgroups import subgroup_views
from fdagui.predict.explain.wording import blend_table, in_plain_words
from fdagui.predict.model.novelty import novelty_of
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.ranking import ranking
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation import score_views
from fdagui.predict.validation.class_views import probability_views
from fdagui.predict.validation.labelled import LabelledCurves, present_classes
from fdagui.recipes.chain import Chain, as_input

_MOST_ODD = 10
"""So many of the most unusual curves are drawn, whichever others are left out."""


def first_views(result: ValidatedRecipe) -> list[View]:
    scores = score_views.score_table(result.scores, result.held_out)
    if result.plan.test and result.judgement.basis is not result.held_out:
        scores = replace(scores, title="Scores on the whole test set")
    return [scores, score_views.key_figure(result.held_out), _model_text(result)]


def further_sections(result: ValidatedRecipe, model: RecipeModel) -> tuple[Section, ...]:
    labelled, held_out = result.labelled, result.held_out
    curves, rows = labelled.training_curves, labelled.rows[labelled.training]
    target, axes = labelled.target[labelled.training], curves.axes
    main, parted = model.chains[0], result.plan.subgroups or result.plan.covariates
    profiles, own, processed, given = _step_views(main, curves, target, rows)
    own += _or_its_fault(lambda: component_views(labelled, main, given))
    leverage = _or_its_fault(lambda: leverage_views(result, main, given))
    matters = [
        *_or_its_fault(lambda: importance.importance_views(model, curves, target, rows)),
        *(
            importance.coefficient_views(result.coefficients, axes)
            if result.coefficients
            else _or_its_fault(lambda: processed_coefficient_views(model))
        ),
        *profiles,
        *importance.stability_views(result.fold_selections, axes),
    ]
    matters = _as_findings(matters, result.judgement.evidence)
    if len(model.chains) > 1 and own:
        own.insert(0, Text("The blend's main member", f"These views are of {model.chains[0]}."))
    oddest = _unusual(labelled, model)[1][:_MOST_ODD] if model.novelty else None
    shown = _curve_plots(
        CURVES, "Curves as read", labelled.curves, labelled.target, labelled.rows, oddest
    )
    if processed is not curves:
        shown += _curve_plots("processed", "Curves after preprocessing", processed, target, rows)
    contents = (
        ("comparison", "Comparison", comparison(result)),
        ("permutations", "Permutation test", _permutation_views(result)),
        ("study", "Study", study_views(result)),
        ("calibration", "Calibration", [*calibration_views(result), *leverage]),
        ("errors", "Errors", score_views.error_views(held_out, labelled.data, model.margin_at)),
        ("roc", "ROC", [*score_views.roc(held_out), *probability_views(held_out)]),
        ("covariates", "Covariates", covariate_views(result)),
        ("subgroups", "Subgroups" if parted else "Subjects", subgroup_views(result)),
        (IMPORTANCE, "What matters", matters),
        ("model", "Model", [*blend_table(result), *result.tuning, *own]),
        ("design", "Design", _design_views(labelled)),
        (CURVES, "Curves", shown),
        ("unusual", "Unusual curves", _or_its_fault(lambda: _unusual_views(labelled, model))),
        ("predictions", "Predictions", _or_its_fault(lambda: _prediction_views(result, model))),
    )
    return tuple(Section(title, tuple(views), key) for key, title, views in contents if views)


def _as_findings(views: list[View], evidence: Evidence) -> list[View]:
    """A model of noise relies on something too. Without evidence, no region is named."""
    if evidence == "clear":
        return views
    text = (
        "It has not been shown that this model predicts anything, so these views say only what it "
        "happens to use. They are not findings."
    )
    kept = (view for view in views if view.key != importance.REGIONS)
    # The strip would be drawn beneath the curves, far from this warning.
    return [
        Text("Not a finding", text, "no_evidence"),
        *(view for view in kept if not (isinstance(view, Plot) and view.strip)),
    ]


def _or_its_fault(make: Callable[[], list[View]]) -> list[View]:
    """These views run plugins on new values. A fault there must not keep a project from saving."""
    try:
        return make()
    except Exception as fault:
        return [Text("Not available", f"These views failed: {type(fault).__name__}: {fault}")]


def _design_views(labelled: LabelledCurves) -> list[View]:
    design, data = labelled.design, labelled.data
    if design is None or not design.structures:
        return []
    return design_views(data, data.target(labelled.target.name, labelled.target.goal), design)


def _model_text(result: ValidatedRecipe) -> Text:
    chains = result.final_fit.chains
    axes = result.labelled.data.curves.axes
    words = in_plain_words(chains, axes)
    lines = [f"{words[:1].upper()}{words[1:]}" + (f": {chains[0]}" if len(chains) == 1 else ".")]
    if names := result.plan.covariates:
        lines.append(f"With the covariates: {', '.join(names)}.")
    lines += filter(None, [decision_text(result)])
    searched = "; the search saw no held-out curve" if result.candidates else ""
    lines.append(f"Validated with {result.labelled.validation}{searched}.")
    if simplest := result.simplest:
        lines.append(
            "The simplest that did about as well in training: "
            f"{in_plain_words(simplest.final_fit.chains, axes)}. "
            f"On held-out curves: {simplest.headline}."
        )
    return Text("Model", "\n".join(lines))


def comparison(result: ValidatedRecipe) -> list[View]:
    if not result.candidates:
        return []
    table = ranking(result.candidates)
    caption = f"{table.caption} Auto's own figure includes the choice, and is the one to report."
    return [replace(table, title="Recipes that Auto tried", caption=caption)]


def _permutation_views(result: ValidatedRecipe) -> list[View]:
    if result.shuffled_losses is None:
        return []
    classes = bool(result.labelled.target.classes)
    return [score_views.permutation_plot(result.shuffled_losses, result.loss, classes)]


def _step_views(
    chain: Chain, curves: AnyCurves, target: Target, rows: Indices
) -> tuple[list[View], list[View], AnyCurves, Data]:
    """The steps' profiles along x and own views; the curves as last seen; the predictor's input."""
    profiles: list[View] = []
    own: list[View] = []
    data: Data = curves
    known = present_classes(target)[0]
    for step in chain.steps:
        if isinstance(data, Curves | IrregularCurves):
            curves = data
        try:
            own += [
                view_helpers.relinked(view, rows)
                for view in step.fit.views(as_input(step.method, data), known)
            ]
            if isinstance(data, Curves):
                profiles += _profile_plots(step.fit, data)
        except Exception as fault:
            own.append(
                Text(step.method.name(), f"Its views failed: {type(fault).__name__}: {fault}")
            )
        if step is not chain.steps[-1]:
            data = step.transform(data)
    return profiles, own, curves, data


def _profile_plots(fit: Fit, curves: Curves) -> list[View]:
    selection = fit.selection()
    marks = (Marks(selection.positions, label="selected"),) if selection else ()
    levels = {
        name: [Line(np.array(curves.span), np.full(2, level), f"{name} = {level:g}", None, True)]
        for name, level in fit.reference_levels().items()
    }
    return [
        Plot(
            name[:1].upper() + name[1:],
            curves.axes.x_label,
            name,
            (*view_helpers.along_x(curves.x, values, curves.axes), *marks, *levels.get(name, ())),
        )
        for name, values in fit.profiles().items()
    ]


def _curve_plots(
    key: str,
    title: str,
    curves: AnyCurves,
    target: Target,
    rows: Indices,
    always: Indices | None = None,
) -> list[View]:
    axes = curves.axes
    plots: list[View] = []
    for channel in view_helpers.shown_channels(curves):
        bundle = view_helpers.bundle(curves, channel, target, rows, always)
        caption = (
            f"{len(bundle.curves)} of the {len(curves):,} curves are drawn, with the extremes."
            if len(bundle.curves) < len(curves)
            else ""
        )
        plots.append(
            Plot(
                view_helpers.in_channel(title, axes, channel),
                axes.x_label,
                axes.y_label,
                (bundle,),
                caption,
                key=key,
            )
        )
    return plots


def _unusual(labelled: LabelledCurves, model: RecipeModel) -> tuple[Array, Indices]:
    """Every curve's distances relative to their limits, and those beyond them, farthest first."""
    first = model.chains[0].steps[: int(model.domain.own_lengths)]
    novelty, of_training = novelty_of(labelled, model.domain.span, first)
    distances = np.empty((len(labelled.rows), of_training.shape[1]))
    distances[labelled.training] = of_training
    if len(tested := np.setdiff1d(np.arange(len(distances)), labelled.training)):
        distances[tested] = novelty.distances(within(labelled.curves[tested], *model.domain.span))
    relative = distances / np.where(novelty.limits > 0, novelty.limits, 1)
    marked = np.flatnonzero(novelty.beyond(distances))
    return relative, marked[np.argsort(-relative[marked].max(axis=1), kind="stable")]


def _unusual_views(labelled: LabelledCurves, model: RecipeModel) -> list[View]:
    (relative, marked), rows, target = _unusual(labelled, model), labelled.rows, labelled.target
    limits = Line(np.array([0.0, 1, 1]), np.array([1.0, 1, 0]), "limits", None, dashed=True)
    plot = Plot(
        "Distance from the other curves",
        "T² (relative to its limit)",
        "residual distance (relative to its limit)",
        (limits, Points(relative[:, 0], relative[:, 1], colour=target, rows=rows)),
        "Far right: an extreme case of the usual variation. High up: a shape that the others lack.",
    )
    columns: dict[str, list[Cell]] = {
        "id": [labelled.data.ids[row] for row in rows[marked]],
        "T² / limit": relative[marked, 0].tolist(),
        "residual / limit": relative[marked, 1].tolist(),
    }
    caption = (
        "They were not left out. A few ordinary curves in a hundred pass the limits by chance."
    )
    return [
        plot,
        *(
            [view_helpers.table_of("Beyond the limits", columns, rows[marked], caption)]
            if len(marked)
            else []
        ),
    ]


def _prediction_views(result: ValidatedRecipe, model: RecipeModel) -> list[View]:
    data, truth = result.labelled.data, result.held_out.truth
    rows, first, _ = score_views.by_curve(result.held_out)
    values = truth.values[first].tolist()
    columns: dict[str, list[Cell]] = {
        "id": [data.ids[row] for row in rows],
        "observed": [truth.classes[k] for k in values] if truth.classes else values,
        **score_views.answer_columns(result.held_out),
    }
    caption = "Each was made by a model that had not seen the curve; repeats are averaged."
    views: list[View] = [view_helpers.table_of("Held-out predictions", columns, rows, caption)]
    if len(result.unlabelled_rows):
        title = f"Curves with no {truth.name}"
        try:
            table = model.assess(data.take(result.unlabelled_rows)).table
            views.insert(
                0, replace(view_helpers.relinked(table, result.unlabelled_rows), title=title)
            )
        except InputError as error:
            views.insert(0, Text(title, f"They could not be predicted. {error}"))
    return views
