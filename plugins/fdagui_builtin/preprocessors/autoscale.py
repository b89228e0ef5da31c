"""Each point less its mean over the training curves, divided by its standard deviation."""

from dataclasses import replace
from typing import Literal

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Form,
    LearnedPreprocessor,
    Target,
    Task,
    TransformerFit,
    option,
)
from fdagui_builtin.numerics.blocks import row_blocks


class Autoscale(LearnedPreprocessor):
    """Gives every point a mean of 0 and the same spread between curves.

    Small peaks then count as much as large ones, and so does noise where there is no signal.
    `pareto` goes half way. It also scales features, such as the areas of bands.
    """

    id = "autoscale"
    title = "Autoscale"
    takes = ("curves", "features")
    uses_target = False

    method: Literal["standard", "pareto"] = option(
        "standard", help="Divide by the standard deviation, or by its square root"
    )

    def gives(self, form: Form) -> Form:
        return "features" if form == "features" else "curves"

    def fit(self, data: Curves | Array, target: Target, task: Task, /) -> "AutoscaleFit":
        values = data.values if isinstance(data, Curves) else data
        mean = values.mean(axis=0)
        parts = row_blocks(len(values), mean.size)
        squares = sum(((values[part] - mean) ** 2).sum(axis=0) for part in parts)
        spread = np.sqrt(squares / max(len(values) - 1, 1))
        # A point that never varies has only rounding to magnify.
        varies = spread > 1e-13 * np.abs(mean)
        power = 1.0 if self.method == "standard" else 0.5
        return AutoscaleFit(mean, varies / np.where(varies, spread, 1.0) ** power)


class AutoscaleFit(TransformerFit):
    mean: Array
    factors: Array

    def transform(self, data: Curves | Array, /) -> Curves | Array:
        scaled: Array = (data.values if isinstance(data, Curves) else data) - self.mean
        scaled *= self.factors
        if not isinstance(data, Curves):
            return scaled
        axes = replace(data.axes, y_name=f"scaled {data.axes.y_name}", y_unit="")
        return replace(data, values=scaled, axes=axes)
