"""Bring new curves onto the x values and channels that a model was trained on."""

from dataclasses import replace

import numpy as np

from fdagui.data import AnyCurves, Array, Axes, Curves, Dataset, InputError, Record, listing, within
from fdagui.data.grid import fill_gaps, interpolate

_SAME_X = 0.05
"""x values closer than this share of a grid step differ by rounding alone."""
_WIDEST_HOLE = 0.1
"""A longer stretch with no values, as a share of the range, is not filled in."""
_SPARSE_REACH = 0.05
"""How far new sparse curves may reach beyond the training range, as a share of it."""


class Domain(Record):
    """What a model needs of a curve."""

    axes: Axes
    x: Array | None
    """The training grid; None if the training curves each had their own x."""
    span: tuple[float, float]
    """The range that is used."""
    needed: tuple[float, float]
    """A curve must start by the first and last until the second, as all training curves did."""
    widest_hole: float
    """The longest stretch without values that a curve may have."""

    @classmethod
    def of(cls, given: AnyCurves, used: AnyCurves, reads: tuple[float, float]) -> "Domain":
        """`given` are the training curves with their gaps, `used` as the methods saw them."""
        low, high = within(used[:1] if isinstance(used, Curves) else used, *reads).span
        inside = within(given[:1] if _is_complete(given) else given, low, high)
        observed = [x for row in range(len(inside)) if len(x := _observed(inside, row)[0])]
        first, last = float(max(x[0] for x in observed)), float(min(x[-1] for x in observed))
        length = high - low
        if isinstance(used, Curves):
            holes = (_holes(x, used.x).max(initial=0) for x in observed)
            return cls(
                given.axes,
                used.x,
                (low, high),
                (first, last),
                float(max(_WIDEST_HOLE * length, *holes)),
            )
        # Other sparse curves will start and end elsewhere, so ask less of them.
        reach = _SPARSE_REACH * length
        span = max(low - reach, reads[0]), min(high + reach, reads[1])
        return cls(given.axes, None, span, (first + length / 4, last - length / 4), np.inf)

    @property
    def grid(self) -> Array | None:
        """The part of `x` that is used."""
        return (
            None if self.x is None else self.x[(self.x >= self.span[0]) & (self.x <= self.span[1])]
        )

    @property
    def slack(self) -> tuple[float, float]:
        """How far a curve may fall short at each end: one step of the grid."""
        grid = self.grid
        if grid is None or len(grid) < 2:
            return 0.0, 0.0
        return float(grid[1] - grid[0]) * (1 + _SAME_X), float(grid[-1] - grid[-2]) * (1 + _SAME_X)

    def match(self, data: Dataset) -> tuple[AnyCurves, list[str]]:
        """Each curve is matched on its own, so a batch changes nothing."""
        curves, grid, notes = self._with_channels(data.curves), self.grid, []
        self._check_unit(data.curves)
        complete = _is_complete(curves)
        parts = (
            [(curves.x, curves.values)]
            if complete
            else [_observed(curves, row) for row in range(len(curves))]
        )
        for row, (x, _) in enumerate(parts):
            self._check_cover(
                x, "The new curves cover" if complete else f"Curve {data.ids[row]} covers"
            )
        if grid is None:
            sparse = curves.as_irregular() if isinstance(curves, Curves) else curves
            inside = within(sparse, *self.span)
            if len(inside.x) < len(sparse.x):
                notes.append(f"Points outside {self.axes.between(*self.span)} were not used.")
            return inside, notes
        on_grid = [_onto(x, values, grid) for x, values in parts]
        if any(resampled for _, resampled in on_grid):
            notes.append(f"The curves were resampled onto the model's {len(grid):,} x values.")
        values = on_grid[0][0] if complete else np.stack([values for values, _ in on_grid])
        if len(blank := np.flatnonzero(np.isnan(values.sum(axis=(1, 2))))):
            raise InputError(f"A channel has no values in these curves: {data.named(blank)}.")
        return Curves(grid, values, self.axes), notes

    def _check_unit(self, curves: AnyCurves) -> None:
        """Ranges in nm and cm⁻¹ can overlap. On the very same grid, only the spelling differs."""
        other = self.axes.x_unit and curves.axes.x_unit not in ("", self.axes.x_unit)
        if other and not (self.x is not None and np.array_equal(curves.x, self.x)):
            raise InputError(
                f"The new curves cover {curves.axes.between(*curves.span)}, but the model needs "
                f"{self.axes.between(*self.span)}: x is in another unit."
            )

    def _with_channels(self, curves: AnyCurves) -> AnyCurves:
        wanted, given = ([name.casefold() for name in a.channels] for a in (self.axes, curves.axes))
        if wanted != given and set(wanted) <= set(given):
            values = curves.values.take([given.index(name) for name in wanted], axis=-2)
            return replace(curves, values=values, axes=self.axes)
        # Channels that share no name are taken in order; a partial match is a mistake.
        if len(wanted) != len(given) or (wanted != given and set(wanted) & set(given)):
            raise InputError(
                f"The model needs {_channel_words(self.axes)}, but the new curves have "
                f"{_channel_words(curves.axes)}."
            )
        return curves

    def _check_cover(self, x: Array, subject: str) -> None:
        (first, last), (early, late), grid = self.needed, self.slack, self.grid
        need = self.axes.between(first, last)
        if first > last:
            need = f"points within {self.axes.between(*self.span)}"
            need += f", starting by {first:.6g}" if first < self.span[1] else ""
            need += f", lasting until {last:.6g}" if last > self.span[0] else ""
        overlaps = grid is not None or ((x >= self.span[0]) & (x <= self.span[1])).any()
        if not (len(x) and overlaps and x[0] <= first + early and x[-1] >= last - late):
            extent = f"{x[0]:.6g} to {x[-1]:.6g}" if len(x) else "nothing"
            raise InputError(f"{subject} {extent}, but the model needs {need}.")
        if grid is not None and (holes := _holes(x, grid)).max(initial=0) > self.widest_hole:
            hole = self.axes.between(x[holes.argmax()], x[holes.argmax() + 1])
            raise InputError(f"{subject} nothing from {hole}, but the model needs {need}.")


def _holes(x: Array, grid: Array) -> Array:
    """The length of each step of x that skips part of the grid, and 0 for the others.

    A grid that is coarser throughout has no holes.
    """
    steps = np.diff(x)
    skipped = np.searchsorted(grid, x[1:]) - np.searchsorted(grid, x[:-1], "right")
    usual = np.median(steps) if len(steps) else 0
    return np.where((skipped > 2) & (steps > 3 * usual), steps, 0)


def _is_complete(curves: AnyCurves) -> bool:
    return isinstance(curves, Curves) and not np.isnan(curves.values.sum())


def _channel_words(axes: Axes) -> str:
    return "one channel" if len(axes.channels) == 1 else f"the channels {listing(axes.channels)}"


def _observed(curves: AnyCurves, row: int) -> tuple[Array, Array]:
    x, values = curves.curve(row)
    seen = ~np.isnan(values).all(axis=0)
    return x[seen], values[:, seen]


def _onto(x: Array, values: Array, grid: Array) -> tuple[Array, bool]:
    """Values along the last axis at `grid`, and whether they had to be resampled."""
    if np.isnan(values.sum()):
        values = fill_gaps(x, values)
    steps = np.diff(grid)
    finest = np.minimum(np.append(steps, np.inf), np.append(np.inf, steps)) if len(steps) else 0
    nearest = np.rint(np.interp(grid, x, np.arange(len(x)))).astype(np.intp)
    same = np.abs(x[nearest] - grid) <= _SAME_X * finest
    if same.all():
        return values.take(nearest, axis=-1), False
    has_gaps = same.sum() >= ((x >= grid[0]) & (x <= grid[-1])).sum() > 0.6 * len(grid)
    if has_gaps or len(x) < 4 or np.isnan(values.sum()):
        # Gaps in the model's own grid are filled as they were in training.
        return interpolate(x, values, np.where(same, x[nearest], grid)), True
    from scipy.interpolate import CubicSpline

    # Straight lines between points would blunt peaks, which derivatives then magnify.
    inside = np.clip(grid, x[0], x[-1])
    end_slopes = np.diff(values[..., [0, 1, -2, -1]])[..., ::2] / np.diff(x)[[0, -1]]
    beyond = np.where(grid < x[0], end_slopes[..., :1], end_slopes[..., 1:]) * (grid - inside)
    return np.ascontiguousarray(CubicSpline(x, values, axis=-1)(inside) + beyond), True
