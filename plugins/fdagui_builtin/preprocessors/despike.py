"""Spikes: points far from their running median, against how fast the curve moves nearby."""

import numpy as np

from fdagui.plugin import Array, Curves, Indices, Preprocessor, fill_gaps, option
from fdagui_builtin.preprocessors.segments import by_segment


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
        return by_segment(curves, self._cleaned)

    def _cleaned(self, x: Array, rows: Array) -> Array:
        width = min(self.width, (len(x) - 1) // 4)
        if not width:
            return rows
        steps = np.abs(np.diff(rows))
        middle = steps.shape[1] // 2
        # The mean keeps counts that are mostly equal from having no noise at all.
        noise = np.maximum(np.partition(steps, middle)[:, middle], steps.mean(axis=1) / 2)
        limits = self.threshold * np.maximum(noise, 1e-13 * np.abs(rows[:, 0]))
        # Only a point near a large step can be a spike, and few are.
        jumps = np.pad(steps > limits[:, None] / 2, [(0, 0), (width, width)])
        near = np.zeros(rows.shape, bool)
        for shift in range(2 * width):
            near |= jumps[:, shift : shift + len(x)]
        row, point = np.nonzero(near)
        medians = np.sort(rows[row[:, None], _around(point, width, len(x))])[:, width]
        heights = np.abs(rows[row, point] - medians)
        tall = heights > limits[row]
        row, point = row[tall], point[tall]
        spiky = heights[tall] > self.threshold * _local_steps(x, rows, row, point, 2 * width)
        marked = rows.copy()
        marked[row[spiky], point[spiky]] = np.nan
        return fill_gaps(x, marked) if spiky.any() else rows


def _local_steps(x: Array, rows: Array, row: Indices, point: Indices, reach: int) -> Array:
    """The median slope around each point, times the wider of its two steps in x."""
    places = _around(point, reach, len(x))
    gaps = np.abs(np.diff(x[places]))
    slopes = np.median(np.abs(np.diff(rows[row[:, None], places])) / gaps, axis=1)
    steps: Array = slopes * gaps[:, reach - 1 : reach + 1].max(axis=1)
    return steps


def _around(points: Indices, reach: int, count: int) -> Indices:
    """Each point with its neighbours, mirrored at the ends."""
    mirrored = np.pad(np.arange(count), reach, "reflect")
    return np.lib.stride_tricks.sliding_window_view(mirrored, 2 * reach + 1)[points]
