"""Keeping or cutting out a range of x."""

from typing import Literal, TypeVar

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Curves,
    InputError,
    IrregularCurves,
    Mask,
    Preprocessor,
    Target,
    Task,
    TransformerFit,
    counted,
    option,
)

SomeCurves = TypeVar("SomeCurves", Curves, IrregularCurves)


class Crop(Preprocessor):
    """Keeps a range of x, or cuts it out.

    Both ends belong to the range, and may be given in either order. Add the step again for each
    further region. Later steps do not smooth or integrate across a cut.
    """

    id = "crop"
    title = "Keep or cut a region"
    short_title = "crop"
    takes = ("irregular", "curves")

    start: float | None = option(None, help="Where the range begins, in the units of x")
    stop: float | None = option(None, help="Where the range ends, in the units of x")
    mode: Literal["keep", "cut"] = option("keep", help="Keep only the range, or all but the range")

    def reads(self) -> tuple[float, float]:
        low, high = self._range()
        if self._keeps:
            return low, high
        return (high if low == -np.inf else -np.inf), (low if high == np.inf else np.inf)

    def fit(self, curves: AnyCurves, target: Target, task: Task, /) -> TransformerFit:
        kept = self._kept(curves)
        if not kept.any():
            raise InputError(
                "Cropping leaves nothing. Check start and stop: the curves run from "
                f"{curves.axes.between(*curves.span)}."
            )
        if isinstance(curves, IrregularCurves):
            emptied = int((np.diff(self.apply(curves).offsets) == 0).sum())
            if emptied:
                task.note(f"crop left {counted(emptied, 'curve')} with no points to go by.")
        return super().fit(curves, target, task)

    def apply(self, curves: SomeCurves, /) -> SomeCurves:
        kept = self._kept(curves)
        if kept.all():
            return curves
        x, values = curves.x[kept], curves.values.compress(kept, axis=-1)
        if isinstance(curves, IrregularCurves):
            offsets = np.concatenate([[0], np.cumsum(kept)])[curves.offsets]
            return IrregularCurves(x, values, offsets, curves.axes)
        # Neighbours belong together unless a dropped point or an earlier cut lies between them.
        stretch = np.cumsum(~kept | np.isin(np.arange(len(kept)), curves.breaks))[kept]
        breaks = np.flatnonzero(np.diff(stretch)) + 1
        return Curves(x, values, curves.axes, tuple(breaks.tolist()))

    @property
    def _keeps(self) -> bool:
        """With no range there is nothing to cut."""
        return self.mode == "keep" or (self.start is None and self.stop is None)

    def _range(self) -> tuple[float, float]:
        low, high = sorted(
            (
                -np.inf if self.start is None else self.start,
                np.inf if self.stop is None else self.stop,
            )
        )
        # A grid point such as 3 × 0.1 is meant by 0.3.
        return low - 1e-12 * abs(low), high + 1e-12 * abs(high)

    def _kept(self, curves: AnyCurves) -> Mask:
        low, high = self._range()
        inside: Mask = (curves.x >= low) & (curves.x <= high)
        return inside if self._keeps else ~inside
