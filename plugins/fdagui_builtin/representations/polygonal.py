"""The polygonal basis: hat functions, which are B-splines of degree one."""

from dataclasses import KW_ONLY

from fdagui.plugin import Array, option
from fdagui_builtin.representations.basis import Basis
from fdagui_builtin.representations.bspline import Splines
from fdagui_builtin.representations.smoothing import Functions
from fdagui_builtin.sources import LEE


class Polygonal(Basis):
    """Replaces each curve by straight lines between corners.

    Suits curves with kinks, which smoother bases round off. Roughness is measured by the slope.
    """

    id = "polygonal"
    title = "Polygonal line"
    citation = LEE

    derivative: int = option(0, ge=0, le=1, help="0 for the curve; 1 for its slope")

    def functions(self, x: Array, size: int) -> Functions:
        return Hats.on(x, size, 1)


class Hats(Splines):
    _: KW_ONLY
    penalised: int = 1
