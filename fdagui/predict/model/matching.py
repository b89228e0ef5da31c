"""Bring new curves onto the x values, channels and units that a model was trained on."""

from dataclasses import dataclass, replace

import numpy as np

from fdagui.data import AnyCurves, Array, Axes, Curves, Indices, InputError, Mask, Record, within
from fdagui.data.grid import interpolate
from fdagui.data.remarks import Caution, Note
from fdagui.predict.model import quantities
from fdagui.predict.model.shapes import Shapes

_SAME_X = 0.05
"""x values closer than this share of a grid step differ by rounding alone."""
_WIDEST_HOLE = 0.1
"""A longer stretch with no values, as a share of the range, is not filled in."""
_SPARSE_REACH = 0.05
"""How far new sparse curves may reach beyond the training range, as a share of it."""

Sampling = tuple[Array, ...]
"""Where a curve was measured: the x values of each channel."""


@dataclass(frozen=True)
class Matched:
    curves: AnyCurves
    """Those of `rows`, as the model's methods need them."""
    rows: Indices
    refused: dict[int, Caution]
    """Why each other row cannot be used."""
    inexact: list[tuple[Sampling, Indices]]
    """Each sampling that is not the model's own, with the rows that have it."""
    notes: list[Note]
    doubts: list[Caution]
    """What holds for every curve."""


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
    shapes: tuple[Shapes, ...] = ()
    """For each channel. Without them, gaps are filled from their neighbours alone."""
    own_lengths: bool = False
    """Whether the model stretches each curve over its own length, so that none is short."""

    @classmethod
    def of(cls, given: AnyCurves, used: AnyCurves, reads: tuple[float, float]) -> "Domain":
        """`given` are the training curves with their gaps, `used` as the methods saw them."""
        low, high = within(used[:1] if isinstance(used, Curves) else used, *reads).span
        inside = within(given[:1] if is_complete(given) else given, low, high)
        observed = [x for sampling, _ in samplings(inside) if len(x := any_channel(sampling))]
        first, last = float(max(x[0] for x in observed)), float(min(x[-1] for x in observed))
        length = high - low
        if isinstance(used, Curves):
            widest = max(
                _WIDEST_HOLE * length, *(_holes(x, used.x).max(initial=0) for x in observed)
            )
            return cls(given.axes, used.x, (low, high), (first, last), float(widest))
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

    def match(self, given: AnyCurves, usual_peak: float) -> Matched:
        """Each curve is matched on its own, so a batch changes nothing."""
        curves, notes, doubts = self.converted(given, usual_peak)
        grid, usable = self.grid, []
        refused: dict[int, Caution] = {}
        for sampling, rows in samplings(curves):
            if lack := self._lack(sampling):
                refused |= dict.fromkeys(rows.tolist(), Caution(code="not_covered", text=lack))
            else:
                usable.append((sampling, rows))
        kept = np.setdiff1d(np.arange(len(curves)), list(refused))
        if grid is None:
            sparse = (curves.as_irregular() if isinstance(curves, Curves) else curves)[kept]
            inside = within(sparse, *self.span)
            if len(inside.x) < len(sparse.x):
                unused = f"Points outside {self.axes.between(*self.span)} were not used."
                notes.append(Note("points_unused", unused))
            return Matched(inside, kept, refused, usable, notes, doubts)
        values, inexact = np.empty((len(kept), curves.channels, len(grid))), []
        for sampling, rows in usable:
            block, places = _block(curves, rows), np.searchsorted(kept, rows)
            for channel, x in enumerate(sampling):
                own = block[:, channel]
                own = own if len(x) == own.shape[1] else own[:, ~np.isnan(own[0])]
                values[places, channel] = self.onto_grid(channel, x, own)
            if not all(_nearest(x, grid)[1].all() for x in sampling):
                inexact.append((sampling, rows))
        if inexact:
            resampled = (
                f"Curves were filled in or resampled onto the model's {len(grid):,} x values."
            )
            notes.append(Note("resampled", resampled))
        return Matched(Curves(grid, values, self.axes), kept, refused, inexact, notes, doubts)

    def onto_grid(self, channel: int, x: Array, values: Array) -> Array:
        """(curves, points of the grid), from one channel's values at x."""
        grid = self.grid
        assert grid is not None
        nearest, same = _nearest(x, grid)
        if not self.shapes or same.all() or not _is_part_of(x, grid, same):
            return onto(x, values, grid)
        points, values = np.flatnonzero(same), values[:, nearest[same]]
        expected = self.shapes[channel].expected(points, values)
        return expected + interpolate(grid[points], values - expected[:, points], grid)

    def converted(
        self, given: AnyCurves, usual_peak: float
    ) -> tuple[AnyCurves, list[Note], list[Caution]]:
        """The curves in the model's channels and units, with notes and doubts about that."""
        axes, own, doubts = self.axes, given.axes, []
        curves, notes = quantities.in_channels_of(axes, given)
        # Ranges in nm and cm⁻¹ can overlap. On the very same grid, only the spelling differs.
        same_grid = self.x is not None and np.array_equal(curves.x, self.x)
        if axes.x_unit and own.x_unit not in ("", axes.x_unit) and not same_grid:
            moved = quantities.in_x_unit(axes.x_unit, curves)
            if moved is None or moved.span[0] > self.span[1] or moved.span[1] < self.span[0]:
                raise InputError(
                    f"The new curves cover {own.between(*curves.span)}, but the model needs "
                    f"{axes.between(*self.span)}: x is in another unit."
                )
            curves = moved
            notes.append(Note("converted", f"x was converted from {own.x_unit} to {axes.x_unit}."))
        scaled = quantities.in_y_unit(axes, curves, usual_peak)
        if scaled is None:
            text = f"Holds {own.y_label}, but the model was made for {axes.y_label}"
            doubts.append(Caution(code="other_unit", text=text))
        elif scaled is not curves:
            text = f"The values were converted from {own.y_label} to the model's {axes.y_label}."
            notes.append(Note("converted", text))
        return replace(curves if scaled is None else scaled, axes=axes), notes, doubts

    def _lack(self, sampling: Sampling) -> str:
        """What the model needs and such a curve does not have, if anything."""
        (first, last), (early, late), grid = self.needed, self.slack, self.grid
        for channel, x in enumerate([any_channel(sampling)] if grid is None else sampling):
            overlaps = grid is not None or ((x >= self.span[0]) & (x <= self.span[1])).any()
            if not (len(x) and overlaps and x[0] <= first + early and x[-1] >= last - late):
                extent = f"{x[0]:.6g} to {x[-1]:.6g}" if len(x) else "nothing"
            elif grid is not None and (holes := _holes(x, grid)).max(initial=0) > self.widest_hole:
                extent = f"nothing from {self.axes.between(*x[holes.argmax() :][:2])}"
            else:
                continue
            several = grid is not None and len(sampling) > 1
            where = f" in {self.axes.channels[channel]}" if several else ""
            return f"Covers {extent}{where}, but the model needs {self._need}"
        return ""

    @property
    def _need(self) -> str:
        first, last = self.needed
        if first <= last:
            return self.axes.between(first, last)
        start = f", starting by {first:.6g}" if first < self.span[1] else ""
        end = f", lasting until {last:.6g}" if last > self.span[0] else ""
        return f"points within {self.axes.between(*self.span)}{start}{end}"


def on_shared_grid(curves: AnyCurves, reads: tuple[float, float]) -> Curves | None:
    """Curves of unequal lengths as the one grid that they are within the range that is read."""
    if isinstance(curves, Curves) or not np.isfinite(reads).all():
        return None
    inside = within(curves, *reads)
    grid = np.unique(inside.x)
    if len(inside.x) < 0.95 * len(grid) * len(inside) or np.isnan(inside.values).any():
        return None
    own = [inside.curve(row) for row in range(len(inside))]
    if not all(len(x) for x, _ in own):
        return None
    return Curves(grid, np.stack([interpolate(x, values, grid) for x, values in own]), curves.axes)


def is_complete(curves: AnyCurves) -> bool:
    return isinstance(curves, Curves) and not np.isnan(curves.values.sum())


def samplings(curves: AnyCurves) -> list[tuple[Sampling, Indices]]:
    """Each way in which the curves were measured, with the rows that share it."""
    if is_complete(curves):
        return [((curves.x,) * curves.channels, np.arange(len(curves)))]
    found: dict[bytes, tuple[Sampling, list[int]]] = {}
    for row in range(len(curves)):
        x, values = curves.curve(row)
        seen = ~np.isnan(values)
        key = seen.tobytes() if isinstance(curves, Curves) else seen.tobytes() + x.tobytes()
        if key not in found:
            found[key] = tuple(x[each] for each in seen), []
        found[key][1].append(row)
    return [(sampling, np.array(rows)) for sampling, rows in found.values()]


def any_channel(sampling: Sampling) -> Array:
    return sampling[0] if len(sampling) == 1 else np.unique(np.concatenate(sampling))


def _block(curves: AnyCurves, rows: Indices) -> Array:
    """(rows, channels, points), of curves that share their x."""
    if isinstance(curves, Curves):
        return curves.values if len(rows) == len(curves) else curves.values[rows]
    return np.stack([curves.curve(row)[1] for row in rows])


def _holes(x: Array, grid: Array) -> Array:
    """The length of each step of x that skips part of the grid, and 0 for the others.

    A grid that is coarser throughout has no holes.
    """
    steps = np.diff(x)
    skipped = np.searchsorted(grid, x[1:]) - np.searchsorted(grid, x[:-1], "right")
    if skipped.max(initial=0) <= 2:
        return np.zeros(len(steps))
    return np.where((skipped > 2) & (steps > 3 * np.median(steps)), steps, 0)


def _nearest(x: Array, grid: Array) -> tuple[Indices, Mask]:
    """For each point of the grid, the nearest of x, and whether that is the same point."""
    steps = np.diff(grid)
    finest = np.minimum(np.append(steps, np.inf), np.append(np.inf, steps)) if len(steps) else 0
    nearest = np.rint(np.interp(grid, x, np.arange(len(x)))).astype(np.intp)
    return nearest, np.abs(x[nearest] - grid) <= _SAME_X * finest


def _is_part_of(x: Array, grid: Array, same: Mask) -> bool:
    """Whether x has no points in the grid's range but the grid's own, which `same` marks."""
    return bool(same.sum() >= max(1, ((x >= grid[0]) & (x <= grid[-1])).sum()))


def onto(x: Array, values: Array, grid: Array) -> Array:
    """Values along the last axis, at `grid`."""
    nearest, same = _nearest(x, grid)
    if same.all():
        return values.take(nearest, axis=-1)
    has_gaps = _is_part_of(x, grid, same) and same.mean() > 0.6
    if has_gaps or len(x) < 4:
        # Gaps in the model's own grid are filled as they were in training.
        return interpolate(x, values, np.where(same, x[nearest], grid))
    from scipy.interpolate import CubicSpline

    # Straight lines between points would blunt peaks, which derivatives then magnify.
    inside = np.clip(grid, x[0], x[-1])
    end_slopes = np.diff(values[..., [0, 1, -2, -1]])[..., ::2] / np.diff(x)[[0, -1]]
    beyond = np.where(grid < x[0], end_slopes[..., :1], end_slopes[..., 1:]) * (grid - inside)
    return np.ascontiguousarray(CubicSpline(x, values, axis=-1)(inside) + beyond)
