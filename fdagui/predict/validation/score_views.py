"""Views of held-out predictions: scores, confusion, ROC curves, residuals and mistakes."""

from collections.abc import Callable, Mapping

import numpy as np

from fdagui.data import Array, Dataset, Indices
from fdagui.plugin import Band, Bars, Layer, Line, Marks, Plot, Points, Table, View
from fdagui.plugin.view_helpers import Probabilities, table_of
from fdagui.plugin.views import Cell
from fdagui.predict.validation import metrics
from fdagui.predict.validation.metrics import HeldOut, Score
from fdagui.predict.validation.verdict import METRIC_NAMES

_LARGEST_ERRORS = 10


def score_table(scores: Mapping[str, Score]) -> Table:
    caption = (
        "Recall, precision and AUC are means over the classes." if "accuracy" in scores else ""
    )
    return Table(
        "Scores on held-out curves",
        ("Measure", "Score", "95% from", "95% to", "Guessing"),
        tuple(
            (METRIC_NAMES[name], s.value, s.low, s.high, s.chance)
            for name, s in scores.items()
            if name != "balanced_accuracy"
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
    for k in classes[1:] if len(classes) == 2 else classes:
        scores, positive = held_out.outputs[:, k], truth.values == k
        order = np.argsort(-scores, kind="stable")
        corners = np.append(np.diff(scores[order]) != 0, True)
        hits = np.append(0, np.cumsum(positive[order])[corners]) / positive.sum()
        alarms = np.append(0, np.cumsum(~positive[order])[corners]) / (~positive).sum()
        label = f"{truth.classes[k]} (AUC {metrics.two_class_auc(scores, positive):.3f})"
        layers.append(Line(alarms, hits, label, int(k)))
    caption = "Each class against the rest, as the threshold on its probability moves."
    plot = Plot("ROC curve", "false positive rate", "true positive rate", tuple(layers), caption)
    return [plot] if len(classes) else []


def error_views(
    held_out: HeldOut, data: Dataset, margin_at: Callable[[Array], Array | None]
) -> list[View]:
    if held_out.truth.classes:
        return [_class_table(held_out), *_always_wrong(held_out, data)]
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


def _class_table(held_out: HeldOut) -> Table:
    truth = held_out.truth
    cells: list[tuple[Cell, ...]] = []
    members = [np.flatnonzero(truth.values == k) for k in range(len(truth.classes))]
    for k, (recall, precision) in enumerate(zip(*metrics.per_class(held_out), strict=True)):
        row: list[Cell] = [truth.classes[k], len(np.unique(held_out.rows[members[k]]))]
        for share, among in (
            (recall, members[k]),
            (precision, np.flatnonzero(held_out.predicted == k)),
        ):
            row += (
                [float(share), *held_out.interval(share, held_out.samples(among))]
                if len(among)
                else [None] * 3
            )
        cells.append(tuple(row))
    return Table(
        "By class",
        ("Class", "Curves", "Recall", "95% from", "95% to", "Precision", "95% from", "95% to"),
        tuple(cells),
        "Recall is the share of a class that was found; precision, the share of its predictions "
        "that were right.",
        rows=tuple((held_out.rows[among],) for among in members),
    )


def _always_wrong(held_out: HeldOut, data: Dataset) -> list[View]:
    truth = held_out.truth
    rows, first, outputs = by_curve(held_out)
    tests = np.bincount(held_out.rows)[rows]
    never_right = ~np.isin(rows, held_out.rows[held_out.losses == 0])
    wrong = np.flatnonzero(never_right & (tests >= min(2, tests.max())))
    wrong = wrong[np.argsort(-outputs[wrong].max(axis=1), kind="stable")]
    columns: dict[str, list[Cell]] = {
        "id": [data.ids[row] for row in rows[wrong]],
        "true class": [truth.classes[k] for k in truth.values[first][wrong]],
        "predicted": [truth.classes[k] for k in outputs[wrong].argmax(axis=1)],
        "probability": outputs[wrong].max(axis=1).tolist(),
    }
    title, caption = "Misclassified", "Each was held out once. The surest mistakes come first."
    if tests.max() > 1:
        title = "Always misclassified"
        caption = "Held out more than once, and wrong every time. Check the labels at the top."
    return [table_of(title, columns, rows[wrong], caption)] if len(wrong) else []


def answer_columns(outputs: Array, classes: tuple[str, ...]) -> dict[str, list[Cell]]:
    """The prediction, with its probabilities for a class."""
    if classes:
        columns: dict[str, list[Cell]] = {
            "prediction": [classes[k] for k in outputs.argmax(axis=1)]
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
