"""Two distances from a principal component model: within it (T²), and off it."""

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Plot,
    Points,
    Representation,
    Target,
    Task,
    TransformerFit,
    Value,
    View,
    option,
)
from fdagui_builtin.numerics.blocks import rowwise, spread_rows
from fdagui_builtin.numerics.principal import PrincipalComponents, principal_components

MOST_COMPONENTS = 15
SHARE = 0.999


class Unusual(Representation):
    """Measures how unlike the training curves each curve is, in two numbers.

    Hotelling's T² is large for an extreme mix of the usual shapes. The residual distance is large
    for a shape that the training curves never showed.
    """

    id = "unusual"
    title = "Distance from the usual curves"
    citation = (
        "Jackson, J. E. and Mudholkar, G. S. (1979). Control procedures for residuals associated "
        "with principal component analysis. Technometrics 21, 341–349."
    )
    uses_target = False

    components: int | None = option(
        None, ge=1, help="Modes of variation that count as usual; chosen from the data if left out"
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "UnusualFit":
        width = curves.flat.shape[1]
        # A few hundred curves pin down so small a model; more are used where they cost little.
        sample = curves.flat[spread_rows(len(curves), 5000 if width <= 256 else 400)]
        most = self.components or min(MOST_COMPONENTS, len(sample) // 5, width // 2)
        model = principal_components(sample, most, curves.flat_weights, task.check)
        return UnusualFit(model.first(self.components or usual_size(model, len(sample))))


def usual_size(
    model: PrincipalComponents, rows: int, share: float = SHARE, margin: float = 1.0
) -> int:
    """Modes up to a share of the variation, while they stand out from noise by a margin."""
    left = model.total - np.cumsum(model.variances) + model.variances
    # The largest variance that white noise shows, as a share of its total.
    noise_edge = margin * (max(rows - 1, 1) ** -0.5 + len(model.mean) ** -0.5) ** 2
    useful = (left > (1 - share) * model.total) & (model.variances > min(noise_edge, 0.2) * left)
    return int(np.flatnonzero(useful).max(initial=0)) + 1


class UnusualFit(TransformerFit):
    model: PrincipalComponents

    def transform(self, curves: Curves, /) -> Array:
        return rowwise(self._distances, curves.flat)

    def settled(self) -> dict[str, Value]:
        return {"components": len(self.model.variances)}

    def views(self, curves: Curves, target: Target) -> list[View]:
        within, off = self.transform(curves).T
        points = Points(within, off, "", target, np.arange(len(curves)))
        caption = "Curves far to the right are extreme; curves high up have an unusual shape."
        return [Plot("Unusual curves", "Hotelling's T²", "residual distance", (points,), caption)]

    def _distances(self, rows: Array) -> Array:
        model = self.model
        scores = model.scores(rows)
        squares = (rows - model.mean - scores @ model.modes) ** 2 @ model.weights
        # Where the model holds the curves exactly, rounding must not rank them.
        rounding = 1e-20 * (model.total + model.mean**2 @ model.weights)
        within = scores**2 @ (1 / np.where(model.variances > 0, model.variances, np.inf))
        return np.column_stack([within, np.sqrt(np.where(squares > rounding, squares, 0))])
