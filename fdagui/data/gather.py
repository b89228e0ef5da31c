"""Bring curves that came with their own x values together."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fdagui.data import sweeps
from fdagui.data.curves import AnyCurves, Axes, Curves, IrregularCurves
from fdagui.data.errors import InputError, counted, listing
from fdagui.data.grid import interpolate
from fdagui.data.record import Array, Indices
from fdagui.data.remarks import Note
from fdagui.data.tidy import average_runs, check_size, gap_notes, tidy_curves

LEAST_FILL = 0.6
"""Curves that fill less of their joint grid than this are sparse: they keep their own x."""
_ROUNDING = 0.05
"""x values closer than this share of a step differ by rounding alone."""
_DENSE = 12
"""Curves of fewer points are never resampled."""
_COARSEST = 1.5
"""Resampling never makes a curve's steps longer than this many of its own."""
_LEAST_OVERLAP = 0.7
"""Resampling keeps the range that all curves share, if that is this much of a typical one."""


def gather_curves(
    parts: Sequence[Curves], names: Sequence[str], resample: bool = True
) -> tuple[AnyCurves, list[str]]:
    """All the parts' curves in order. No value is made up beyond a curve's own range.

    Without `resample`, parts on different grids keep their own x values.
    """
    check_size(sum(part.values.size for part in parts))
    axes = parts[0].axes
    grids = Counter(part.x.tobytes() for part in parts)
    usual, copies = grids.most_common(1)[0]
    x = np.frombuffer(usual).copy()
    if len(grids) == 1:
        return Curves(x, np.concatenate([part.values for part in parts]), axes), []
    if all(_rounded(np.frombuffer(grid), x) for grid in grids):
        note = Note("rounded_x", "x values that differ only by rounding were taken as one grid.")
        return Curves(x, np.concatenate([part.values for part in parts]), axes), [note]
    if not resample:
        note = Note("own_x", "The curves are on different grids, and keep their own x values.")
        return join_irregular(parts), [note]
    starts, stops = np.array([part.span for part in parts]).T
    low, high = starts.max(), stops.min()
    dense = min(len(part.x) for part in parts) >= _DENSE
    apart = high - low < _LEAST_OVERLAP * np.median(stops - starts)
    if not dense or apart or _differ_in_length(parts, starts, stops):
        curves, notes = _on_joint_grid(join_irregular(parts))
        if dense:
            shortest = int(np.argmin(stops - starts))
            extent = f"{names[shortest]} has {axes.between(starts[shortest], stops[shortest])}"
            text = f"The curves cover different ranges of x, and each keeps its own: {extent}."
            notes.insert(0, Note("lengths", text))
        return curves, notes
    steps = [np.median(np.diff(part.x)) for part in parts]
    too_coarse = np.median(np.diff(x)) > _COARSEST * min(steps)
    if copies == 1 or too_coarse or np.count_nonzero((x >= low) & (x <= high)) < _DENSE:
        step = (
            min(steps)
            if np.median(steps) > _COARSEST * min(steps) or too_coarse
            else np.median(steps)
        )
        longest = max(len(part.x) for part in parts)
        x = np.linspace(low, high, int(np.clip(round((high - low) / step) + 1, 2, 2 * longest)))
    x = x[(x >= low) & (x <= high)]
    check_size(len(x) * sum(len(part) * part.channels for part in parts))
    values = np.concatenate([_resampled(part, x) for part in parts])
    text = (
        f"The curves were on {len(grids):,} different grids, and were resampled linearly onto "
        f"{counted(len(x), 'point')} over the range that they share, {axes.between(x[0], x[-1])}."
    )
    if high - low < 0.98 * (stops.max() - starts.min()):
        limits = dict.fromkeys([names[starts.argmax()], names[stops.argmin()]])
        text += f" Values outside it were left out; it is set by {listing(limits)}."
    return Curves(x, values, axes), [Note("resampled", text)]


def _differ_in_length(parts: Sequence[Curves], starts: Array, stops: Array) -> bool:
    """Whether these are trials or scans that stop at different places, not just other grids."""
    step = max(np.median(np.diff(part.x)) for part in parts)
    longest = max((part.x for part in parts), key=len)
    if all(
        np.isin(part.x, longest).all() and part.x[1] - part.x[0] > 0.99 * step for part in parts
    ):
        return bool(max(np.ptp(starts), np.ptp(stops)) > step / 2)
    return bool(
        np.ptp(stops) > 2 * step and (np.ptp(starts) < step or parts[0].axes.x_name == "time")
    )


def on_own_range(part: Curves, x: Array) -> Array:
    """The part's values at `x`, and NaN beyond its ends."""
    return np.where((x >= part.x[0]) & (x <= part.x[-1]), _resampled(part, x), np.nan)


def gather_grid(x: Array, values: Array, axes: Axes) -> tuple[AnyCurves, list[str]]:
    """Like `tidy_curves`, but curves that are mostly gaps keep only the points that they have."""
    curves, notes = tidy_curves(x, values, axes)
    if not notes or (~np.isnan(curves.values).all(axis=1)).mean() >= LEAST_FILL:
        return curves, notes
    gaps = gap_notes(curves.values)
    own, more = _on_joint_grid(curves.as_irregular())
    return own, [note for note in notes if note not in gaps] + more


def gather_points(
    curve: Indices, x: Array, values: Array, axes: Axes
) -> tuple[AnyCurves, list[str]]:
    """Curves from observations in any order. `curve` counts from 0; `values` is (channels, n)."""
    if not np.isfinite(x).all():
        raise InputError("Some x values are missing or infinite.")
    notes = []
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        notes.append(
            Note(
                "infinite", f"Treated as missing: {counted(int(infinite.sum()), 'infinite value')}."
            )
        )
    if passes := _returning(curve, x, values):
        same = all(np.array_equal(x[own], x[passes[0]]) for own in passes)
        if same and len(passes) == curve.max() + 1 and len(passes[0]) * len(passes) == len(x):
            swept, more = tidy_curves(x[passes[0]], values[:, passes].swapaxes(0, 1), axes)
            return swept, notes + more
        x = np.concatenate([sweeps.along_path(x[own]) for own in passes])
        curve, values = curve[np.concatenate(passes)], values[:, np.concatenate(passes)]
        axes, notes = sweeps.path_axes(axes), [*notes, sweeps.ALONG_PATH]
    order = np.lexsort((x, curve))
    curve, x, values = curve[order], x[order], values[:, order]
    starts = np.flatnonzero(np.r_[True, (curve[1:] != curve[:-1]) | (x[1:] != x[:-1])])
    if len(starts) < len(x):
        copies = np.add.reduceat(~np.isnan(values), starts, axis=-1, dtype=np.intp).max(axis=0)
        curve, x, values = curve[starts], x[starts], average_runs(values, starts)
        if (copies > 1).any():
            repeated = listing(f"{value:g}" for value in np.unique(x[copies > 1]))
            notes.append(Note("averaged", f"Values at a repeated x were averaged: x = {repeated}."))
    offsets = np.concatenate([[0], np.cumsum(np.bincount(curve))])
    curves, more = _on_joint_grid(IrregularCurves(x, values, offsets, axes))
    return curves, notes + more


def _returning(curve: Indices, x: Array, values: Array) -> list[Indices]:
    """Each curve's observations in their order, if x mostly goes over its range again.

    Channels that were listed one after another each count as a curve.
    """
    seen, series, rows = ~np.isnan(values), curve, np.arange(len(x))
    if len(values) > 1 and seen.sum(axis=0).max() == 1:
        series, rows = curve * len(values) + seen.argmax(axis=0), np.flatnonzero(seen.any(axis=0))
    rows = rows[np.argsort(series[rows], kind="stable")]
    fresh = np.diff(series[rows]) != 0
    if not ((np.diff(x[rows]) < 0) & ~fresh).any():
        return []
    passes: list[Indices] = np.split(rows, np.flatnonzero(fresh) + 1)
    sample = passes[:: max(1, len(passes) // 20)]
    return passes if np.mean([sweeps.returns(x[own]) for own in sample]) >= 0.5 else []


def join_irregular(parts: Sequence[AnyCurves]) -> IrregularCurves:
    own = [part.as_irregular() if isinstance(part, Curves) else part for part in parts]
    sizes = np.concatenate([[0], *(np.diff(part.offsets) for part in own)])
    x = np.concatenate([part.x for part in own])
    values = np.concatenate([part.values for part in own], axis=1)
    return IrregularCurves(x, values, np.cumsum(sizes), parts[0].axes)


def _on_joint_grid(curves: IrregularCurves) -> tuple[AnyCurves, list[str]]:
    """One grid with gaps where the curves mostly share their x values."""
    count, sizes = len(curves), np.diff(curves.offsets)
    grid, point = np.unique(curves.x, return_inverse=True)
    notes = []
    if np.ptp(sizes) == 0 and len(grid) > sizes[0] > 1:
        own = curves.x.reshape(count, -1)
        if all(_rounded(x, own[0]) for x in own):
            grid, point = own[0].copy(), np.tile(np.arange(sizes[0]), count)
            notes.append(
                Note("rounded_x", "x values that differ only by rounding were taken as one grid.")
            )
    if len(curves.x) < LEAST_FILL * count * len(grid):
        extent = f"{sizes.min():,} to {counted(int(sizes.max()), 'point')} each"
        note = Note(
            "own_x", f"The curves have their own x values ({extent}); analyses put them on a grid."
        )
        return _without_blanks(curves), [note]
    values = np.full((count, curves.channels, len(grid)), np.nan)
    values[np.repeat(np.arange(count), sizes), :, point] = curves.values.T
    tidy, more = tidy_curves(grid, values, curves.axes)
    return tidy, notes + more


def _without_blanks(curves: IrregularCurves) -> IrregularCurves:
    seen = ~np.isnan(curves.values).all(axis=0)
    if not seen.any():
        raise InputError("The curves have no values.")
    offsets = np.concatenate([[0], np.cumsum(seen)])[curves.offsets]
    return IrregularCurves(curves.x[seen], curves.values[:, seen], offsets, curves.axes)


def _rounded(x: Array, grid: Array) -> bool:
    """Whether two grids are the same but for rounding."""
    if len(x) != len(grid) or len(x) < 2:
        return bool(np.array_equal(x, grid))
    apart, steps = np.abs(x - grid), np.abs(np.gradient(grid))
    if (apart <= _ROUNDING * steps).all():
        return True
    pairs = ((x, grid), (grid, x))
    return len(x) >= _DENSE and any(
        np.array_equal(exact.round(decimals), short) and np.ptp(exact - short) > apart.max()
        for exact, short in pairs
        for decimals in range(4)
    )


def _resampled(part: Curves, x: Array) -> Array:
    nearest = np.searchsorted(part.x, x).clip(max=len(part.x) - 1)
    if np.array_equal(part.x[nearest], x):
        return part.values.take(nearest, axis=-1)
    return interpolate(part.x, part.values, x)
