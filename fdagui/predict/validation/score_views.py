"""Views of held-out predictions: scores, confusion, ROC curves, residuals and mistakes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fdagui.data import Array, Dataset, Indices
from fdagui.plugin import Band, Bars, Layer, Line, Marks, Plot, Points, Table, View
from fdagui.plugin.picker import Pick, Picker
from fdagui.plugin.view_helpers import Probabilities, table_of
from fdagui.plugin.views import Cell
from fdagui.predict.validation import detection, metrics
from fdagui.predict.validation.class_views import class_table
from fdagui.predict.validation.metrics import HeldOut, Score
from fdagui.predict.validation.verdict import METRIC_NAMES

_LARGEST_ERRORS = 10


def score_table(scores: Mapping[str, Score], held_out: HeldOut) -> Table:
    """The main scores. Others have tables of their own."""
    names, caption = ["rmse", "r2", "mae", "bias", "rpd"], ""
    if held_out.positive is not None:
        names = ["sensitivity", "specificity", "ppv", "npv", "auc", "brier"]
        caption = f"The positive class is {held_out.truth.classes[held_out.positive]}."
    elif held_out.truth.classes:
        names = ["accuracy", "recall", "precision", "auc"]
        caption = "Recall, precision and AUC are means over the classes."
    return Table(
        "Scores on held-out curves",
        ("Measure", "Score", "95% from", "95% to", "Guessing"),
        tuple(
            (METRIC_NAMES[name], s.value, s.low, s.high, s.chance)
            for name in names
            if (s := scores.get(name))
        ),
        caption,
    )


def by_curve(held_out: HeldOut) -> tuple[Indices, Indices, Array]:
    """The rows that were tested, a position of each in `held_out`, and its mean outputs."""
    rows, first, position, tests = np.unique(
        held_out.rows, return_index=True, return_inverse=True, return_counts=True
    )
    totals = np.zeros((len(rows), held_out.outputs.shape[1]))
    np.add.at(totals, position, held_out.outputs)
    return rows, first, totals / tests[:, None]


def answers_by_curve(held_out: HeldOut) -> Indices:
    """Each curve's class. Where each fold has its own threshold, repeats vote."""
    if held_out.decided is not None:
        held_out = replace(held_out, outputs=np.eye(len(held_out.truth.classes))[held_out.decided])
    return np.asarray(by_curve(held_out)[2].argmax(axis=1))


def key_figure(held_out: HeldOut) -> View:
    truth = held_out.truth
    if not truth.classes:
        ends = np.array([truth.values.min(), truth.values.max()])
        points = Points(truth.values, held_out.predicted, rows=held_out.rows)
        return Plot(
            "Predicted against observed",
            f"observed {truth.name}",
            f"predicted {truth.name}",
            (Line(ends, ends, "perfect", None, dashed=True), points),
            "Each point is a curve that the model had not seen.",
        )
    classes = range(len(truth.classes))
    predicted = held_out.predicted
    behind = [
        [held_out.rows[(truth.values == true) & (predicted == said)] for said in classes]
        for true in classes
    ]
    repeated = (
        " Curves are counted once for each test."
        if len(np.unique(held_out.rows)) < len(truth)
        else ""
    )
    return Table(
        "Confusion matrix",
        ("true \\ predicted", *truth.classes),
        tuple(
            (name, *counts)
            for name, counts in zip(truth.classes, held_out.confusion.tolist(), strict=True)
        ),
        f"Rows are the true classes, columns the predicted ones.{repeated}",
        shaded=True,
        rows=tuple((np.concatenate(cells), *cells) for cells in behind),
    )


def roc(held_out: HeldOut) -> list[View]:
    truth = held_out.truth
    classes = metrics.scored_classes(truth) if truth.classes else np.arange(0)
    layers: list[Layer] = [
        Line(np.array([0.0, 1]), np.array([0.0, 1]), "guessing", None, dashed=True)
    ]
    chosen = [k for k in classes if k == held_out.positive]
    for k in chosen or (classes[1:] if len(classes) == 2 else classes):
        scores, positive = held_out.outputs[:, k], truth.values == k
        order = np.argsort(-scores, kind="stable")
        corners = np.append(np.diff(scores[order]) != 0, True)
        hits = np.append(0, np.cumsum(positive[order])[corners]) / positive.sum()
        alarms = np.append(0, np.cumsum(~positive[order])[corners]) / (~positive).sum()
        label = f"{truth.classes[k]} (AUC {metrics.two_class_auc(scores, positive):.3f})"
        layers.append(Line(alarms, hits, label, int(k)))
    caption = "Each class against the rest, as the threshold on its probability moves."
    picks: list[Pick] = []
    if len(layers) == 2 and isinstance(line := layers[1], Line):
        sought = int(line.colour or 0)
        picks = _sensitivities(line, truth.classes[sought])
        found = detection.rates(held_out, sought)
        at = np.array([1 - found["specificity"].value]), np.array([found["sensitivity"].value])
        layers.append(Points(*at, "the threshold in use", sought + 4))
        caption = f"For {truth.classes[sought]}, as the threshold on its probability moves."
    labels = "false positive rate (1 − specificity)", "true positive rate (sensitivity)"
    plot = Picker("ROC curve", *labels, tuple(layers), caption, key="roc", picks=tuple(picks))
    return [plot] if len(classes) else []


def _sensitivities(curve: Line, positive: str) -> list[Pick]:
    """Each is an aim for the folds. A threshold read off this curve would flatter the model."""
    picks = []
    for share in (step / 100 for step in range(5, 100)):
        alarms = float(curve.x[np.searchsorted(curve.y, share)])
        settings = {"positive": positive, "sensitivity": share, "specificity": None}
        text = f"Run again for a sensitivity of {share:.0%}\nSpecificity: about {1 - alarms:.0%}"
        picks.append(Pick(alarms, share, text, settings))
    return picks


def error_views(
    held_out: HeldOut, data: Dataset, margin_at: Callable[[Array], Array | None]
) -> list[View]:
    if held_out.truth.classes:
        return [class_table(held_out), *_always_wrong(held_out, data)]
    name, residuals = held_out.truth.name, held_out.predicted - held_out.truth.values
    ends = np.array([held_out.predicted.min(), held_out.predicted.max()])
    layers: list[Layer] = [
        Line(ends, np.zeros(2), colour=None, dashed=True),
        Points(held_out.predicted, residuals, rows=held_out.rows),
    ]
    levels = np.linspace(ends[0], ends[1], 50)
    if (margins := margin_at(levels)) is not None:
        layers.insert(0, Band(levels, -margins, margins, "95% prediction interval", None))
    counts, edges = np.histogram(residuals, bins=min(40, 4 + int(len(residuals) ** 0.5)))
    rows, first, outputs = by_curve(held_out)
    observed = held_out.truth.values[first]
    worst = np.argsort(-np.abs(outputs[:, 0] - observed), kind="stable")[:_LARGEST_ERRORS]
    columns: dict[str, list[Cell]] = {
        "id": [data.ids[row] for row in rows[worst]],
        "observed": observed[worst].tolist(),
        "predicted": outputs[worst, 0].tolist(),
        "error": (outputs[:, 0] - observed)[worst].tolist(),
    }
    return [
        Plot(
            "Residuals",
            f"predicted {name}",
            "predicted − observed",
            tuple(layers),
            "A trend or a funnel means that the errors depend on the level.",
        ),
        Plot(
            "Spread of the residuals",
            "predicted − observed",
            "curves",
            (Bars((edges[1:] + edges[:-1]) / 2, counts.astype(float)),),
        ),
        table_of("Largest errors", columns, rows[worst]),
    ]


def _always_wrong(held_out: HeldOut, data: Dataset) -> list[View]:
    truth = held_out.truth
    rows, first, outputs = by_curve(held_out)
    tests = np.bincount(held_out.rows)[rows]
    never_right = ~np.isin(rows, held_out.rows[held_out.losses == 0])
    wrong = np.flatnonzero(never_right & (tests >= min(2, tests.max())))
    answers = answers_by_curve(held_out)
    wrong = wrong[np.argsort(-outputs[wrong, answers[wrong]], kind="stable")]
    said = answers[wrong]
    columns: dict[str, list[Cell]] = {
        "id": [data.ids[row] for row in rows[wrong]],
        "true class": [truth.classes[k] for k in truth.values[first][wrong]],
        "predicted": [truth.classes[k] for k in said],
        "probability": outputs[wrong, said].tolist(),
    }
    title, caption = "Misclassified", "Each was held out once. The surest mistakes come first."
    if tests.max() > 1:
        title = "Always misclassified"
        caption = "Held out more than once, and wrong every time. Check the labels at the top."
    return [table_of(title, columns, rows[wrong], caption)] if len(wrong) else []


def answer_columns(held_out: HeldOut) -> dict[str, list[Cell]]:
    """Each curve's prediction, with its probabilities for a class."""
    outputs, classes = by_curve(held_out)[2], held_out.truth.classes
    if classes:
        columns: dict[str, list[Cell]] = {
            "prediction": [classes[k] for k in answers_by_curve(held_out)]
        }
        shares = map(Probabilities, outputs.T.tolist())
        return columns | {f"p({name})": each for name, each in zip(classes, shares, strict=True)}
    return {"prediction": outputs[:, 0].tolist()}


def permutation_plot(shuffled_losses: Array, loss: float, classes: bool) -> Plot:
    losses = np.append(shuffled_losses, loss)
    scores = 1 - losses if classes else np.sqrt(losses)
    counts, edges = np.histogram(scores[:-1], bins=min(30, 3 + int(len(scores) ** 0.5)))
    bars = Bars((edges[1:] + edges[:-1]) / 2, counts.astype(float), "shuffled target", None)
    layers = bars, Marks(scores[-1:], ("real target",))
    caption = "The whole recipe, tuning included, was run again for each shuffle."
    return Plot(
        "Permutation test", "accuracy" if classes else "RMSE", "permutations", layers, caption
    )
