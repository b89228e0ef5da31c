"""Evenly spaced x."""

from typing import Literal

import numpy as np

from fdagui.plugin import Array, Curves, Preprocessor, interpolate, option
from fdagui_builtin.numerics.blocks import rowwise
from fdagui_builtin.numerics.regrid import averaged


class Resample(Preprocessor):
    """Puts the curves on evenly spaced x, with as many points as you choose.

    Fewer points make later steps faster. To thin a curve a great deal, use `average`: it lowers
    the noise, and no narrow peak falls between the new points.
    """

    id = "resample"
    title = "Resample"

    points: int | None = option(
        None, ge=2, le=1_000_000, help="Points in the new grid; as many as before if left out"
    )
    method: Literal["linear", "cubic", "average"] = option(
        "linear", help="Straight lines or a cubic spline between points, or the mean around each"
    )

    def apply(self, curves: Curves, /) -> Curves:
        grids, stretches = [], []
        for part, size in zip(curves.segments, self._sizes(curves), strict=True):
            x = curves.x[part]
            grids.append(np.linspace(x[0], x[-1], size))
            stretches.append(self._moved(x, curves.values[..., part], grids[-1]))
        breaks = np.cumsum([len(grid) for grid in grids[:-1]], dtype=int).tolist()
        values = np.concatenate(stretches, axis=-1) if breaks else stretches[0]
        return Curves(np.concatenate(grids), values, curves.axes, tuple(breaks))

    def memory(self, curves: int, width: int) -> int:
        return 8 * curves * (self.points or width)

    def _sizes(self, curves: Curves) -> list[int]:
        """Points shared among the unbroken stretches by their lengths."""
        lengths = np.array([np.ptp(curves.x[part]) for part in curves.segments])
        least = np.where(lengths > 0, 2, 1)
        spare = max((self.points or len(curves.x)) - least.sum(), 0)
        running = np.rint(spare * np.cumsum(lengths) / (lengths.sum() or 1.0))
        return [int(size) for size in least + np.diff(running, prepend=0)]

    def _moved(self, x: Array, values: Array, grid: Array) -> Array:
        def move(rows: Array) -> Array:
            if self.method == "linear" or len(x) == 1:
                return interpolate(x, rows, grid)
            if self.method == "average":
                return averaged(x, rows, grid)
            from scipy.interpolate import CubicSpline

            return np.asarray(CubicSpline(x, rows, axis=-1)(grid))

        return rowwise(move, values)
