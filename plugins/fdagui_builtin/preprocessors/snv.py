"""The standard normal variate: (curve − its mean) / its standard deviation."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import Array, Curves, Preprocessor
from fdagui_builtin.numerics.blocks import rowwise


class Snv(Preprocessor):
    """Gives each curve a mean of 0 and a standard deviation of 1.

    This removes the offset and scale that scattering or path length add to a spectrum. Both are
    averages over x, so closely spaced points do not count for more. A flat curve becomes zero.
    """

    id = "snv"
    title = "Standard normal variate"
    short_title = "SNV"
    citation = (
        "Barnes, R. J., Dhanoa, M. S. and Lister, S. J. (1989). Standard normal variate "
        "transformation and de-trending of near-infrared diffuse reflectance spectra. Applied "
        "Spectroscopy 43, 772–777."
    )

    def apply(self, curves: Curves, /) -> Curves:
        shares = curves.weights / curves.weights.sum()

        def standardise(rows: Array) -> Array:
            mean = rows @ shares
            centred: Array = rows - mean[:, None]
            spread = np.sqrt(centred**2 @ shares)
            centred /= np.where(spread > 1e-13 * np.abs(mean), spread, np.inf)[:, None]
            return centred

        axes = replace(curves.axes, y_name=f"standardised {curves.axes.y_name}", y_unit="")
        return replace(curves, values=rowwise(standardise, curves.values), axes=axes)
