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
    Value,
    View,
    interpolate,
    option,
)
from fdagui_builtin.numerics.blocks import row_blocks, spread_rows
from fdagui_builtin.numerics.drawing import curve_plots
from fdagui_builtin.numerics.regrid import averaged
from fdagui_builtin.preprocessors.landmarks import Landmarks, find_landmarks
from fdagui_builtin.preprocessors.warping import shifts, warps

TEMPLATE_CURVES = 100
FEWEST_POINTS = 5


class Align(LearnedPreprocessor):
    """Moves each curve along x so that its peaks line up with those of the training curves.

    `shift` slides the whole curve. `elastic` stretches and squeezes it between fixed ends.
    `landmarks` pins chosen peaks and troughs to their mean positions. Channels move together. Do
    not use it where the position of a peak is what tells samples apart.
    """

    id = "align"
    title = "Align peaks"
    phrases = (
        (("method", "shift"), "alignment by shifting"),
        (("method", "elastic"), "elastic alignment"),
        (("method", "landmarks"), "landmark alignment"),
    )
    citation = (
        "Tucker, J. D., Wu, W. and Srivastava, A. (2013). Generative models for functional data "
        "using phase and amplitude separation. Computational Statistics and Data Analysis 61, "
        "50–66."
    )
    uses_target = False

    method: Literal["shift", "elastic", "landmarks"] = option(
        "shift", help="Slide each curve, warp it freely, or warp it between peaks and troughs"
    )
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
    landmarks: str | None = option(
        None,
        only_if={"method": ("landmarks",)},
        help="Roughly where the peaks and troughs lie, such as 15 48 75; the clearest if left out",
    )
    channel: str | None = option(
        None,
        only_if={"method": ("landmarks",)},
        help="The channel in which to find them; the first if left out",
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "AlignFit":
        sample = curves.values[spread_rows(len(curves), TEMPLATE_CURVES)]
        if self.method == "landmarks":
            found = find_landmarks(
                curves.with_values(sample), self.landmarks, self.channel, self.reach, task
            )
            template = _moved(curves.x, sample, found.displacements(curves.x, sample))
            return AlignFit(self, template.mean(axis=0), found)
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
    landmarks: Landmarks | None = None

    def transform(self, curves: Curves, /) -> Curves:
        aligned = np.empty(curves.values.shape)
        for rows in row_blocks(len(curves), self.template.size):
            moves = self._displacements(curves[rows])
            for part in curves.segments:
                values = curves.values[rows, :, part]
                aligned[rows, :, part] = _moved(curves.x[part], values, moves[:, part])
        return curves.with_values(aligned)

    def settled(self) -> dict[str, Value]:
        if self.landmarks is None or not len(self.landmarks.positions):
            return {}
        return {"landmarks": " ".join(f"{at:.6g}" for at in self.landmarks.positions)}

    def _displacements(self, curves: Curves) -> Array:
        if self.landmarks is not None:
            return self.landmarks.displacements(curves.x, curves.values)
        stretches = [
            self.method.displacements(curves.x[s], curves.values[..., s], self.template[:, s])
            for s in curves.segments
        ]
        return np.hstack(stretches)

    def views(self, curves: Curves, target: Target) -> list[View]:
        rows = spread_rows(len(curves), 200)
        moves = Curves(curves.x, self._displacements(curves[rows])[:, None], breaks=curves.breaks)
        bundle = Bundle(moves, colour=target[rows], rows=rows)
        caption = "How far each curve lay from the template. Later steps no longer see this."
        label = curves.axes.x_label
        return [
            *curve_plots(curves, self.template, "Template", "Every curve was aligned to this one."),
            Plot("Displacement", label, f"offset in {label}", (bundle,), caption),
        ]
