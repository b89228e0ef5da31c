"""The values as a plain vector."""

from fdagui.plugin import Array, Curves, Representation, Target, Task, TransformerFit
from fdagui_builtin.sources import LEE


class Raw(Representation):
    """The measured values themselves, one feature for each point.

    The spacing of x is ignored. This is the baseline that the other representations must beat.
    """

    id = "raw"
    title = "Raw values"
    citation = LEE
    uses_target = False
    per_curve = True

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "RawFit":
        return RawFit()


class RawFit(TransformerFit):
    def transform(self, curves: Curves, /) -> Array:
        return curves.flat
