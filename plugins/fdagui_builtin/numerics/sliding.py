"""Windows that slide along curves, and summaries of how filters respond to them.

All is in single precision.
"""

import numpy as np

from fdagui.plugin import Array, compiled

SUMMARIES = 6
"""Share above the threshold, mean excess, longest run, highest response; and two positions."""
FILTERS = 64
"""Summarised at a time: a fixed number makes the loop twice as fast."""
RIVALS = 8


@compiled
def windows(
    values: Array, taps: int, dilation: int, normalise: bool, stride: int, held: bool
) -> Array:
    """(curves, channels × taps + 1, places): each window, and then its squared length.

    Beyond its ends a curve is `held` at its last value, or else is 0. `normalise` centres each
    channel of a window and gives the whole a length of 1; a flat window becomes 0.
    """
    curves, channels, length = values.shape
    points = (length - 1) // stride + 1
    found = np.zeros((curves, channels * taps + 1, points), np.float32)
    mean = np.empty(points, np.float32)
    for curve in range(curves):
        squares = found[curve, channels * taps]
        for channel in range(channels):
            source = values[curve, channel]
            for t in range(points):
                mean[t] = 0
            for tap in range(taps):
                row, shift = found[curve, channel * taps + tap], (tap - taps // 2) * dilation
                for t in range(points):
                    at = t * stride + shift
                    nearest = min(max(at, 0), length - 1)
                    row[t] = source[nearest] if held or at == nearest else 0
                    mean[t] += row[t]
            share = np.float32(1 / taps if normalise else 0)
            for tap in range(taps):
                row = found[curve, channel * taps + tap]
                for t in range(points):
                    row[t] -= share * mean[t]
                    squares[t] += row[t] * row[t]
        if normalise:
            for t in range(points):
                mean[t] = np.float32(1) / np.sqrt(squares[t] + np.float32(1e-8))
                squares[t] = 1
            for tap in range(channels * taps):
                row = found[curve, tap]
                for t in range(points):
                    row[t] *= mean[t]
    return found


@compiled
def summarise(responses: Array, thresholds: Array) -> Array:
    """(curves, SUMMARIES, FILTERS), from responses as (curves, points, FILTERS)."""
    curves, points, _ = responses.shape
    found = np.empty((curves, SUMMARIES, FILTERS), np.float32)
    count, excess, longest, highest, centre, peak, run, threshold = 0, 1, 2, 3, 4, 5, 6, 7
    zero, one = np.float32(0), np.float32(1)
    for curve in range(curves):
        state = np.zeros((8, FILTERS), np.float32)
        for k in range(FILTERS):
            state[threshold, k], state[highest, k] = thresholds[k], responses[curve, 0, k]
        for t in range(points):
            place = np.float32(t / points)
            for k in range(FILTERS):
                response = responses[curve, t, k]
                over = response - state[threshold, k]
                above = one if over > zero else zero
                state[count, k] += above
                state[excess, k] += above * over
                state[centre, k] += above * (place - np.float32(0.5))
                length, most = (state[run, k] + one) * above, state[longest, k]
                state[run, k], state[longest, k] = length, length if length > most else most
                best, where = state[highest, k], state[peak, k]
                state[highest, k] = response if response > best else best
                state[peak, k] = place if response > best else where
        for k in range(FILTERS):
            found[curve, count, k] = np.sqrt(state[count, k])
            found[curve, excess, k] = state[excess, k] / max(state[count, k], one)
            found[curve, longest, k] = np.sqrt(state[longest, k])
            found[curve, highest, k] = state[highest, k]
            found[curve, centre, k] = state[centre, k] / max(state[count, k], one)
            found[curve, peak, k] = state[peak, k]
    return found


@compiled
def winnings(responses: Array) -> Array:
    """(curves, 2 × filters), from responses as (curves, filters, points).

    Each filter's response is summed over the points where it is the highest of its RIVALS, and
    then minus its response, where it is the lowest.
    """
    curves, filters, points = responses.shape
    found, zero = np.empty((curves, 2 * filters), np.float32), np.float32(0)
    highest, lowest = np.empty(points, np.float32), np.empty(points, np.float32)
    for curve in range(curves):
        for first in range(0, filters, RIVALS):
            for t in range(points):
                top = bottom = zero
                for rival in range(RIVALS):
                    value = responses[curve, first + rival, t]
                    top, bottom = value if value > top else top, value if value < bottom else bottom
                highest[t], lowest[t] = top, bottom
            for k in range(first, first + RIVALS):
                row, won, lost = responses[curve, k], zero, zero
                for t in range(points):
                    won += row[t] if row[t] >= highest[t] else zero
                    lost -= row[t] if row[t] <= lowest[t] else zero
                found[curve, k], found[curve, filters + k] = won, lost
    return found
