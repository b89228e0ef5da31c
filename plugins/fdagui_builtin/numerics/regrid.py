"""Moving curves to a coarser grid without losing what lies between its points."""

import numpy as np

from fdagui.plugin import Array, interpolate


def averaged(x: Array, rows: Array, new_x: Array) -> Array:
    """Each polygonal curve's exact mean over the stretch of x that is nearest to each new point."""
    edges = np.concatenate([new_x[:1], (new_x[1:] + new_x[:-1]) / 2, new_x[-1:]])
    level = rows[..., :1]
    rows = rows - level
    areas = np.zeros(rows.shape)
    np.cumsum((rows[..., 1:] + rows[..., :-1]) * (np.diff(x) / 2), axis=-1, out=areas[..., 1:])
    left = np.searchsorted(x, edges, "right") - 1
    heights = (rows.take(left, axis=-1) + interpolate(x, rows, edges)) / 2
    running = areas.take(left, axis=-1) + heights * (edges - x[left])
    means: Array = level + np.diff(running) / np.diff(edges)
    return means
