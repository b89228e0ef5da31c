"""Bring new curves onto the x values and channels that a model was trained on."""

import numpy as np

from fdagui.data import (
    AnyCurves,
    Array,
    Axes,
    Curves,
    Dataset,
    InputError,
    IrregularCurves,
    Record,
    listing,
    within,
)
from fdagui.data.grid import fill_gaps, interpolate

_SAME_X = 0.05
"""x values closer than this share of a grid step differ by rounding alone."""
_WIDEST_HOLE = 0.1
"""A longer stretch with no values, as a share of the range, is not filled in."""


class Domain(Record):
    """What a model needs of a curve."""

    axes: Axes
    x: Array | None
    """The training grid; None if the training curves each had their own x."""
    span: tuple[float, float]
    """The range that is used."""
    needed: tuple[float, float]
    """The part of it that every training curve covered, and so every new one must."""
    widest_hole: float
    """The longest stretch without values that a curve may have."""

    @classmethod
    def of(cls, given: AnyCurves, used: AnyCurves, reads: tuple[float, float]) -> "Domain":
        """`given` are the training curves with their gaps, `used` as the methods saw them."""
        span = within(used[:1] if isinstance(used, Curves) else used, *reads).span
        x = used.x if isinstance(used, Curves) else None
        if isinstance(given, Curves) and not np.isnan(given.values.sum()):
            return cls(given.axes, x, span, span, _WIDEST_HOLE * (span[1] - span[0]))
        inside = within(given, *span)
        observed = [own for row in range(len(inside)) if len(own := _observed(inside, row)[0])]
        needed = max(own[0] for own in observed), min(own[-1] for own in observed)
        hole = max(
            _WIDEST_HOLE * (span[1] - span[0]), *(np.diff(own).max(initial=0) for own in observed)
        )
        if x is None:
            # Other sparse curves will start and end elsewhere: ask only for the middle half.
            slack = (span[1] - span[0]) / 4
            needed, hole = (needed[0] + slack, needed[1] - slack), np.inf
        return cls(given.axes, x, span, (float(needed[0]), float(needed[1])), float(hole))

    @property
    def grid(self) -> Array | None:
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
        curves = self._with_channels(data.curves)
        notes = []
        if self.axes.x_unit and curves.axes.x_unit not in ("", self.axes.x_unit):
            notes.append(
                f"x is in {curves.axes.x_unit} here, but was in {self.axes.x_unit} in training."
            )
        grid = self.grid
        shared = isinstance(curves, Curves) and not np.isnan(curves.values.sum())
        for row in range(1 if shared else len(curves)):
            self._check_cover(
                _observed(curves, row)[0],
                "The new curves cover" if shared else f"Curve {data.ids[row]} covers",
            )
        if grid is None:
            sparse = curves.as_irregular() if isinstance(curves, Curves) else curves
            inside = within(sparse, *self.span)
            if len(inside.x) < len(sparse.x):
                notes.append(f"Points outside {self.axes.between(*self.span)} were not used.")
            return inside, notes
        parts = (
            [(curves.x, curves.values)]
            if shared
            else [_observed(curves, row) for row in range(len(curves))]
        )
        on_grid = [_onto(x, values, grid) for x, values in parts]
        if any(resampled for _, resampled in on_grid):
            notes.append(f"The curves were resampled onto the model's {len(grid):,} x values.")
        values = on_grid[0][0] if shared else np.stack([values for values, _ in on_grid])
        if len(blank := np.flatnonzero(np.isnan(values.sum(axis=(1, 2))))):
            raise InputError(f"A channel has no values in these curves: {data.named(blank)}.")
        return Curves(grid, values, self.axes), notes

    def _with_channels(self, curves: AnyCurves) -> AnyCurves:
        wanted, given = ([name.casefold() for name in a.channels] for a in (self.axes, curves.axes))
        if set(wanted) <= set(given) and wanted != given:
            values = curves.values.take([given.index(name) for name in wanted], axis=-2)
            if isinstance(curves, Curves):
                return Curves(curves.x, values, self.axes)
            return IrregularCurves(curves.x, values, curves.offsets, self.axes)
        # Channels that share no name are taken in order; a partial match is a mistake.
        if len(wanted) != len(given) or (wanted != given and set(wanted) & set(given)):
            raise InputError(
                f"The model needs {_channel_words(self.axes)}, but the new curves have "
                f"{_channel_words(curves.axes)}."
            )
        return curves

    def _check_cover(self, x: Array, subject: str) -> None:
        grid = self.grid
        low, high = self.needed
        if grid is None:
            covered = ((x >= self.span[0]) & (x <= self.span[1])).any() and (
                low > high or (x[0] <= low and x[-1] >= high)
            )
            need = f"points within {self.axes.between(*self.span)}"
            need += f", covering at least {self.axes.between(low, high)}" if low <= high else ""
        else:
            covered = len(x) and x[0] <= low + self.slack[0] and x[-1] >= high - self.slack[1]
            need = self.axes.between(*(self.needed if low <= high else self.span))
        if not covered:
            extent = f"{x[0]:.6g} to {x[-1]:.6g}" if len(x) else "nothing"
            raise InputError(f"{subject} {extent}, but the model needs {need}.")
        if grid is not None and len(x) > 2:
            # A coarser grid is not a hole, and neither is a stretch that the model skips too.
            skipped = np.searchsorted(grid, x[1:]) - np.searchsorted(grid, x[:-1], "right")
            holes = (np.diff(x) > max(self.widest_hole, 3 * np.median(np.diff(x)))) & (skipped > 2)
            if holes.any():
                hole = self.axes.between(x[holes.argmax()], x[holes.argmax() + 1])
                raise InputError(f"{subject} nothing from {hole}, but the model needs {need}.")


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
    steps = np.gradient(grid) if len(grid) > 1 else np.ones(1)
    nearest = np.rint(np.interp(grid, x, np.arange(len(x)))).astype(np.intp)
    same = np.abs(x[nearest] - grid) <= _SAME_X * steps
    if same.all():
        return values.take(nearest, axis=-1), False
    if (
        np.isnan(values.sum())
        or len(x) < 4
        or same.sum() == ((x >= grid[0]) & (x <= grid[-1])).sum() > len(grid) / 2
    ):
        # Gaps in the model's own grid are filled as they were in training.
        return interpolate(x, values, np.where(same, x[nearest], grid)), True
    from scipy.interpolate import CubicSpline

    # Straight lines between points would blunt peaks, which derivatives then magnify.
    spline = CubicSpline(x, values, axis=-1)
    inside = np.clip(grid, x[0], x[-1])
    end_slopes = np.diff(values[..., [0, 1, -2, -1]])[..., ::2] / np.diff(x)[[0, -1]]
    beyond = np.where(grid < x[0], end_slopes[..., :1], end_slopes[..., 1:]) * (grid - inside)
    return np.ascontiguousarray(spline(inside) + beyond), True
