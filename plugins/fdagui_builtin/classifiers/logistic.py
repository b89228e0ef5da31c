"""Functional logistic regression: the log odds of each class are linear in the curve."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self, TypeAlias

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Indices,
    Table,
    Target,
    Task,
    Value,
    View,
    option,
    tuned,
)
from fdagui_builtin.classifiers.multinomial import Multinomial
from fdagui_builtin.classifiers.score_plots import score_plot
from fdagui_builtin.numerics.linear import LinearFit
from fdagui_builtin.numerics.principal import principal_components

Entry: TypeAlias = Literal["all", "variance", "prediction"]

LEAST_PENALTY = 1e-8
COMPONENT_PENALTY = 0.01
"""A prior standard deviation of 10 for the log odds per standard deviation of a component."""
POOL = 50
"""Components beyond these hold mostly noise, and would enter by chance."""


class LogisticFit(LinearFit):
    entered: Indices
    """The principal components in order of entry; none for the plain model."""

    def views(self, features: Array, target: Target) -> list[View]:
        views: list[View] = [score_plot(self.predict(features), target)]
        if len(self.entered):
            cells = tuple(enumerate((self.entered + 1).tolist(), start=1))
            views.append(Table("Components in the model", ("Step", "Principal component"), cells))
        return views


class Logistic(Classifier):
    """Models each class's probability directly, as a weighted sum over the curve.

    The plain model uses all the features, with a penalty on large weights. Otherwise principal
    components enter one by one: by their variance, or by how well each predicts the class. There is
    always a small penalty, so the weights stay finite when the classes separate perfectly.
    """

    id = "logistic"
    title = "Logistic regression"
    citation = (
        "Aguilera, A. M., Escabias, M. and Valderrama, M. J. (2006). Using principal components "
        "for estimating logistic regression with high-dimensional multicollinear data. "
        "Computational Statistics and Data Analysis 50, 1905–1924."
    )
    calibrated = True

    entry: Entry = option(
        "all", help="Use all the features, or enter components by variance or by prediction"
    )
    components: int = tuned(
        range(1, 21),
        default=5,
        ge=1,
        only_if={"entry": ("variance", "prediction")},
        help="How many principal components enter",
    )
    penalty: float = tuned(
        (1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6),
        default=0.01,
        ge=0,
        le=1e12,
        only_if={"entry": ("all",)},
        help="How strongly large weights are held back",
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> LogisticFit:
        return _Components(features, target, self.entry, self.components, task).fit(self)

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        most = max(setting.components for setting in settings)
        entries = {setting.entry for setting in settings}
        shared = {entry: _Components(train, target, entry, most, task) for entry in entries}
        return (shared[setting.entry].fit(setting).predict(test) for setting in settings)

    def memory(self, curves: int, width: int) -> int:
        return 8 * (3 * curves * width + 4 * min(curves, width) ** 2)


class _Components:
    """The principal components, scaled and in order of entry.

    The plain model uses them too: a rotation changes nothing, and there are fewer than curves.
    """

    def __init__(
        self, features: Array, target: Target, entry: Entry, most: int, task: Task
    ) -> None:
        count = {"all": len(features), "variance": most, "prediction": POOL}[entry]
        principal = principal_components(features, count, check=task.check)
        self._centre = principal.mean
        self._order = np.flatnonzero(principal.variances)
        variances = principal.variances[self._order, None]
        # The plain model keeps the geometry: all components share the scale that svm uses.
        total = principal.total * (1 - 1 / len(features))
        self._axes = principal.modes[self._order] / np.sqrt(total if entry == "all" else variances)
        scores = (features - self._centre) @ self._axes.T
        if entry == "prediction":
            # The scores are uncorrelated, so each one's score test can be taken on its own.
            merit = (1 / target.counts) @ (target.matrix.T @ scores) ** 2
            self._order = np.argsort(-merit.round(9), kind="stable")
            self._axes, scores = self._axes[self._order], scores[:, self._order]
        self._model = Multinomial(scores, target, task)

    def fit(self, method: Logistic) -> LogisticFit:
        chosen: dict[str, Value] = {}
        if method.entry == "all":
            size, penalty, shown = len(self._axes), max(method.penalty, LEAST_PENALTY), 0
        else:
            size = shown = chosen["components"] = min(method.components, len(self._axes))
            penalty = COMPONENT_PENALTY
        weights = self._model.solve(size, penalty)
        coefficients = self._axes[:size].T @ weights[1:]
        return LogisticFit(self._centre, coefficients, weights[0], chosen, self._order[:shown])
