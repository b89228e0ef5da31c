"""Working on each unbroken stretch of the grid on its own."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fdagui.plugin import Array, Curves
from fdagui_builtin.numerics.blocks import rowwise


def by_segment(curves: Curves, function: Callable[[Array, Array], Array]) -> Curves:
    """`function(x, rows)` gives new values for a block of (rows, points)."""
    stretches = [
        rowwise(partial(function, curves.x[part]), curves.values[..., part])
        for part in curves.segments
    ]
    return curves.with_values(np.concatenate(stretches, axis=-1) if curves.breaks else stretches[0])
