"""Finding the x at which each cycle of one recording is marked."""

from collections.abc import Iterator

import numpy as np

from fdagui.data import Array, Indices

# Points within which a peak must stand out. Narrow widths see past a wandering baseline.
_WIDTHS = 20_001, 1001, 201, 51
# Of the recording's range. Mains hum is steady too, but small.
_LEAST_PEAK = 0.15
_HYSTERESIS = 0.1


def peaks(x: Array, y: Array, least: float | None) -> Array:
    """Those that stand out by `least`, or else the set that looks most like cycles."""
    from scipy.signal import find_peaks

    # Slightly unequal, since each of two equal tops would stand out as much as the whole peak.
    tilted = y + np.linspace(0, 1e-9 * np.ptp(y), len(y))
    smallest = _LEAST_PEAK * float(np.ptp(np.quantile(y, [0.005, 0.995])))
    candidates: list[tuple[float, Array]] = []
    for width in _WIDTHS:
        found, shape = find_peaks(tilted, prominence=1e-6 * np.ptp(y), wlen=width)
        places, sizes = x[found], shape["prominences"]
        if least is not None:
            return np.asarray(places[sizes >= least])
        candidates += _largest_peaks(places, sizes, smallest, float(np.ptp(x)))
    return max(candidates, key=lambda pair: pair[0], default=(0, x[:0]))[1]


def _largest_peaks(
    places: Array, sizes: Array, smallest: float, length: float
) -> Iterator[tuple[float, Array]]:
    """Sets of them, with merit for filling the recording evenly, standing clear and being alike."""
    falling = np.sort(sizes)[::-1]
    count = int((falling >= smallest).sum())
    gaps = np.log(falling[:count] / np.append(falling, 1e-300)[1 : count + 1])
    spaced = np.geomspace(1, count, 30).astype(np.intp) - 1 if count else np.arange(0)
    for rank in np.union1d(np.argsort(-gaps)[:20], spaced):
        chosen = places[sizes >= falling[rank]]
        if len(intervals := np.diff(chosen)):
            steady = intervals[np.abs(np.log(intervals / np.median(intervals))) < 0.35]
            filled = steady.sum() / length * len(steady) / len(intervals)
            mixed = np.log(falling[rank // 4] / falling[3 * rank // 4])
            merit = filled + min(gaps[rank], 1) - mixed / 2
            yield merit * len(intervals) / (len(intervals) + 2), chosen
        else:
            yield -np.inf, chosen


def rises(x: Array, y: Array, level: float | None) -> Array:
    """Upward crossings of a level, halfway up by default. Noise around it makes no second one."""
    low, high = np.quantile(y, [0.01, 0.99])
    level = (low + high) / 2 if level is None else level
    margin = _HYSTERESIS * (high - low)
    above = y > level + np.clip((high - level) / 2, 0, margin)
    below = y <= level - np.clip((level - low) / 2, 0, margin)
    decided: Indices = np.flatnonzero(above | below)
    risen = decided[1:][above[decided[1:]] & below[decided[:-1]]]
    crossings = np.flatnonzero((y[:-1] <= level) & (y[1:] > level))
    last = crossings[np.searchsorted(crossings, risen) - 1]
    share = (level - y[last]) / (y[last + 1] - y[last])
    return np.asarray(x[last] + share * (x[last + 1] - x[last]))


def events(x: Array, y: Array) -> Array:
    """Where a column turns to a new value that is neither empty nor zero."""
    values = np.nan_to_num(y)
    # A state that is already on at the first point may have begun earlier.
    already = values[0] if len(values) > 1 and values[0] == values[1] else 0
    return np.asarray(x[(values != 0) & (np.diff(values, prepend=already) != 0)])


def spaced(marks: Array, least: float, heights: Array | None = None) -> Array:
    """Of marks that lie too close, the highest is kept, or else the first."""
    kept = np.ones(len(marks), bool)
    firsts, stops = marks.searchsorted(marks - least, "right"), marks.searchsorted(marks + least)
    for k in range(len(marks)) if heights is None else np.argsort(-heights, kind="stable"):
        if kept[k]:
            kept[firsts[k] : stops[k]] = False
            kept[k] = True
    return marks[kept]
