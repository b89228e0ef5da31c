"""The logarithm of every value."""

from dataclasses import replace
from typing import Literal

import numpy as np

from fdagui.plugin import AnyCurves, InputError, Preprocessor, option


class Log(Preprocessor):
    """Takes the logarithm, so that equal ratios become equal differences.

    It suits values that span decades, such as concentrations. They must be above zero: for counts
    that include zero, set `offset` to 1.
    """

    id = "log"
    title = "Logarithm"
    takes = ("irregular", "curves")

    base: Literal["10", "e", "2"] = option("10", help="The base of the logarithm")
    offset: float = option(0.0, help="Added to every value first")

    def apply(self, curves: AnyCurves, /) -> AnyCurves:
        values = curves.values + self.offset
        if (values <= 0).any():
            lowest = float(np.nanmin(curves.values))
            raise InputError(
                f"log needs values above zero, but they go down to {lowest:.4g}. Set its offset to "
                f"more than {abs(lowest):.4g}, or crop that region away."
            )
        function, name = {
            "10": (np.log10, "log₁₀"),
            "e": (np.log, "ln"),
            "2": (np.log2, "log₂"),
        }[self.base]
        axes = replace(curves.axes, y_name=f"{name} {curves.axes.y_label}", y_unit="")
        return replace(curves, values=function(values, out=values), axes=axes)
