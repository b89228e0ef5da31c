"""Partial least squares regression."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from fdagui.plugin import (
    Array,
    Bars,
    Latent,
    Plot,
    Predictor,
    Regressor,
    Target,
    Task,
    View,
    tuned,
)
from fdagui_builtin.numerics.linear import LinearFit, nested_predictions
from fdagui_builtin.numerics.pls import PlsComponents, pls_components
from fdagui_builtin.sources import PREDA_SAPORTA


class PlsFit(LinearFit):
    components: PlsComponents

    def profiles(self) -> dict[str, Array]:
        return {"VIP": self.components.vip()}

    def reference_levels(self) -> dict[str, float]:
        return {"VIP": 1.0}

    def views(self, features: Array, target: Target) -> list[View]:
        explained = self.components.explained()
        return [explained_plot("PLS", explained, target)] if len(explained) else []

    def latent(self, features: Array) -> Latent:
        pls = self.components
        return Latent(pls.scores(features), pls.loadings, pls.weights)


class PartialLeastSquares(Predictor):
    """Least squares of the target, or of class indicators, on the first PLS components."""

    components: int = tuned(range(1, 21), default=5, ge=1, help="How many PLS components to use")

    def fit(self, features: Array, target: Target, task: Task, /) -> PlsFit:
        pls = pls_components(features, target.matrix, self.components, task)
        columns = slice(None) if target.classes else 0
        coefficients, intercept = pls.coefficients()[:, columns], pls.response_centre[columns]
        return PlsFit(pls.centre, coefficients, intercept, {"components": len(pls)}, pls)

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        sizes = [setting.components for setting in settings]
        pls = pls_components(train, target.matrix, max(sizes), task)
        steps = nested_predictions(
            pls.scores(test), pls.response_loadings, pls.response_centre, sizes
        )
        return iter(steps if target.classes else steps[..., 0])


class Pls(PartialLeastSquares, Regressor):
    """Predicts a number from the few directions in the curves that vary most with it.

    The usual first choice for spectra. Each component has the greatest covariance with what the
    earlier ones left unexplained. VIP above 1 marks the parts of the curve that they draw on most.
    """

    id = "pls"
    title = "PLS regression"
    short_title = "PLS"
    citation = PREDA_SAPORTA


def explained_plot(kind: str, explained: Array, target: Target) -> Plot:
    """Each component's share of the target's variance."""
    shares = 100 * explained / (target.matrix.var(axis=0, ddof=1).sum() or 1.0)
    return Plot(
        f"What each {kind} component explains",
        "component",
        f"variance of {target.name} (%)",
        (Bars(np.arange(1.0, len(shares) + 1), shares),),
        f"Together they explain {shares.sum():.1f}% in the training curves.",
    )
