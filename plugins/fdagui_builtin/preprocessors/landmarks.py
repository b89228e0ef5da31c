"""Landmark registration: each curve's own peaks and troughs are moved to their mean positions."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import Array, Curves, InputError, Record, Task, counted, unknown
from fdagui_builtin.preprocessors.peaks import peak_positions
from fdagui_builtin.preprocessors.typed_numbers import numbers_in

MOST_AUTOMATIC = 5
# Of the typical curve's range: a smaller bump is not found reliably in every curve.
LEAST_PROMINENCE = 0.15


class Landmarks(Record):
    positions: Array
    """Ascending, and strictly inside the curve."""
    signs: Array
    """1 for a peak, and −1 for a trough."""
    windows: Array
    """(landmarks, 2): the range of x in which each is looked for."""
    fixed: Array
    """The ends of every unbroken stretch, which do not move."""
    channel: int

    def located(self, x: Array, values: Array) -> Array:
        """(curves, landmarks), with NaN where a curve has no turning point in the window."""
        found = np.full((len(values), len(self.positions)), np.nan)
        for k, (low, high) in enumerate(self.windows):
            inside = (x >= low) & (x <= high)
            at = peak_positions(x[inside], self.signs[k] * values[:, self.channel, inside])
            found[:, k] = np.where((at > x[inside][0]) & (at < x[inside][-1]), at, np.nan)
        # A warp cannot put landmarks back in order.
        found[:, 1:][found[:, 1:] <= np.fmax.accumulate(found, axis=1)[:, :-1]] = np.nan
        return found

    def displacements(self, x: Array, values: Array) -> Array:
        """(curves, points), linear between landmarks."""
        knots = np.concatenate([self.fixed, self.positions])
        order = np.argsort(knots)
        moves = np.pad(self.located(x, values) - self.positions, [(0, 0), (len(self.fixed), 0)])
        knots, moves = knots[order], moves[:, order]
        return np.array([np.interp(x, knots[row == row], row[row == row]) for row in moves])


def find_landmarks(
    curves: Curves, text: str | None, channel_name: str | None, reach: float, task: Task
) -> Landmarks:
    """The turning points of a typical curve that are nearest to those in `text`, or the largest."""
    if channel_name and channel_name not in curves.axes.channels:
        raise unknown("channel", channel_name, filter(None, curves.axes.channels))
    channel = curves.axes.channels.index(channel_name) if channel_name else 0
    x, rows = curves.x, curves.values[:, channel]
    typical = rows[((rows - rows.mean(axis=0)) ** 2).sum(axis=1).argmin()]
    positions, signs, sizes = _turning_points(curves, typical)
    distance = reach * float(np.ptp(x))
    if text:
        asked = numbers_in(text, "landmarks", "15 48 75")
        chosen = np.array(
            [_nearest(at, positions, sizes, distance, curves) for at in asked], np.intp
        )
    else:
        chosen = np.flatnonzero(sizes > LEAST_PROMINENCE * np.ptp(typical))
        chosen = chosen[np.argsort(-sizes[chosen])[:MOST_AUTOMATIC]]
    chosen = np.unique(chosen)
    positions, signs = positions[chosen], signs[chosen]
    fixed = np.unique([x[part][end] for part in curves.segments for end in (0, -1)])
    found = Landmarks(positions, signs, np.empty((0, 2)), fixed, channel)
    # The typical curve gives a first guess; the windows are then centred on all the curves.
    for _ in range(2):
        found = replace(found, windows=_windows(found, x, distance))
        located = found.located(x, curves.values)
        seen = ~np.isnan(located)
        means = np.nansum(located, axis=0) / np.maximum(seen.sum(axis=0), 1)
        found = replace(found, positions=np.where(seen.any(axis=0), means, found.positions))
    if not len(chosen):
        task.note("align found no clear peak or trough, so it moved nothing.")
    elif lacking := int((~seen).any(axis=1).sum()):
        task.note(
            f"align: {counted(lacking, 'curve')} of {len(rows)} checked lacked a landmark within "
            "reach, and went by the other landmarks."
        )
    return found


def _turning_points(curves: Curves, curve: Array) -> tuple[Array, Array, Array]:
    """Their ascending positions, signs and prominences."""
    from scipy.signal import find_peaks

    found = [np.empty((3, 0))]
    for part in curves.segments:
        for sign in (1.0, -1.0):
            points, shape = find_peaks(sign * curve[part], prominence=0)
            signs = np.full(len(points), sign)
            found.append(np.array([curves.x[part][points], signs, shape["prominences"]]))
    table = np.hstack(found)
    positions, signs, sizes = table[:, table[0].argsort()]
    return positions, signs, sizes


def _nearest(at: float, positions: Array, sizes: Array, distance: float, curves: Curves) -> int:
    """The closest turning point that is not mere noise beside the others within reach."""
    away = np.abs(positions - at)
    if not (near := away <= distance).any():
        raise InputError(
            f"A typical curve has no peak or trough near {curves.axes.at(at)}. Check the "
            "landmarks, or raise reach."
        )
    return int(np.where(near & (sizes >= 0.2 * sizes[near].max()), away, np.inf).argmin())


def _windows(landmarks: Landmarks, x: Array, distance: float) -> Array:
    """Within reach, on the same stretch, and no further than halfway to the next of its kind."""
    distance = max(distance, 1.01 * float(np.median(np.diff(x)))) if len(x) > 1 else distance
    windows = np.empty((len(landmarks.positions), 2))
    for k, at in enumerate(landmarks.positions):
        alike = landmarks.positions[landmarks.signs == landmarks.signs[k]]
        walls = np.concatenate([landmarks.fixed, (alike[alike != at] + at) / 2])
        low = walls[walls < at].max(initial=at - distance)
        high = walls[walls > at].min(initial=at + distance)
        nearest = x[np.abs(x - at).argmin()]
        windows[k] = min(low, nearest), max(high, nearest)
    return windows
