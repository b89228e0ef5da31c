"""Maps that make one instrument's (curves, channels, points) look like another's."""

import numpy as np

from fdagui.data import Array, Record

_POOLED = 0.05
"""Piecewise standardisation pools its fit over about this share of the points."""
_PIECEWISE_RIDGE = 0.3
_MOST_DIFFERENCES = 15
_WINDOWS = 6
_LOCAL, _BASELINE, _PHYSICAL, _NOISE = 0.1, 0.01, 0.003, 0.03
"""How far the instruments may differ in ways that the standards did not show, relative to those
that they did: in part of the range only; by a smooth baseline; by gain or shift; and by noise."""
_TRUST = 0.1
"""The usual variation is seen in few examples, so the differences are scaled down to match."""


class Correction(Record):
    def apply(self, values: Array) -> Array:
        raise NotImplementedError


class Offset(Correction):
    """Takes off the mean difference between the instruments."""

    difference: Array

    @classmethod
    def of(cls, old: Array, new: Array) -> "Offset":
        return cls((new - old).mean(axis=0))

    def apply(self, values: Array) -> Array:
        return values - self.difference


class Piecewise(Correction):
    """Piecewise direct standardisation: each point from itself and its neighbours.

    Ten standards cannot fix a window's weights at every point, so these change smoothly along the
    curve, and are shrunk towards leaving the point as it is.
    """

    old_mean: Array
    new_mean: Array
    weights: Array
    """(channels, points, 3): on the value, the slope and the curvature."""

    @classmethod
    def of(cls, old: Array, new: Array) -> "Piecewise":
        from scipy.ndimage import gaussian_filter1d

        old_mean, new_mean = old.mean(axis=0), new.mean(axis=0)
        local, wanted = _local_shape(new - new_mean), (old - old_mean) - (new - new_mean)
        gram, pull = (
            gaussian_filter1d(each, _POOLED * old.shape[-1], axis=1)
            for each in (
                np.einsum("ncpi,ncpj->cpij", local, local),
                np.einsum("ncpi,ncp->cpi", local, wanted),
            )
        )
        inverse = np.linalg.pinv(gram * (1 + _PIECEWISE_RIDGE * np.eye(3)), hermitian=True)
        return cls(old_mean, new_mean, np.einsum("cpij,cpj->cpi", inverse, pull))

    def apply(self, values: Array) -> Array:
        centred = values - self.new_mean
        change = np.einsum("ncpi,cpi->ncp", _local_shape(centred), self.weights)
        return np.asarray(self.old_mean + centred + change)


def _local_shape(values: Array) -> Array:
    slope = np.gradient(values, axis=-1)
    return np.stack([values, slope, np.gradient(slope, axis=-1)], axis=-1)


class Blind(Correction):
    """Removes the part of a curve that the instruments' differences explain better than samples do.

    A new curve is taken as a usual curve plus a difference, both Gaussian, and the expected
    difference is subtracted. For a linear model, that equals refitting it with the differences as
    extra rows whose target is zero, but it needs no training curve and suits any model.
    """

    offset: Offset
    centre: Array
    readers: Array
    """(shapes, values): from a curve to how much it holds of each of `shapes`."""
    shapes: Array

    @classmethod
    def of(cls, old: Array, new: Array, usual: Array) -> "Blind":
        offset, centre = Offset.of(old, new), usual.mean(axis=0)
        seen = _leading(new - old - offset.difference)
        size = float((seen**2).sum())
        shapes = np.vstack([seen, *_unseen(seen, size, centre, offset.difference)])
        shapes = _TRUST**0.5 * shapes.reshape(len(shapes), -1)
        variation = (usual - centre).reshape(len(usual), -1) / np.sqrt(len(usual) - 1)
        basis = np.vstack([shapes, variation])
        gram = basis @ basis.T
        noise = _TRUST * _NOISE * size / basis.shape[1] + 1e-12 * gram.trace() or 1.0
        readers = np.linalg.solve(gram + noise * np.eye(len(gram)), basis)[: len(shapes)]
        return cls(offset, centre, readers, shapes)

    def apply(self, values: Array) -> Array:
        shifted = self.offset.apply(values)
        amounts = (shifted - self.centre).reshape(len(values), -1) @ self.readers.T
        return np.asarray(shifted - (amounts @ self.shapes).reshape(values.shape))


def _leading(differences: Array) -> Array:
    """A few shapes with the same covariance as these."""
    flat = differences.reshape(len(differences), -1) / np.sqrt(max(len(differences) - 1, 1))
    _, sizes, directions = np.linalg.svd(flat, full_matrices=False)
    return np.asarray(
        (sizes[:, None] * directions)[:_MOST_DIFFERENCES].reshape(-1, *differences.shape[1:])
    )


def _unseen(seen: Array, size: float, mean_curve: Array, difference: Array) -> list[Array]:
    place = np.linspace(0, 1, mean_curve.shape[-1]) * np.ones((len(mean_curve), 1))
    distance = np.abs((_WINDOWS - 1) * place - np.arange(_WINDOWS)[:, None, None])
    windows = np.cos(np.pi / 2 * np.minimum(distance, 1))
    bumps = np.exp(-0.5 * (7 * place - np.arange(-1, 9)[:, None, None]) ** 2)

    def scaled(shapes: Array, share: float) -> Array:
        return np.asarray(shapes * np.sqrt(share * size / ((shapes**2).sum() or 1.0)))

    gain, shift = mean_curve - mean_curve.mean(), np.gradient(mean_curve, axis=-1)
    return [
        *(_LOCAL**0.5 * seen * window for window in windows),
        scaled(bumps, _BASELINE),
        *(
            scaled(each * windows, _PHYSICAL)
            for each in (gain, shift, difference - difference.mean())
        ),
    ]


class InTurn(Correction):
    steps: tuple[Correction, ...]

    def apply(self, values: Array) -> Array:
        for step in self.steps:
            values = step.apply(values)
        return values


class Averaged(Correction):
    parts: tuple[Correction, ...]
    weights: Array

    def apply(self, values: Array) -> Array:
        return np.asarray(
            sum(w * p.apply(values) for w, p in zip(self.weights, self.parts, strict=True))
        )
