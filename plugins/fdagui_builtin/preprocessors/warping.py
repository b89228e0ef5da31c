"""Finding how far each curve lies from a template along x.

Both finders take curves as (curves, channels, points) and a template as (channels, points), on
evenly spaced x, and give displacements in grid steps at evenly spaced knots. Neither depends on a
curve's offset or scale, or on a channel's units.
"""

import numpy as np

from fdagui.plugin import Array, compiled, interpolate

# The cost of stretching, against a perfect match of 1. It keeps flat stretches straight.
RIGIDITY = 0.1


def shifts(values: Array, template: Array, reach: int) -> Array:
    """(curves, 1): the shift of greatest correlation with the template, whose end values hold."""
    points = template.shape[1]
    padded = np.pad(_unit(template), [(0, 0), (reach, reach)], "edge")
    size = 1 << int(padded.shape[1] - 1).bit_length()
    spectra = np.fft.rfft(padded, size) * np.fft.rfft(_unit(values), size).conj()
    products = np.fft.irfft(spectra.sum(axis=1), size)[:, : 2 * reach + 1]
    running = np.pad(np.cumsum([padded, padded**2], axis=-1), [(0, 0), (0, 0), (1, 0)])
    sums, squares = running[..., points:] - running[..., :-points]
    spread = np.sqrt(np.maximum((squares - sums**2 / points).sum(axis=0), 1e-6))
    moves = reach - np.arange(2 * reach + 1)
    scores = products / spread - 1e-9 * np.abs(moves)
    best = scores.argmax(axis=1)
    # A parabola through the best score and its neighbours places the peak between grid points.
    inner = np.clip(best, 1, 2 * reach - 1)[:, None]
    left, middle, right = np.take_along_axis(scores, inner + np.arange(-1, 2), axis=1).T
    bend = np.where(
        (best == inner[:, 0]) & (left + right < 2 * middle), left + right - 2 * middle, np.inf
    )
    found: Array = (moves[best] - (left - right) / (2 * bend))[:, None]
    return found


def warps(values: Array, template: Array, reach: int, pieces: int) -> Array:
    """(curves, pieces + 1): the piecewise linear warp that best matches square-root slopes.

    The ends stay fixed, and each piece may shrink or grow by half.
    """
    slopes = _root_slopes(template)
    length = slopes.shape[1] // pieces
    slack = length // 2
    by_piece = slopes.reshape(len(slopes), pieces, length).swapaxes(0, 1)
    stretched = np.zeros((pieces, 2 * slack + 1, len(slopes), length + slack))
    for index, size in enumerate(range(length - slack, length + slack + 1)):
        centres = (np.arange(size) + 0.5) * length / size - 0.5
        resampled = interpolate(np.arange(float(length)), by_piece, centres)
        # Keeping each piece's norm means that no stretch can outscore a perfect match.
        norms = np.linalg.norm(by_piece, axis=-1, keepdims=True)
        stretched[:, index, :, :size] = _unit(resampled, centre=False) * norms
    padded = np.pad(_root_slopes(values), [(0, 0), (0, 0), (reach, reach + slack)])
    return _best_paths(padded, stretched / len(slopes), length, reach)


def _unit(values: Array, centre: bool = True) -> Array:
    """Of length one along the last axis, or zero where there is only rounding."""
    size = np.abs(values).max(axis=-1, keepdims=True)
    if centre:
        values = values - values.mean(axis=-1, keepdims=True)
    norms = np.linalg.norm(values, axis=-1, keepdims=True)
    unit: Array = values / np.where(norms > 1e-11 * size, norms, np.inf)
    return unit


def _root_slopes(values: Array) -> Array:
    """sign(y′) √|y′|, of unit norm, with slopes taken across three steps to calm the noise."""
    padded = np.pad(_unit(values), [(0, 0)] * (values.ndim - 1) + [(1, 1)], "edge")
    slopes = padded[..., 3:] - padded[..., :-3]
    return _unit(np.copysign(np.sqrt(np.abs(slopes)), slopes), centre=False)


@compiled
def _best_paths(slopes: Array, stretched: Array, length: int, reach: int) -> Array:
    """Dynamic programming over the displacement at each knot."""
    pieces, stretches, channels, _ = stretched.shape
    slack, states = stretches // 2, 2 * reach + 1
    paths = np.zeros((len(slopes), pieces + 1))
    taken, gains = np.zeros((pieces, states), np.intp), np.empty(states)
    for curve in range(len(slopes)):
        scores = np.full(states, -np.inf)
        scores[reach] = 0
        for piece in range(pieces):
            following = np.full(states, -np.inf)
            for change in range(-slack, slack + 1):
                gains[:] = -RIGIDITY / pieces * (change / length) ** 2
                for channel in range(channels):
                    for i in range(length + change):
                        weight = stretched[piece, change + slack, channel, i]
                        window = slopes[curve, channel, piece * length + i :]
                        for state in range(states):
                            gains[state] += weight * window[state]
                for state in range(max(0, -change), min(states, states - change)):
                    if scores[state] + gains[state] > following[state + change]:
                        following[state + change] = scores[state] + gains[state]
                        taken[piece, state + change] = change
            scores = following
        state = reach
        for piece in range(pieces - 1, -1, -1):
            state -= taken[piece, state]
            paths[curve, piece] = state - reach
    return paths
