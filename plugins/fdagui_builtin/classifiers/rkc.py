"""The reproducing kernel classifier: Fisher's rule on the points that RK-VS selects."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, Self

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Curves,
    PredictorFit,
    Selection,
    Table,
    Target,
    Task,
    Value,
    View,
    option,
    tuned,
)
from fdagui_builtin.classifiers.lda import LdaFit, fisher_rule
from fdagui_builtin.selectors.choosing import POINTS
from fdagui_builtin.selectors.rkvs import Rkvs


class RkcFit(PredictorFit):
    points: Selection
    rule: LdaFit
    distances: Array
    """(classes, classes): ‖m‖_K, the Mahalanobis distance between two class means."""

    def predict(self, curves: Curves, /) -> Array:
        return self.rule.predict(self.points.transform(curves))

    def selection(self) -> Selection:
        return self.points

    def settled(self) -> dict[str, Value]:
        return self.points.settled()

    def plug_in_error(self, first: int = 0, second: int = 1) -> float:
        """1 − Φ(‖m‖_K / 2): the error between two equally likely Gaussian classes."""
        return math.erfc(self.distances[first, second] / math.sqrt(8)) / 2

    def views(self, curves: Curves, target: Target) -> list[View]:
        names = target.classes
        rivals = (self.distances + np.diag(np.full(len(names), np.inf))).argmin(axis=1)
        pairs = sorted({(min(pair), max(pair)) for pair in enumerate(rivals.tolist())})
        table = Table(
            "Plug-in error",
            ("Class", "Nearest class", "Distance between means", "Plug-in error (%)"),
            tuple(
                (names[a], names[b], float(self.distances[a, b]), 100 * self.plug_in_error(a, b))
                for a, b in pairs
            ),
            "What theory expects for two equally likely Gaussian classes this far apart. The "
            "points were chosen on the same curves, so it is optimistic: quote the validated one.",
        )
        return [table, *self.rule.views(self.points.transform(curves), target)]


class Rkc(Classifier):
    """Picks the few points that tell the classes apart best together, and classifies by them.

    The same as rkvs followed by lda. It also shows the error that theory expects from the distance
    between the classes at those points.
    """

    id = "rkc"
    title = "Best points classifier (RK-C)"
    short_title = "RK-C"
    citation = Rkvs.citation
    takes = ("curves",)
    calibrated = True

    points: int = tuned(POINTS, default=5, ge=1, help="How many points to pick")
    covariance: Literal["estimated", "brownian"] = option(
        "estimated", help=Rkvs.model_fields["covariance"].description or ""
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> RkcFit:
        selection = Rkvs(points=self.points, covariance=self.covariance).fit(curves, target, task)
        values = selection.transform(curves)
        rule = fisher_rule(values, target)
        # The log odds of two classes differ by ‖m‖² between their means.
        scores = target.matrix.T @ rule.predict(values) / target.counts[:, None]
        margins = scores.diagonal()[:, None] - scores
        return RkcFit(selection, rule, np.sqrt(np.maximum(margins + margins.T, 0)))

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Curves, target: Target, test: Curves, task: Task, /
    ) -> Iterator[Array]:
        selectors = [Rkvs.model_construct(**dict(setting)) for setting in settings]
        for known, new in Rkvs.path(selectors, train, target, test, task):
            yield fisher_rule(np.asarray(known), target).predict(np.asarray(new))
