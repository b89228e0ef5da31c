"""Multiplicative scatter correction: fit curve ≈ a + b × reference, and give (curve − a) / b.

In the extended form, a is a polynomial in x.
"""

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
    option,
)
from fdagui_builtin.numerics.blocks import row_blocks
from fdagui_builtin.numerics.drawing import curve_plots
from fdagui_builtin.preprocessors.polynomials import orthonormal_polynomials


class Msc(LearnedPreprocessor):
    """Removes each curve's offset and scale by matching it to the mean training curve.

    Like SNV it corrects for scattering and path length, but the curves keep their units.
    """

    id = "msc"
    title = "Multiplicative scatter correction"
    short_title = "MSC"
    citation = (
        "Geladi, P., MacDougall, D. and Martens, H. (1985). Linearization and scatter-correction "
        "for near-infrared reflectance spectra of meat. Applied Spectroscopy 39, 491–500."
    )
    uses_target = False

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "MscFit":
        return MscFit(curves.values.mean(axis=0))


class Emsc(LearnedPreprocessor):
    """Removes each curve's scale and a curved background by matching it to the mean curve.

    It corrects scattering that changes with the wavelength, which MSC leaves in.
    """

    id = "emsc"
    title = "Extended scatter correction"
    short_title = "EMSC"
    citation = (
        "Martens, H. and Stark, E. (1991). Extended multiplicative signal correction and spectral "
        "interference subtraction. Journal of Pharmaceutical and Biomedical Analysis 9, 625–635."
    )
    uses_target = False

    degree: int = option(2, ge=0, le=8, help="Degree of the background polynomial; 0 is MSC")

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "MscFit":
        return MscFit(curves.values.mean(axis=0), self.degree)


class MscFit(TransformerFit):
    reference: Array
    """(channels, points)"""
    degree: int = 0

    def transform(self, curves: Curves, /) -> Curves:
        shares = curves.weights / curves.weights.sum()
        polynomials = orthonormal_polynomials(curves.x, shares, self.degree)
        projection = (polynomials * shares).T
        background = self.reference @ projection @ polynomials
        shape = self.reference - background
        variance = shape**2 @ shares
        variance[variance <= 1e-26 * (background**2 @ shares)] = np.inf
        probe = shape * shares / variance[:, None]
        corrected = np.empty(curves.values.shape)
        for part in row_blocks(len(curves), shape.size):
            block = corrected[part]
            rows = curves.values[part].reshape(-1, len(shares))
            own = np.dot(rows @ projection, polynomials).reshape(block.shape)
            np.subtract(curves.values[part], own, out=block)
            slopes = np.einsum("ncp,cp->nc", block, probe)
            # A curve with none of the reference in it has no scale to correct.
            block /= np.where(np.abs(slopes) > 1e-9, slopes, 1.0)[..., None]
            block += background
        return replace(curves, values=corrected)

    def views(self, curves: Curves, target: Target) -> list[View]:
        caption = "Every curve was matched in offset and scale to this mean training curve."
        return curve_plots(curves, self.reference, "Scatter reference", caption)
