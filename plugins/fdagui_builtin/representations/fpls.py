"""Functional partial least squares: components of greatest covariance with the target."""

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
from fdagui_builtin.numerics.pls import pls_components
from fdagui_builtin.representations import component_plots
from fdagui_builtin.representations.fpca import SIZES, flat
from fdagui_builtin.sources import PREDA_SAPORTA


class Fpls(Representation):
    """Scores on the shapes that vary most together with the target.

    Unlike functional PCA it looks at the target, so it usually needs fewer components.
    """

    id = "fpls"
    title = "Functional PLS"
    citation = PREDA_SAPORTA
    takes = ("curves", "features")
    nested = "components"

    components: int = tuned(SIZES, ge=1, help="How many components to keep")

    def fit(self, data: Curves | Array, target: Target, task: Task, /) -> "FplsFit":
        values = flat(data)
        root = np.sqrt(data.flat_weights) if isinstance(data, Curves) else np.ones(values.shape[1])
        found = pls_components(values * root, target.matrix, self.components, task)
        if not len(found):
            nothing = np.zeros((1, len(root)))
            return FplsFit(found.centre / root, nothing, nothing, nothing[0])
        # Without the weights, a point would seem to matter more where the grid is coarse.
        vip = found.vip() / root * np.sqrt(np.mean(root**2))
        return FplsFit(found.centre / root, found.rotations * root, found.weights / root, vip)

    def memory(self, curves: int, width: int) -> int:
        return 8 * curves * width


class FplsFit(TransformerFit):
    mean: Array
    rotations: Array
    """(components, features): centred values times these are the scores."""
    directions: Array
    """The weight functions, of unit L² norm."""
    vip: Array

    def transform(self, data: Curves | Array, /) -> Array:
        scores: Array = flat(data) @ self.rotations.T - self.rotations @ self.mean
        return scores

    def pull_back(self, slopes: Array) -> Array:
        return slopes @ self.rotations

    def settled(self) -> dict[str, Value]:
        return {"components": len(self.rotations)}

    def profiles(self) -> dict[str, Array]:
        return {"VIP": self.vip}

    def reference_levels(self) -> dict[str, float]:
        return {"VIP": 1.0}

    def views(self, data: Curves | Array, target: Target) -> list[View]:
        views: list[View] = [component_plots.scores_plot(self.transform(data), target)]
        if isinstance(data, Curves):
            caption = "Each component weighs the curve by one of these shapes."
            views += component_plots.function_plots(data, self.directions, "PLS weights", caption)
        return views
