"""The picture that linear classifiers share."""

import numpy as np

from fdagui.plugin import Array, Marks, Plot, Points, Target

TITLE = "Discriminant scores"
WARNING = "New curves will lie less far apart than these training curves do."


def score_plot(scores: Array, target: Target) -> Plot:
    """Where the training curves lie, given their log-probabilities as (curves, classes)."""
    rows = np.arange(len(target))
    if len(target.classes) == 2:
        odds = Points(scores[:, 1] - scores[:, 0], rows + 1.0, colour=target, rows=rows)
        layers = odds, Marks(np.zeros(1), label="boundary")
        return Plot(TITLE, f"log odds of {target.classes[1]}", "training curve", layers, WARNING)
    first, second = _canonical(scores, target)
    points = Points(first, second, colour=target, rows=rows)
    caption = f"These two directions part the classes best. {WARNING}"
    return Plot(TITLE, "discriminant 1", "discriminant 2", (points,), caption)


def _canonical(scores: Array, target: Target) -> Array:
    """(2, curves). For Fisher's rule these are the canonical variates, of unit pooled variance."""
    root = np.sqrt(target.counts / len(target))
    scores = scores - scores.mean(axis=0)
    scores = (scores - (scores @ root**2)[:, None]) * root
    means = target.matrix.T @ scores / target.counts[:, None] * root[:, None]
    spreads, directions = np.linalg.eigh(means + means.T)
    lengths = np.sqrt(np.maximum(spreads[:-3:-1] / 2, 1e-10))
    return np.transpose(scores @ directions[:, :-3:-1] / lengths)
