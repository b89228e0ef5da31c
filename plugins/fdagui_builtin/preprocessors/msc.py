"""Multiplicative scatter correction: fit curve ≈ a + b × reference, and give (curve − a) / b."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    LearnedPreprocessor,
    Target,
    Task,
    TransformerFit,
    View,
)
from fdagui_builtin.numerics.blocks import row_blocks
from fdagui_builtin.numerics.drawing import curve_plots


class Msc(LearnedPreprocessor):
    """Removes each curve's offset and scale by matching it to the mean training curve.

    Like SNV it corrects for scattering and path length, but the curves keep their units.
    """

    id = "msc"
    title = "Multiplicative scatter correction"
    citation = (
        "Geladi, P., MacDougall, D. and Martens, H. (1985). Linearization and scatter-correction "
        "for near-infrared reflectance spectra of meat. Applied Spectroscopy 39, 491–500."
    )
    uses_target = False

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "MscFit":
        return MscFit(curves.values.mean(axis=0))


class MscFit(TransformerFit):
    reference: Array
    """(channels, points)"""

    def transform(self, curves: Curves, /) -> Curves:
        shares = curves.weights / curves.weights.sum()
        level = self.reference @ shares
        shape = self.reference - level[:, None]
        variance = shape**2 @ shares
        variance[variance <= (1e-13 * level) ** 2] = np.inf
        probe = shape * shares / variance[:, None]
        corrected = np.empty(curves.values.shape)
        for part in row_blocks(len(curves), shape.size):
            block = corrected[part]
            np.subtract(curves.values[part], (curves.values[part] @ shares)[..., None], out=block)
            slopes = np.einsum("ncp,cp->nc", block, probe)
            # A curve with none of the reference in it has no scale to correct.
            block /= np.where(np.abs(slopes) > 1e-9, slopes, 1.0)[..., None]
            block += level[:, None]
        return replace(curves, values=corrected)

    def views(self, curves: Curves, target: Target) -> list[View]:
        caption = "Every curve was matched in offset and scale to this mean training curve."
        return curve_plots(curves, self.reference, "Scatter reference", caption)
