"""Each curve divided by one measure of its size."""

from dataclasses import replace
from typing import Literal

import numpy as np

from fdagui.plugin import Array, Curves, InputError, Preprocessor, interpolate, option
from fdagui_builtin.numerics.blocks import rowwise


class Normalize(Preprocessor):
    """Scales every curve to the same size, so that only its shape counts.

    `area` makes the integral of |y| one, and `vector` the integral of y². `peak` makes the largest
    |y| one, or the value at a reference band. `range` maps each curve to 0 to 1.
    """

    id = "normalize"
    title = "Normalise"
    phrases = (
        (("method", "vector"), "unit L² norm"),
        (("method", "area"), "unit area"),
        (("method", "peak"), "unit peak height"),
        (("method", "range"), "scaling to 0–1"),
    )

    method: Literal["vector", "area", "peak", "range"] = option(
        "vector", help="Which measure of size becomes one"
    )
    at: float | None = option(
        None,
        only_if={"method": ("peak",)},
        help="The x of a reference band; each curve's own highest point if left out",
    )

    def apply(self, curves: Curves, /) -> Curves:
        def scaled(rows: Array) -> Array:
            if self.method == "range":
                low = rows.min(axis=1, keepdims=True)
                rows = np.where(rows - low > 1e-13 * np.abs(low), rows - low, 0)
            sizes = self._sizes(rows, curves)
            result: Array = rows / np.where(sizes > 0, sizes, 1.0)[:, None]
            return result

        axes = replace(curves.axes, y_name=f"normalised {curves.axes.y_name}", y_unit="")
        return replace(curves, values=rowwise(scaled, curves.values), axes=axes)

    def _sizes(self, rows: Array, curves: Curves) -> Array:
        sizes: Array
        if self.method == "vector":
            sizes = np.sqrt(rows**2 @ curves.weights)
        elif self.method == "area":
            sizes = np.abs(rows) @ curves.weights
        elif self.method == "range" or self.at is None:
            sizes = np.abs(rows).max(axis=1)
        elif any(curves.x[part][0] <= self.at <= curves.x[part][-1] for part in curves.segments):
            sizes = np.abs(interpolate(curves.x, rows, np.array([self.at]))[:, 0])
        else:
            raise InputError(
                f"The curves have no values at {curves.axes.at(self.at)} to normalise by. They run "
                f"from {curves.axes.between(*curves.span)}, less any region that was cut out."
            )
        return sizes
