"""Time normalisation: each curve on 0–100% of its own length."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Curves,
    Form,
    InputError,
    Preprocessor,
    counted,
    interpolate,
    option,
)
from fdagui_builtin.numerics.blocks import rowwise


class Stretch(Preprocessor):
    """Puts each curve on 0–100% of its own length, as is usual for gait cycles.

    Trials that took different times can then be compared point by point. How long each one took
    is no longer seen.
    """

    id = "stretch"
    title = "Stretch to 0–100%"
    takes = ("irregular", "curves")

    points: int = option(101, ge=2, le=1_000_000, help="Points from 0 to 100%")

    def gives(self, form: Form) -> Form:
        return "curves"

    def memory(self, curves: int, width: int) -> int:
        return 8 * curves * self.points

    def apply(self, curves: AnyCurves, /) -> Curves:
        percent = np.linspace(0, 100, self.points)
        axes = replace(curves.axes, x_name="share of own length", x_unit="%")
        if isinstance(curves, Curves):
            at = np.linspace(*curves.span, self.points)
            stretch = np.searchsorted(curves.x[list(curves.breaks)], at, "right")
            # No point is invented inside a region that was cut out.
            kept = at <= curves.x[[part.stop - 1 for part in curves.segments]][stretch]
            values = rowwise(lambda rows: interpolate(curves.x, rows, at[kept]), curves.values)
            breaks = np.flatnonzero(np.diff(stretch[kept])) + 1
            return Curves(percent[kept], values, axes, tuple(breaks.tolist()))
        values = np.full((len(curves), curves.channels, self.points), np.nan)
        for row in range(len(curves)):
            x, channels = curves.curve(row)
            for channel, y in enumerate(channels):
                if (seen := y == y).any():
                    at = x[0] + percent * ((x[-1] - x[0]) / 100)
                    values[row, channel] = np.interp(at, x[seen], y[seen])
        if empty := int(np.isnan(values[..., 0]).any(axis=1).sum()):
            raise InputError(
                f"stretch found {counted(empty, 'curve')} with no values at all in a channel. "
                "Exclude them, or leave that channel out."
            )
        return Curves(percent, values, axes)
