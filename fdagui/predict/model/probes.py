"""Made-up curves that vary as the training curves did, so that a model need keep no real one."""

import hashlib

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, Indices, Target

COUNT = 32
_FEWEST_MIXED, _MOST_MIXED = 8, 200
_MOST_LEVELS = 4
_MOST_POINTS = 400


def probes_like(
    curves: AnyCurves, target: Target, sound: Indices, own_lengths: bool = False
) -> tuple[AnyCurves, Target]:
    """Draws from the mean and covariance of each class or level, with targets to match.

    Only the curves at `sound` are drawn from.
    """
    strata = [sound[rows] for rows in _strata(target[sound])]
    # With a known seed, the mixing could be undone.
    secret = hashlib.sha256(curves[strata[0]].values.tobytes()).digest()
    rng = np.random.default_rng(int.from_bytes(secret, "little"))
    x = curves.x if isinstance(curves, Curves) else _common_grid(curves)
    drawn, answers = [], []
    for rows, count in zip(strata, _shares(len(strata)), strict=True):
        values = _on_grid(curves[rows], x, own_lengths)
        mixing = rng.standard_normal((count, len(rows))) / np.sqrt(max(len(rows) - 1, 1))
        mixing += 1 / len(rows) - mixing.mean(axis=1, keepdims=True)
        lowest = values.min(axis=0)
        # Steps that take logarithms need positive values to stay so.
        floor = np.where(lowest > 0, lowest / 2, -np.inf)
        drawn.append(np.maximum(np.tensordot(mixing, values, 1), floor))
        answers.append(mixing @ target[rows].matrix)
    values, mixed = np.concatenate(drawn), np.concatenate(answers)
    made_up = Target(
        target.name, mixed.argmax(axis=1) if target.classes else mixed[:, 0], target.classes
    )
    if isinstance(curves, Curves):
        return curves.with_values(values), made_up
    return Curves(x, values, curves.axes).as_irregular(), made_up


def stretched(x: Array, grid: Array) -> Array:
    """x, moved and scaled to span the grid."""
    return np.asarray(np.interp(x, x[[0, -1]], grid[[0, -1]]))


def _strata(target: Target) -> list[Indices]:
    """Sets of curves with a like target, each large enough to hide its members."""
    order = np.argsort(target.values, kind="stable")
    most = COUNT // 2 if target.classes else _MOST_LEVELS
    fewest = max(_FEWEST_MIXED, len(target) // most)
    ends = np.cumsum(target.counts) if target.classes else np.arange(len(target))
    cuts, size = [0], len(target)
    for end in ends.tolist():
        if min(end - cuts[-1], size - end) >= fewest:
            cuts.append(end)
    return [rows[:: -(-len(rows) // _MOST_MIXED)] for rows in np.split(order, cuts[1:])]


def _shares(strata: int) -> list[int]:
    return [len(part) for part in np.array_split(np.arange(COUNT), strata)]


def _common_grid(curves: AnyCurves) -> Array:
    distinct = np.unique(curves.x)
    points = int(np.clip(2 * len(curves.x) / len(curves), 20, _MOST_POINTS))
    return distinct if len(distinct) <= points else np.linspace(*curves.span, points)


def _on_grid(curves: AnyCurves, grid: Array, own_lengths: bool) -> Array:
    """(curves, channels, points). A channel that a curve lacks gets the mean of the others'."""
    if isinstance(curves, Curves):
        return curves.values
    values = np.full((len(curves), curves.channels, len(grid)), np.nan)
    for row, channel in np.ndindex(values.shape[:2]):
        x, own = curves.curve(row)
        if (seen := ~np.isnan(own[channel])).any():
            x = stretched(x, grid) if own_lengths else x
            values[row, channel] = np.interp(grid, x[seen], own[channel, seen])
    missing = np.isnan(values)
    means = np.nansum(values, axis=0) / np.maximum((~missing).sum(axis=0), 1)
    return np.where(missing, means, values)
