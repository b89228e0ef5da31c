"""Each channel divided by the root of its mean variance between training curves."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    LearnedPreprocessor,
    Table,
    Target,
    Task,
    TransformerFit,
    View,
)
from fdagui_builtin.numerics.blocks import row_blocks


class ScaleChannels(LearnedPreprocessor):
    """Gives every channel the same spread, so that their units do not matter.

    Without it, the channel with the largest numbers drowns out the others.
    """

    id = "scale_channels"
    title = "Equal channel spread"
    citation = (
        "Happ, C. and Greven, S. (2018). Multivariate functional principal component analysis "
        "for data observed on different (dimensional) domains. Journal of the American "
        "Statistical Association 113, 649–659."
    )
    uses_target = False

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "ScaleChannelsFit":
        mean, shares = curves.values.mean(axis=0), curves.weights / curves.weights.sum()
        parts = row_blocks(len(curves), mean.size)
        squares = sum(((curves.values[part] - mean) ** 2 @ shares).sum(axis=0) for part in parts)
        spread, size = np.sqrt(squares / len(curves)), np.abs(mean).max(axis=1)
        # A channel that never varies has only rounding to magnify.
        scales = np.where(spread > 1e-13 * size, spread, np.where(size > 0, size, 1.0))
        return ScaleChannelsFit(scales)


class ScaleChannelsFit(TransformerFit):
    scales: Array

    def transform(self, curves: Curves, /) -> Curves:
        axes = replace(curves.axes, y_name=f"scaled {curves.axes.y_name}", y_unit="")
        return replace(curves, values=curves.values / self.scales[:, None], axes=axes)

    def views(self, curves: Curves, target: Target) -> list[View]:
        cells = tuple(zip(curves.axes.channels, self.scales.tolist(), strict=True))
        caption = "Each channel was divided by its spread between the training curves."
        return [Table("Channel scales", ("channel", "divided by"), cells, caption)]
