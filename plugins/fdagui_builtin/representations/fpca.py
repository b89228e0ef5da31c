"""Functional principal components: eigenfunctions of the covariance, of unit L² norm."""

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Representation,
    Target,
    Task,
    TransformerFit,
    Value,
    View,
    tuned,
)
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
            swings = np.sqrt(self.components.variances)[:, None] * self.components.modes
            for mode in range(min(len(shares), 3 if data.channels == 1 else 1)):
                views += component_plots.mode_plots(data, mode + 1, swings[mode], shares[mode])
            views += component_plots.sample_covariance_plots(data)
        return views
