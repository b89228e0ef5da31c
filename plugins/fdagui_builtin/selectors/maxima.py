"""Maxima hunting: the local maxima of the dependence between X(t) and the target."""

from typing import Literal

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Mask,
    Selection,
    Selector,
    Target,
    Task,
    Value,
    option,
    tuned,
)
from fdagui_builtin.selectors.choosing import POINTS, TIE, first_best, varying
from fdagui_builtin.selectors.measures import NAMES, measure_of


class Maxima(Selector):
    """Picks the peaks of the relevance curve, highest first.

    Relevance is the distance correlation of each point with the target, which also sees links that
    are not straight lines. Taking only peaks avoids neighbours that say the same thing.
    """

    id = "maxima"
    title = "Maxima hunting"
    citation = (
        "Berrendero, J. R., Cuevas, A. and Torrecilla, J. L. (2016). Variable selection in "
        "functional data classification: a maxima-hunting proposal. Statistica Sinica 26, 619–638."
    )
    nested = "points"

    points: int = tuned(POINTS, default=5, ge=1, help="How many peaks to pick")
    window: int | None = option(
        None, ge=1, help="A peak tops this many points on each side; 2% of the curve if left out"
    )
    measure: Literal["distance_correlation", "distance_covariance"] = option(
        "distance_correlation", help="Covariance favours points that vary more"
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "MaximaSelection":
        usable = varying(curves)
        relevance = measure_of(self.measure, curves.flat, usable, task).relevance(target)
        window = self.window or max(round(len(curves.x) / 50), 1)
        by_channel = relevance.reshape(curves.channels, -1)
        peaks = np.hstack([local_maxima(by_channel[:, part], window) for part in curves.segments])
        heights = np.where(peaks.ravel(), relevance, 0)
        columns = []
        for _ in range(min(self.points, int(np.count_nonzero(heights)))):
            columns.append(first_best(heights))
            heights[columns[-1]] = 0
        chosen = np.array(columns or [int(usable.argmax())])
        return MaximaSelection(chosen, curves.x, relevance, NAMES[self.measure], window)

    def memory(self, curves: int, width: int) -> int:
        return 4 * curves * width


def local_maxima(heights: Array, window: int) -> Mask:
    """Along the last axis. Ends count, and a plateau counts once, at its start."""
    count = heights.shape[-1]
    window = min(window, count)
    padded = np.pad(heights, [(0, 0), (window, window)], constant_values=-1)
    highest = np.lib.stride_tricks.sliding_window_view(padded, window, axis=-1).max(axis=-1)
    before, after = highest[:, :count], highest[:, window + 1 :]
    peaks: Mask = (heights * (1 - TIE) > before) & (heights * (1 + TIE) >= after)
    return peaks


class MaximaSelection(Selection):
    window: int = 1

    def settled(self) -> dict[str, Value]:
        return {**super().settled(), "window": self.window}
