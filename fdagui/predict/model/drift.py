"""An instrument's drift along x, in gain or in baseline, where it is enough to mislead a model.

A tenth of a grid step can double a model's error while the curve still looks usual. A test for one
known kind of change sees far less of it than a test for any change at all.
"""

import numpy as np

from fdagui.data import Array, Curves, Indices, Mask, Record
from fdagui.predict.model.gaps import Outputs, change_in
from fdagui.predict.validation.metrics import student

KINDS = ("shifted along x", "rescaled", "offset")
_LEVEL = 0.9995
_MOST_CURVES = 200
_FOLDS = 5
_PENALTIES = np.geomspace(1e-10, 1, 11)


class Drift(Record):
    gauges: Array
    """(kinds, channels × points): the product with a curve, less `zeros`, is its drift."""
    zeros: Array
    limits: Array

    def beyond(self, curves: Curves) -> Mask:
        """(curves, kinds)."""
        return np.asarray(np.abs(curves.flat @ self.gauges.T - self.zeros) > self.limits)


def fit_drift(
    curves: Curves, groups: Indices, probes: Curves, outputs: Outputs, harmless: float
) -> Drift | None:
    """A drift is marked if held-out curves rarely show as much, and it is more than `harmless`."""
    thinned = slice(None, None, -(-len(curves) // _MOST_CURVES))
    curves, groups = curves[thinned], np.unique(groups[thinned], return_inverse=True)[1]
    if groups.max() < _FOLDS or len(curves.x) < 3:
        return None
    # Channels may be in any units.
    spread = curves.values.std(axis=0).mean(axis=1, keepdims=True)
    scale = np.where(spread > 0, spread, 1.0)
    flat, mean = (curves.values / scale).reshape(len(curves), -1), curves.values.mean(axis=0)
    shapes = np.array([_slope(mean, curves) / scale, mean / scale, np.ones(mean.shape)])
    shapes = shapes.reshape(len(KINDS), -1)
    readings = np.empty((len(_PENALTIES), len(KINDS), len(flat)))
    for fold in range(_FOLDS):
        known = flat[groups % _FOLDS != fold]
        new = flat[groups % _FOLDS == fold] - known.mean(axis=0)
        readings[..., groups % _FOLDS == fold] = _gauges(known, shapes) @ new.T
    scatter = np.sqrt((readings**2).mean(axis=2))
    best, kinds = scatter.argmin(axis=0), np.arange(len(KINDS))
    gauges = _gauges(flat, shapes)[best, kinds]
    limits = np.maximum(
        student(np.sqrt(groups.max() * len(groups)), _LEVEL) * scatter[best, kinds],
        np.quantile(np.abs(readings[best, kinds]), 0.997, axis=1),
    )
    whole = outputs(probes)
    for kind, change in enumerate((_slope(probes.values, probes), probes.values, scale)):
        harm = change_in(outputs(probes.with_values(probes.values + limits[kind] * change)), whole)
        limits[kind] = limits[kind] * max(1, harmless / float(harm)) if harm else np.inf
    per_unit = gauges / np.repeat(scale, len(curves.x))
    return Drift(per_unit, per_unit @ mean.ravel(), limits)


def _slope(values: Array, curves: Curves) -> Array:
    return np.asarray(np.gradient(values, curves.x, axis=-1))


def _gauges(flat: Array, shapes: Array) -> Array:
    """(penalties, kinds, points): generalised least squares for the amount of each shape."""
    centred = flat - flat.mean(axis=0)
    squares, vectors = np.linalg.eigh(centred @ centred.T)
    shrunk = np.maximum(squares, 0) + _PENALTIES[:, None, None] * (squares[-1] or 1.0)
    gauges = shapes - (shapes @ centred.T @ vectors / shrunk) @ vectors.T @ centred
    response = (gauges * shapes).sum(axis=2, keepdims=True)
    return np.asarray(gauges / np.where(response > 0, response, np.inf))
