"""Views for finding a class: rates for each class, and whether probabilities can be believed."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from fdagui.plugin import Band, Layer, Line, Plot, Points, Table, View
from fdagui.plugin.views import Cell
from fdagui.predict.validation import detection
from fdagui.predict.validation.metrics import HeldOut, Score, scored_classes
from fdagui.predict.validation.verdict import METRIC_NAMES, number, percent

_MOST_BINS, _SAMPLES_PER_BIN = 10, 20


def score_cell(scores: Mapping[str, Score], name: str) -> Cell:
    """Such as '91% (80–97%)', for a table with too many figures for three columns each."""
    if (score := scores.get(name)) is None:
        return None
    if name == "auc":
        return f"{score.value:.2f} ({score.low:.2f}–{score.high:.2f})"
    if name in ("accuracy", *detection.RATES):
        return f"{percent(score.value)} ({percent(score.low)[:-1]}–{percent(score.high)})"
    return f"{number(score.value)} ({number(score.low)} to {number(score.high)})"


def class_table(held_out: HeldOut) -> Table:
    truth = held_out.truth
    members = [np.flatnonzero(truth.values == k) for k in range(len(truth.classes))]
    cells = tuple(
        (
            name,
            len(np.unique(held_out.rows[members[k]])),
            *map(partial(score_cell, detection.rates(held_out, k)), detection.RATES),
        )
        for k, name in enumerate(truth.classes)
    )
    return Table(
        "By class",
        ("Class", "Curves", *(METRIC_NAMES[name] for name in detection.RATES)),
        cells,
        "Each class against the rest, with 95% intervals. Sensitivity is also called recall, and "
        "the positive predictive value (PPV) precision. Predictive values hold only where the "
        "classes are as common as here.",
        rows=tuple((held_out.rows[among],) for among in members),
        key="by_class",
    )


def probability_views(held_out: HeldOut) -> list[View]:
    """The calibration plot: of the positive class, or else of each curve's likeliest one."""
    truth = held_out.truth
    if not truth.classes or not len(scored_classes(truth)):
        return []
    if (positive := detection.positive_class(held_out)) is None:
        said, came_true = held_out.outputs.max(axis=1), held_out.outputs.argmax(1) == truth.values
        name = "the likeliest class"
    else:
        said, came_true = held_out.outputs[:, positive], truth.values == positive
        name = truth.classes[positive]
    count = int(np.clip(held_out.samples() // _SAMPLES_PER_BIN, 4, _MOST_BINS))
    # Equal numbers of curves, and then a cut at one half, which a rare class would never get.
    edges = np.union1d(np.quantile(said, np.linspace(0, 1, count + 1)[1:-1]), [0.5])
    place = np.searchsorted(edges, said)
    bins = [np.flatnonzero(place == each) for each in np.unique(place)]
    x, y = (np.array([values[each].mean() for each in bins]) for values in (said, came_true))
    ends = np.array([held_out.interval(y[k], held_out.samples(b)) for k, b in enumerate(bins)])
    diagonal = np.array([0.0, 1])
    layers: tuple[Layer, ...] = (
        Band(x, ends[:, 0], ends[:, 1], "95% interval", positive or 0),
        Line(diagonal, diagonal, "perfect", None, dashed=True),
        Line(x, y, colour=positive or 0),
        Points(x, y, colour=positive or 0),
    )
    found = detection.detection_scores(held_out)
    brier, guessing = score_cell(found, "brier"), number(found["brier"].chance)
    caption = f"Brier score {brier}; guessing: {guessing}."
    varied = positive is not None and 0 < came_true.sum() < len(came_true)
    if varied and (line := detection.calibration_line(said, came_true)):
        caption += f" Calibration intercept {line[0]:.2f} (ideal: 0), slope {line[1]:.2f} (1)."
    if held_out.balanced and held_out.positive is None:
        caption += (
            " These probabilities assume that the classes are equally common. Choose a positive "
            "class to have them as common as here."
        )
    labels = f"predicted probability of {name}", "share observed"
    return [Plot("Calibration of the probabilities", *labels, layers, caption, key="reliability")]
