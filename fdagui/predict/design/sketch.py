"""Each curve as a few principal component scores, at a cost that is linear in the curves."""

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, IrregularCurves

_BINS = 64
_COMPONENTS = 30


def sketch(curves: AnyCurves) -> Array:
    """(curves, components), the largest first. Curves on a grid must have no gaps."""
    bins = max(4, _BINS // curves.channels)
    values = _binned(curves, bins) if isinstance(curves, Curves) else _interpolated(curves, bins)
    values = values - values.mean(axis=0)
    # Channels have their own units.
    sizes = np.abs(values).mean(axis=(0, 2), keepdims=True)
    flat = (values / np.where(sizes > 0, sizes, 1)).reshape(len(values), -1)
    return principal_scores(flat, _COMPONENTS)


def principal_scores(centred: Array, most: int) -> Array:
    """Leaves out components that hold only rounding error."""
    wide = centred.shape[1] > len(centred)
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = np.flatnonzero(variances > max(1e-12 * variances.max(initial=0), 1e-18))[::-1][:most]
    scores: Array = (
        vectors[:, kept] * np.sqrt(variances[kept]) if wide else centred @ vectors[:, kept]
    )
    return scores


def _binned(curves: Curves, bins: int) -> Array:
    points = len(curves.x)
    if points <= bins:
        return curves.values
    edges = np.arange(bins + 1) * points // bins
    binned: Array = np.add.reduceat(curves.values, edges[:-1], axis=2) / np.diff(edges)
    return binned


def _interpolated(curves: IrregularCurves, bins: int) -> Array:
    """On the range that most curves cover, or each on its own length: whichever aligns them."""
    starts, ends = extents(curves)
    shared = np.linspace(np.quantile(starts, 0.75), np.quantile(ends, 0.25), bins)
    grids = np.hstack([np.tile(shared, (len(curves), 1)), np.linspace(starts, ends, bins, axis=1)])
    values = np.zeros((len(curves), curves.channels, 2 * bins))
    for row in range(len(curves)):
        x, channels = curves.curve(row)
        for channel, observed in enumerate(channels):
            if (seen := ~np.isnan(observed)).any():
                values[row, channel] = np.interp(grids[row], x[seen], observed[seen])
    cut, stretched = np.split(values, 2, axis=2)
    return stretched if stretched.var(axis=0).sum() < cut.var(axis=0).sum() / 2 else cut


def extents(curves: AnyCurves) -> tuple[Array, Array]:
    """The first and the last x at which each curve has a value."""
    if isinstance(curves, IrregularCurves):
        return curves.x[curves.offsets[:-1]], curves.x[curves.offsets[1:] - 1]
    if not np.isnan(curves.values[:, :, [0, -1]]).any():
        return np.full(len(curves), curves.x[0]), np.full(len(curves), curves.x[-1])
    seen = ~np.asarray(np.isnan(curves.values).all(axis=1))
    return curves.x[seen.argmax(axis=1)], curves.x[::-1][seen[:, ::-1].argmax(axis=1)]
