"""Spikes: points far from their running median, against how fast the curve moves nearby."""


import numpy as np

from fdagui.plugin import Array, Curves, Indices, Mask, Preprocessor, fill_gaps, option
from fdagui_builtin.preprocessors.stretches import by_stretch


class Despike(Preprocessor):
    """Removes narrow spikes, such as cosmic rays, and leaves every other point as it is.

    A spike is bridged by a straight line. A real peak is kept if it is at least three points wide
    at half its height, because its flanks are steep too.
    """

    id = "despike"
    title = "Remove spikes"
    citation = (
        "Pearson, R. K. (2002). Outliers in process modeling and identification. IEEE "
        "Transactions on Control Systems Technology 10, 55–63."
    )

    width: int = option(3, ge=1, le=25, help="The widest spike, in points")
    threshold: float = option(
        7.0, gt=0, help="How many ordinary steps between points a spike must stand out by"
    )

    def apply(self, curves: Curves, /) -> Curves:
        return by_stretch(curves, self._cleaned)

    def _cleaned(self, x: Array, rows: Array) -> Array:
        if len(x) < 5:
            return rows
        steps = np.abs(np.diff(rows))
        middle = steps.shape[1] // 2
        # The mean keeps counts that are mostly equal from having no noise at all.
        noise = np.maximum(np.partition(steps, middle)[:, middle], steps.mean(axis=1) / 2)
        limits = self.threshold * np.maximum(noise, 1e-13 * np.abs(rows[:, 0]))
        # Only a point near a large step can be a spike, and few are.
        jumps = np.pad(steps > limits[:, None] / 2, [(0, 0), (self.width, self.width)])
        near = np.zeros(rows.shape, bool)
        for shift in range(2 * self.width):
            near |= jumps[:, shift : shift + len(x)]
        row, point = np.nonzero(near)
        spiky = self._stand_out(x, rows, row, point, limits[row])
        marked = rows.copy()
        marked[row[spiky], point[spiky]] = np.nan
        return fill_gaps(x, marked) if spiky.any() else rows

    def _stand_out(
        self, x: Array, rows: Array, row: Indices, point: Indices, limits: Array
    ) -> Mask:
        def around(reach: int) -> Indices:
            """Neighbours, mirrored at the ends."""
            places = np.abs(point[:, None] + np.arange(-reach, reach + 1)) % (2 * len(x) - 2)
            return np.where(places < len(x), places, 2 * len(x) - 2 - places)

        median = np.sort(rows[row[:, None], around(self.width)])[:, self.width]
        wide = around(2 * self.width)
        gaps = np.abs(np.diff(x[wide]))
        slope = np.median(np.abs(np.diff(rows[row[:, None], wide])) / gaps, axis=1)
        step = slope * gaps[:, 2 * self.width - 1 : 2 * self.width + 1].max(axis=1)
        spiky: Mask = np.abs(rows[row, point] - median) > np.maximum(limits, self.threshold * step)
        return spiky
