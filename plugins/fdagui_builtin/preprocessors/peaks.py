"""Where a sampled curve is highest, to a fraction of a grid step."""

import numpy as np

from fdagui.plugin import Array


def peak_positions(x: Array, rows: Array) -> Array:
    """The top of the parabola through each row's highest point and its neighbours."""
    best = rows.argmax(axis=-1)
    if len(x) < 3:
        return np.asarray(x[best])
    inner = np.clip(best, 1, len(x) - 2)
    around = np.take_along_axis(rows, inner[..., None] + np.arange(-1, 2), axis=-1)
    before, after = x[inner] - x[inner - 1], x[inner + 1] - x[inner]
    rise = (around[..., 1] - around[..., 0]) / before
    fall = (around[..., 1] - around[..., 2]) / after
    curved = (best == inner) & (rise + fall > 0)
    share = rise / np.where(curved, rise + fall, 1.0)
    top = x[inner] - before / 2 + share * (before + after) / 2
    return np.asarray(np.where(curved, top, x[best]))
