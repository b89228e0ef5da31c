"""Minimum redundancy, maximum relevance.

Each step takes the point with the highest relevance minus, or over, its mean redundancy with the
points chosen so far. Redundancies are never negative, so a partial sum bounds a point's score,
and the rest are computed only while that point could still win.
"""

from typing import Literal

import numpy as np

from fdagui.plugin import Array, Curves, Indices, Selection, Selector, Target, Task, option, tuned
from fdagui_builtin.selectors.choosing import POINTS, TIE, first_best, varying
from fdagui_builtin.selectors.measures import NAMES, Measure, measure_of

BATCH = 16


class Mrmr(Selector):
    """Picks points that are relevant to the target and do not repeat each other.

    The default measure, distance correlation, also sees links that are not straight lines.
    """

    id = "mrmr"
    title = "Relevant, not redundant (mRMR)"
    short_title = "mRMR"
    citation = (
        "Berrendero, J. R., Cuevas, A. and Torrecilla, J. L. (2016). The mRMR variable selection "
        "method: a comparative study for functional data. Journal of Statistical Computation and "
        "Simulation 86, 891–907."
    )
    nested = "points"

    points: int = tuned(POINTS, default=5, ge=1, help="How many points to pick")
    measure: Literal[
        "distance_correlation",
        "distance_covariance",
        "mutual_information",
        "f_statistic",
        "correlation",
    ] = option("distance_correlation", help="How relevance and redundancy are measured")
    criterion: Literal["difference", "quotient"] = option(
        "difference", help="Subtract redundancy from relevance, or divide by it"
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> Selection:
        usable = varying(curves)
        measure = measure_of(self.measure, curves.flat, usable, task)
        relevance = measure.relevance(target)
        ledger = _Ledger(measure, len(relevance))
        chosen = [first_best(np.where(usable, relevance, -1))]
        for _ in range(min(self.points, usable.sum()) - 1):
            usable[chosen[-1]] = False
            chosen.append(self._next(np.where(usable, relevance, -np.inf), chosen, ledger, task))
        return Selection(np.array(chosen), curves.x, relevance, NAMES[self.measure])

    def memory(self, curves: int, width: int) -> int:
        return 8 * curves * width

    def _next(self, relevance: Array, chosen: list[int], ledger: "_Ledger", task: Task) -> int:
        # The first batch is counted fully, to set a score that the others must beat.
        batch = BATCH
        while True:
            task.check()
            bounds = self._scores(relevance, ledger.sums / len(chosen))
            exact = ledger.counted == len(chosen)
            best = bounds.max(where=exact, initial=-np.inf)
            rivals = np.flatnonzero(
                ~exact & (bounds > -np.inf) & (bounds >= best - TIE * abs(best))
            )
            if not len(rivals):
                return first_best(bounds)
            leaders = rivals[np.argsort(-bounds[rivals], kind="stable")[:batch]]
            ledger.add(leaders, chosen, fully=batch == BATCH)
            batch *= 2

    def _scores(self, relevance: Array, redundancy: Array) -> Array:
        if self.criterion == "difference":
            return relevance - redundancy
        quotients: Array = relevance / np.maximum(redundancy, 1e-12)
        return quotients


class _Ledger:
    """Each point's summed redundancy with the first `counted` chosen points."""

    def __init__(self, measure: Measure, width: int) -> None:
        self._measure = measure
        self.sums, self.counted = np.zeros(width), np.zeros(width, np.intp)

    def add(self, points: Indices, chosen: list[int], fully: bool) -> None:
        """Count one more chosen point for each of `points`, or all of them."""
        counted = self.counted[points]
        for step in range(counted.min(), len(chosen)):
            due = points[counted <= step if fully else counted == step]
            if len(due):
                self.sums[due] += self._measure.redundancy(chosen[step], due)
                self.counted[due] += 1
