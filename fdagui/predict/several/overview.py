"""A validation of several targets at a glance."""

from collections.abc import Sequence
from dataclasses import replace

from fdagui.data import listing
from fdagui.plugin import Result, Section, Text, View
from fdagui.plugin.views import Cell
from fdagui.predict.explain.calibration import ERROR_NAMES, prediction_sets
from fdagui.predict.several.result import joined, overview_table
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.class_views import score_cell
from fdagui.predict.validation.score_views import key_figure
from fdagui.predict.validation.verdict import METRIC_NAMES

_FINDINGS = {
    "clear": "The curves predict {}.",
    "doubtful": "Whether the curves predict {} depends on how the experiment was run.",
    "unclear": "There is no clear evidence that the curves predict {}.",
}


def overview(chosen: dict[str, Result], parts: Sequence[Result]) -> Result:
    validation = " or ".join(dict.fromkeys(each.labelled.validation for each in chosen.values()))
    table = overview_table(
        "All targets",
        {name: _figures(each.details) for name, each in chosen.items()},
        f"Validated with {validation}. Slope is that of the reference on the prediction.",
    )
    findings = (
        text.format(listing(names, len(names)))
        for evidence, text in _FINDINGS.items()
        if (names := [name for name, each in chosen.items() if each.evidence == evidence])
    )
    figures = [
        replace(figure, title=f"{name}: {figure.title.lower()}")
        for name, each in chosen.items()
        if (figure := key_figure(each.held_out))
    ]
    models = "\n".join(f"{name}: {each.description}" for name, each in chosen.items())
    views: list[View] = [table, Text("Models", models)]
    lucky = ["Each score is the best of several recipes, so it may be a little lucky."]
    verdict = " ".join([*findings, *lucky * (len(parts) > len(chosen))])
    whole = joined(chosen, parts, views, verdict)
    return replace(
        whole,
        further=(Section("Held-out predictions", tuple(figures), "targets"),),
        title=f"Predicting {listing(chosen, len(chosen))} from {whole.data.name}",
        name=listing(chosen, 4),
        printed=(table,),
    )


def _figures(result: ValidatedRecipe) -> dict[str, Cell]:
    target, scores = result.labelled.target, result.scores
    row: dict[str, Cell] = {"Curves": len(target)}
    if target.classes:
        row["Accuracy"] = score_cell(scores, "accuracy")
        return row | {"AUC": score_cell(scores, "auc")}
    row |= {ERROR_NAMES[name]: each.loss**0.5 for name, each in prediction_sets(result).items()}
    further = (name for name in ("sep", "bias", "slope", "rpd") if name in scores)
    return row | {METRIC_NAMES[name]: scores[name].value for name in further}
