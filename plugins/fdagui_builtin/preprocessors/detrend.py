"""Each curve less its least squares polynomial."""

from fdagui.plugin import Array, Curves, Preprocessor, option, trapezoid_weights
from fdagui_builtin.preprocessors.polynomials import orthonormal_polynomials
from fdagui_builtin.preprocessors.segments import by_segment
from fdagui_builtin.preprocessors.snv import Snv


class Detrend(Preprocessor):
    """Subtracts from each curve the line or parabola that fits it best.

    It often follows SNV on near-infrared spectra. Where peaks stand on a background, `baseline`
    keeps their heights better.
    """

    id = "detrend"
    title = "Remove the trend"
    citation = Snv.citation

    degree: int = option(2, ge=0, le=8, help="0 removes the mean; 1 a straight line; 2 a parabola")

    def apply(self, curves: Curves, /) -> Curves:
        def less_trend(x: Array, rows: Array) -> Array:
            weights = trapezoid_weights(x)
            polynomials = orthonormal_polynomials(x, weights, self.degree)
            left: Array = rows - rows @ (polynomials * weights).T @ polynomials
            # A curve that is all trend leaves only rounding, which later steps would magnify.
            left[abs(left).max(axis=1) <= 1e-13 * abs(rows).max(axis=1)] = 0
            return left

        return by_segment(curves, less_trend)
