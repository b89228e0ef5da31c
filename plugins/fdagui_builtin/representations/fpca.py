"""Functional principal components: eigenfunctions of the covariance, of unit L² norm."""

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Plot,
    Representation,
    Target,
    Task,
    TransformerFit,
    Value,
    View,
    tuned,
)
from fdagui_builtin.numerics.drawing import channel_titles, lines
from fdagui_builtin.numerics.principal import (
    PrincipalComponents,
    principal_components,
    principal_memory,
)
from fdagui_builtin.representations import component_plots
from fdagui_builtin.sources import RAMSAY

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)


class Fpca(Representation):
    """Scores on the main ways in which the curves differ from their mean.

    Each mode is the shape that explains most of the variation left by the modes before it. The
    target plays no part, so a small mode can matter more to it than a large one.
    """

    id = "fpca"
    title = "Functional PCA"
    short_title = "FPCA"
    citation = RAMSAY
    takes = ("curves", "features")
    uses_target = False
    nested = "components"

    components: int = tuned(SIZES, ge=1, help="How many modes to keep")

    def fit(self, data: Curves | Array, target: Target, task: Task, /) -> "FpcaFit":
        weights = data.flat_weights if isinstance(data, Curves) else None
        return FpcaFit(principal_components(flat(data), self.components, weights, task.check))

    def memory(self, curves: int, width: int) -> int:
        return principal_memory(curves, width)


def flat(data: Curves | Array) -> Array:
    return data.flat if isinstance(data, Curves) else data


class FpcaFit(TransformerFit):
    components: PrincipalComponents

    def transform(self, data: Curves | Array, /) -> Array:
        return self.components.scores(flat(data))

    def pull_back(self, slopes: Array) -> Array:
        return slopes @ (self.components.modes * self.components.weights)

    def settled(self) -> dict[str, Value]:
        return {"components": len(self.components.variances)}

    def views(self, data: Curves | Array, target: Target) -> list[View]:
        shares = self.components.variances / (self.components.total or 1.0)
        views: list[View] = [
            component_plots.scores_plot(self.transform(data), target),
            component_plots.scree_plot(shares),
        ]
        if isinstance(data, Curves):
            for mode in range(min(len(shares), 3 if data.channels == 1 else 1)):
                views += self._around_the_mean(data, mode, shares[mode])
            views += component_plots.sample_covariance_plots(data)
        return views

    def _around_the_mean(self, curves: Curves, mode: int, share: float) -> list[View]:
        mean = self.components.mean.reshape(curves.channels, -1)
        shape = self.components.modes[mode].reshape(mean.shape)
        swing = 2 * np.sqrt(self.components.variances[mode]) * shape
        caption = (
            "The mean curve, and the curves two standard deviations to either side along this "
            f"mode, which holds {100 * share:.3g}% of the variation."
        )
        views: list[View] = []
        for channel, title in channel_titles(curves, f"Mode {mode + 1}"):
            layers = (
                *lines(curves, mean[channel], "mean", None),
                *lines(curves, mean[channel] + swing[channel], "high score", 0),
                *lines(curves, mean[channel] - swing[channel], "low score", 1),
            )
            views.append(Plot(title, curves.axes.x_label, curves.axes.y_label, layers, caption))
        return views
