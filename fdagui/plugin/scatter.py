"""A plot of two of several variables, where the window lets the user choose which."""

from collections.abc import Mapping
from dataclasses import field, replace

import numpy as np

from fdagui.data import Array, Indices, Target
from fdagui.plugin.views import Layer, Line, Plot, Points


class Scatter(Plot):
    """Make one with `of`. Whatever draws a Plot draws the pair that it is showing."""

    variables: dict[str, Array] = field(default_factory=dict)
    """By axis label, each with a value for every point."""
    colourings: dict[str, Target] = field(default_factory=dict)
    colour: str = ""
    """The one of `colourings` that is shown, or ''."""
    rows: Indices | None = None
    names: tuple[str, ...] = ()
    named: bool = False
    """Whether every point is labelled, or only those outside the ellipse."""
    ellipse: bool = False
    """Whether to draw Hotelling's 95% ellipse."""

    @classmethod
    def of(
        cls,
        title: str,
        variables: Mapping[str, Array],
        rows: Indices,
        names: tuple[str, ...],
        colourings: Mapping[str, Target],
        colour: str = "",
        ellipse: bool = False,
        caption: str = "",
        key: str = "",
    ) -> "Scatter":
        """Showing the first two variables."""
        x, y, *_ = variables
        return cls(
            title, x, y, (), caption, key=key, variables=dict(variables),
            colourings=dict(colourings), rows=rows, names=names, ellipse=ellipse,
        ).showing(x, y, colour, False)  # fmt: skip

    def showing(self, x: str, y: str, colour: str, named: bool) -> "Scatter":
        pair = np.array([self.variables[x], self.variables[y]])
        layers: list[Layer] = []
        outside = np.zeros(pair.shape[1], bool)
        if self.ellipse and (count := pair.shape[1]) > 3:
            centre, covariance = pair.mean(axis=1, keepdims=True), np.cov(pair)
            # The 95% point of T² for two variables has a closed form.
            limit = (count - 1) * (0.05 ** (-2 / (count - 2)) - 1)
            variances, axes = np.linalg.eigh(covariance)
            angles = np.linspace(0, 2 * np.pi, 121)
            radii = np.sqrt(limit * np.maximum(variances, 0))
            ring = centre + (axes * radii) @ np.array([np.cos(angles), np.sin(angles)])
            layers.append(Line(ring[0], ring[1], "95% ellipse", None, dashed=True))
            offsets = pair - centre
            outside = (offsets * (np.linalg.pinv(covariance) @ offsets)).sum(axis=0) > limit
        labelled = zip(self.names, named | outside, strict=False)
        texts = tuple(name if shown else "" for name, shown in labelled)
        layers.append(
            Points(pair[0], pair[1], "", self.colourings.get(colour, 0), self.rows, texts)
        )
        return replace(self, x_label=x, y_label=y, layers=tuple(layers), colour=colour, named=named)
