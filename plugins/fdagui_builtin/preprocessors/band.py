"""The area, height or position of bands, with each curve taken as straight between its points."""

from typing import Literal

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Curves,
    InputError,
    Representation,
    Target,
    Task,
    TransformerFit,
    counted,
    interpolate,
    option,
    trapezoid_weights,
)
from fdagui_builtin.preprocessors.peaks import peak_positions
from fdagui_builtin.preprocessors.typed_numbers import numbers_in

Range = tuple[float, float]


class MeasureBand(Representation):
    """Measures a band of each curve: its area, its height or where it peaks.

    It gives one number for each band and channel. For a ratio, name a second band as `over`.
    """

    id = "band"
    title = "Measure a band"
    takes = ("irregular", "curves")
    uses_target = False
    per_curve = True

    start: float | None = option(None, help="Where the band begins, in the units of x")
    stop: float | None = option(None, help="Where the band ends, in the units of x")
    measure: Literal["area", "height", "position", "mean"] = option(
        "area", help="The integral, the highest value, the x of the peak, or the mean value"
    )
    baseline: Literal["zero", "line"] = option(
        "zero", help="Measure from zero, or from the straight line between the band's ends"
    )
    peaks: Literal["up", "down"] = option(
        "up",
        only_if={"measure": ("height", "position")},
        help="Whether the band is a peak or a dip",
    )
    over: str | None = option(
        None,
        only_if={"measure": ("area", "height", "mean")},
        caption="Divide by",
        help="A band to divide by, such as 1420..1480",
    )
    more: str | None = option(
        None, help="Further bands, such as 2800..3000 3100..3500", caption="Further bands"
    )

    def reads(self) -> Range:
        ends = [end for band in (*self.bands(), *self.divisor()) for end in band]
        return min(ends), max(ends)

    def ranges(self) -> dict[str, list[Range]]:
        return {"band": self.bands(), "divided by": self.divisor()}

    def bands(self) -> list[Range]:
        start = -np.inf if self.start is None else self.start
        stop = np.inf if self.stop is None else self.stop
        further = _ranges(self.more, "more")
        if further and self.start is None and self.stop is None:
            return further
        return [(min(start, stop), max(start, stop)), *further]

    def divisor(self) -> list[Range]:
        if len(ranges := _ranges(self.over, "over")) > 1:
            raise InputError("band can divide by only one band. Give over one range.")
        return ranges

    def fit(self, curves: AnyCurves, target: Target, task: Task, /) -> "BandFit":
        low, high = curves.span
        for band in (*self.bands(), *self.divisor()):
            inside = (curves.x >= band[0]) & (curves.x <= band[1])
            parts = curves.segments if isinstance(curves, Curves) else []
            between = any(curves.x[s][0] <= band[0] <= band[1] <= curves.x[s][-1] for s in parts)
            if not inside.any() and not between:
                raise InputError(
                    f"The curves have no points from {curves.axes.between(*band)}. They run from "
                    f"{curves.axes.between(low, high)}, less any region that was cut out."
                )
            if -np.inf < band[0] < low or high < band[1] < np.inf:
                held = curves.axes.between(max(band[0], low), min(band[1], high))
                task.note(f"band measured only {held}, where the curves end.")
        return BandFit(self)

    def of(self, stretches: list[tuple[Array, Array]], band: Range) -> Array:
        """From the x and the (…, points) values of each unbroken stretch."""
        pieces = []
        for x, values in stretches:
            if x[0] <= band[1] and band[0] <= x[-1]:
                low, high = max(band[0], x[0]), min(band[1], x[-1])
                at = np.unique([low, *x[(x > low) & (x < high)], high])
                pieces.append((at, interpolate(x, values, at)))
        if not pieces:
            # A curve that ends short of the band has only its nearest value to offer.
            x, values = stretches[0]
            at = np.clip(band[:1], x[0], x[-1])
            pieces.append((at, interpolate(x, values, at)))
        x = np.concatenate([at for at, _ in pieces])
        values = np.concatenate([part for _, part in pieces], axis=-1)
        if self.baseline == "line":
            values = values - interpolate(x[[0, -1]], values[..., [0, -1]], x)
        weights = np.concatenate([trapezoid_weights(at) * (len(at) > 1) for at, _ in pieces])
        measured: Array
        if self.measure == "area":
            measured = values @ weights
        elif self.measure == "mean":
            measured = values @ weights / weights.sum() if weights.any() else values.mean(axis=-1)
        elif self.measure == "position":
            measured = peak_positions(x, values if self.peaks == "up" else -values)
        else:
            measured = values.max(axis=-1) if self.peaks == "up" else values.min(axis=-1)
        return measured


def _ranges(text: str | None, parameter: str) -> list[Range]:
    ends = numbers_in(text or "", parameter, "1420..1480")
    if len(ends) % 2:
        raise InputError(f"Each band in {parameter}='{text}' needs two ends, as in 1420..1480.")
    return [(min(pair), max(pair)) for pair in zip(ends[::2], ends[1::2], strict=True)]


class BandFit(TransformerFit):
    method: MeasureBand

    def transform(self, curves: AnyCurves, /) -> Array:
        measured = np.hstack([self._measured(curves, band) for band in self.method.bands()])
        for band in self.method.divisor():
            divisors = np.tile(self._measured(curves, band), len(self.method.bands()))
            if zeros := int((divisors == 0).any(axis=1).sum()):
                raise InputError(
                    f"There is no ratio for {counted(zeros, 'curve')}: the {self.method.measure} "
                    f"from {curves.axes.between(*band)} is zero. Exclude them, or move that band."
                )
            measured = measured / divisors
        return measured

    def feature_names(self, curves: AnyCurves) -> list[str]:
        def named(band: Range) -> str:
            low, high = np.clip(band, *curves.span)
            return f"{low:.6g} to {high:.6g}"

        over = "".join(f" over {named(band)}" for band in self.method.divisor())
        return [
            f"{channel} {self.method.measure} {named(band)}{over}".strip()
            for band in self.method.bands()
            for channel in (curves.axes.channels if curves.channels > 1 else ("",))
        ]

    def _measured(self, curves: AnyCurves, band: Range) -> Array:
        """(curves, channels)"""
        if isinstance(curves, Curves):
            stretches = [(curves.x[part], curves.values[..., part]) for part in curves.segments]
            return self.method.of(stretches, band)
        measured = np.empty((len(curves), curves.channels))
        for row in range(len(curves)):
            x, channels = curves.curve(row)
            for channel, y in enumerate(channels):
                if not (seen := y == y).any():
                    raise InputError("band met a curve with no values in a channel. Exclude it.")
                measured[row, channel] = self.method.of([(x[seen], y[seen])], band)
        return measured
