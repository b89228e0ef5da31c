"""Registration: each curve is read at x + d(x), with d chosen to match a template."""

from typing import Literal

import numpy as np

from fdagui.plugin import (
    Array,
    Bundle,
    Curves,
    LearnedPreprocessor,
    Plot,
    Target,
    Task,
    TransformerFit,
    View,
    interpolate,
    option,
)
from fdagui_builtin.numerics.blocks import row_blocks, spread_rows
from fdagui_builtin.numerics.drawing import curve_plots
from fdagui_builtin.numerics.regrid import averaged
from fdagui_builtin.preprocessors.warping import shifts, warps

TEMPLATE_CURVES = 100
FEWEST_POINTS = 5


class Align(LearnedPreprocessor):
    """Moves each curve along x so that its peaks line up with those of the training curves.

    `shift` slides the whole curve. `elastic` stretches and squeezes it between fixed ends. Channels
    move together. Do not use it where the position of a peak is what tells samples apart.
    """

    id = "align"
    title = "Align peaks"
    citation = (
        "Tucker, J. D., Wu, W. and Srivastava, A. (2013). Generative models for functional data "
        "using phase and amplitude separation. Computational Statistics and Data Analysis 61, "
        "50–66."
    )
    uses_target = False

    method: Literal["shift", "elastic"] = option("shift", help="Slide each curve, or warp it")
    reach: float = option(
        0.1, gt=0, le=0.5, help="The furthest that a point may move, as a share of the range of x"
    )
    pieces: int = option(
        24,
        ge=2,
        le=200,
        only_if={"method": ("elastic",)},
        help="Parts that stretch separately; more of them follow finer detail",
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "AlignFit":
        sample = curves.values[spread_rows(len(curves), TEMPLATE_CURVES)]
        templates = [self._template(curves.x[s], sample[..., s], task) for s in curves.segments]
        return AlignFit(self, np.concatenate(templates, axis=-1))

    def _template(self, x: Array, values: Array, task: Task) -> Array:
        """The mean of the aligned curves, at their mean position."""
        # The plain mean would blur the peaks, so start from the most typical curve.
        squares = ((values - values.mean(axis=0)) ** 2).sum(axis=-1)
        distances = (squares / np.maximum(squares.mean(axis=0), 1e-300)).sum(axis=1)
        template: Array = values[(distances <= distances.min() * (1 + 1e-9)).argmax()]
        for _ in range(2):
            task.check()
            moves = self.displacements(x, values, template)
            template = _moved(x, values, moves - moves.mean(axis=0)).mean(axis=0)
        return template

    def displacements(self, x: Array, values: Array, template: Array) -> Array:
        """(curves, points), in the units of x."""
        if len(x) < FEWEST_POINTS:
            return np.zeros((len(values), len(x)))
        length = int(np.clip(-(-len(x) // self.pieces), 6, 16))
        size = len(x) if self.method == "shift" else self.pieces * length + 1
        even = np.linspace(x[0], x[-1], size)
        regrid = averaged if size < len(x) else interpolate
        values, template = regrid(x, values, even), regrid(x, template, even)
        reach = max(int(self.reach * (size - 1)), 1)
        if self.method == "shift":
            steps = shifts(values, template, reach)
        else:
            steps = warps(values, template, reach, self.pieces)
        knots = np.linspace(x[0], x[-1], steps.shape[1])
        return interpolate(knots, steps * (even[1] - even[0]), x)


def _moved(x: Array, values: Array, displacements: Array) -> Array:
    moved = np.empty(values.shape)
    for row, channel in np.ndindex(values.shape[:2]):
        moved[row, channel] = np.interp(x + displacements[row], x, values[row, channel])
    return moved


class AlignFit(TransformerFit):
    method: Align
    template: Array
    """(channels, points)"""

    def transform(self, curves: Curves, /) -> Curves:
        aligned = np.empty(curves.values.shape)
        for rows in row_blocks(len(curves), self.template.size):
            for part in curves.segments:
                x, values = curves.x[part], curves.values[rows, :, part]
                moves = self.method.displacements(x, values, self.template[:, part])
                aligned[rows, :, part] = _moved(x, values, moves)
        return curves.with_values(aligned)

    def views(self, curves: Curves, target: Target) -> list[View]:
        rows = spread_rows(len(curves), 200)
        stretches = [
            self.method.displacements(curves.x[s], curves.values[rows][..., s], self.template[:, s])
            for s in curves.segments
        ]
        moves = Curves(curves.x, np.hstack(stretches)[:, None], breaks=curves.breaks)
        bundle = Bundle(moves, colour=target[rows], rows=rows)
        caption = "How far each curve lay from the template. Later steps no longer see this."
        label = curves.axes.x_label
        return [
            *curve_plots(curves, self.template, "Template", "Every curve was aligned to this one."),
            Plot("Displacement", label, f"offset in {label}", (bundle,), caption),
        ]
