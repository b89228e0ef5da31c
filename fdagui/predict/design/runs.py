"""Where to cut an order into runs of like curves, and whether classes are just stretches of it."""

import numpy as np

from fdagui.data import Array, Indices, Mask
from fdagui.predict.design.groups import means, renumbered
from fdagui.predict.design.likeness import orthonormal

_LONGEST_RUN = 400
_FEWEST_RUNS = 4
_PRICE_OF_A_RUN = 1.5
_MUCH_ALIKE = 0.7
_FAINT_RUNS = 9
_CLEAR_CUTS = 4.0
_WIDEST_STEP = 30
_MOSTLY = 0.6
_SURELY = 2.5


def runs(whitened: Array, reach: int, breaks: Indices | None = None) -> Indices:
    """The runs that hold the most pairs that are alike, and the fewest that are not.

    A pair counts as alike if it has half the likeness of neighbours within `reach`. The best cuts
    are found by dynamic programming. No run crosses a change in `breaks`, if likeness falls there.
    """
    size = len(whitened)
    values = _sharpened(whitened, reach)
    if breaks is not None and not _likeness_falls(values, np.diff(breaks) != 0):
        breaks = None
    if (regular := _of_one_length(values, breaks)) is not None:
        return regular
    running = np.vstack([np.zeros(values.shape[1]), np.cumsum(values, axis=0)])
    own = np.append(0, np.cumsum((values**2).sum(axis=1)))
    near = np.mean([(values[lag:] * values[:-lag]).sum() / (size - lag) for lag in {1, reach}])
    # Where neighbours are only somewhat alike, long runs would throw evidence away.
    longest = min(_LONGEST_RUN, max(4, -(-size // (3 if near > _MUCH_ALIKE else _FAINT_RUNS))))
    lengths = np.arange(longest, 0, -1)
    best, start = np.zeros(size + 1), np.zeros(size + 1, dtype=np.intp)
    squares, first = (running**2).sum(axis=1), 0
    # A small price for each run keeps an odd curve from making one of its own.
    price = near * (lengths * (lengths - 1) / 2 + _PRICE_OF_A_RUN)
    for end in range(1, size + 1):
        if breaks is not None and end > 1 and breaks[end - 1] != breaks[end - 2]:
            first = end - 1
        low = max(first, end - longest)
        pairs = squares[low:end] + own[low:end] - 2 * running[low:end] @ running[end]
        gains = best[low:end] + pairs + (squares[end] - own[end]) - price[low - end :]
        place = int(gains.argmax())
        best[end], start[end] = gains[place], low + place
    cuts, end = np.zeros(size, dtype=np.intp), size
    while end := start[end]:
        cuts[end] = 1
    return np.cumsum(cuts)


def _likeness_falls(values: Array, at: Mask) -> bool:
    """Whether neighbours are less alike at these places. A few places are taken on trust."""
    adjacent = (values[1:] * values[:-1]).sum(axis=1)
    return bool(at.sum() < 5 or at.all() or adjacent[at].mean() < adjacent[~at].mean() / 2)


def _of_one_length(values: Array, breaks: Indices | None) -> Indices | None:
    """Most labs measure each sample the same number of times, which gives the cuts exactly."""
    size = len(values)
    adjacent = (values[1:] * values[:-1]).sum(axis=1)
    best, found = _CLEAR_CUTS, None
    for length in range(2, min(_LONGEST_RUN, size // _FEWEST_RUNS) + 1):
        cuts = adjacent[length - 1 :: length]
        inside = (adjacent.sum() - cuts.sum()) / (len(adjacent) - len(cuts))
        fall = inside - cuts.mean()
        z = fall / (adjacent.std() * (1 / len(cuts) + 1 / (size - len(cuts))) ** 0.5 + 1e-12)
        groups = np.arange(size) // length if z > best and fall > inside / 2 else None
        if groups is not None and (
            breaks is None or not np.diff(breaks)[np.diff(groups) == 0].any()
        ):
            best, found = z, groups
    return found


def _sharpened(whitened: Array, reach: int) -> Array:
    """Each direction weighted by how alike neighbours are in it, as in a matched filter."""
    lagged = sum(whitened[lag:].T @ whitened[:-lag] for lag in range(1, reach + 1)) / reach
    correlations, directions = np.linalg.eigh((lagged + np.transpose(lagged)) / 2)
    weights = np.clip(correlations, 0, 0.8)
    values = whitened @ directions * np.sqrt(weights / (1 - weights))
    unit: Array = values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
    return unit


def may_be_drift(scores: Array, classes: Indices) -> bool:
    """Whether classes that follow one another differ mainly by what builds up along the way.

    A real difference is all there at once, where the class changes. Drift makes no step.
    """
    changes = np.flatnonzero(np.diff(classes)) + 1
    width = int(min(np.median(np.diff([0, *changes, len(classes)])) // 5, _WIDEST_STEP))
    if width < 2 or not len(changes):
        return False
    values = orthonormal(scores - scores.mean(axis=0), min(15, len(scores) // 4))
    running = np.vstack([np.zeros(values.shape[1]), np.cumsum(values, axis=0)])
    places = np.arange(width, len(values) - width + 1)
    steps = (running[places + width] - 2 * running[places] + running[places - width]) / width
    seen = np.searchsorted(changes, places + width) - np.searchsorted(changes, places - width + 1)
    at_change = np.isin(places, changes) & (seen == 1)
    if np.count_nonzero(seen == 0) < 2 * width or not at_change.any():
        return False
    # Each step is measured along the difference between the classes on its two sides.
    ranks = renumbered(classes)
    centres = means(values, ranks)
    across = centres[ranks[places[at_change]]] - centres[ranks[places[at_change] - 1]]
    whole = (across**2).sum() + 1e-12
    share = (steps[at_change] * across).sum() / whole
    noise = np.sqrt((steps[seen == 0] @ across.T).var(axis=0).sum()) / whole
    return bool(share < _MOSTLY and 1 - share > _SURELY * noise)
