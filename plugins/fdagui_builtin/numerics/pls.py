"""Partial least squares by deflation.

Only the covariance with the response is deflated, which gives the components of NIPALS without
rewriting the features (Dayal and MacGregor 1997, their first algorithm).
"""

import math

import numpy as np

from fdagui.plugin import Array, Record, Task
from fdagui_builtin.numerics.linear import column_means

NEGLIGIBLE = 1e-12


class PlsComponents(Record):
    """Each array has a row for each component. There may be fewer than were asked for, or none."""

    centre: Array
    response_centre: Array
    weights: Array
    """Orthonormal directions of greatest covariance, in the deflated features."""
    rotations: Array
    """The same directions for the features as they are: they give the scores."""
    loadings: Array
    response_loadings: Array
    variances: Array
    """Of the scores, which are uncorrelated."""

    def __len__(self) -> int:
        return len(self.weights)

    def scores(self, features: Array) -> Array:
        """(curves, components)"""
        return (features - self.centre) @ self.rotations.T

    def coefficients(self) -> Array:
        """(features, responses) of the regression on all the components."""
        return self.rotations.T @ self.response_loadings

    def explained(self) -> Array:
        """The variance of the response that each component accounts for."""
        explained: Array = self.variances * (self.response_loadings**2).sum(axis=1)
        return explained

    def vip(self) -> Array:
        """Each feature's importance in projection. The mean of its square is 1."""
        shares = self.explained() / (self.explained().sum() or 1.0)
        return np.asarray(np.sqrt(len(self.centre) * shares @ self.weights**2))


def pls_components(features: Array, response: Array, size: int, task: Task) -> PlsComponents:
    """Up to `size` components for a response of shape (curves, responses), as `Target.matrix`."""
    curves, width = features.shape
    size = min(size, curves - 1, width)
    centre, response_centre = column_means(features), column_means(response)
    features, response = features - centre, response - response_centre
    covariance = response.T @ features
    total = float(np.vdot(features, features))
    exhausted = NEGLIGIBLE * math.sqrt(total * np.vdot(response, response))
    weights, rotations, loadings = np.empty((3, size, width))
    response_loadings, squares = np.empty((size, response.shape[1])), np.empty(size)
    found = 0
    while found < size:
        task.check()
        weight = _leading_direction(covariance)
        length = math.sqrt(weight @ weight)
        if length <= exhausted:
            break
        weight = weight / length
        rotation = weight - (loadings[:found] @ weight) @ rotations[:found]
        # Unlike @, dot lets other threads run even where its answer is short.
        score = features.dot(rotation)
        square = score @ score
        if square <= NEGLIGIBLE**2 * total:
            break
        weights[found], rotations[found], squares[found] = weight, rotation, square
        loadings[found] = score.dot(features) / square
        shared = covariance @ rotation
        response_loadings[found] = shared / square
        covariance -= shared[:, None] * loadings[found]
        found += 1
    parts = (weights, rotations, loadings, response_loadings, squares / max(curves - 1, 1))
    return PlsComponents(centre, response_centre, *(part[:found] for part in parts))


def _leading_direction(covariance: Array) -> Array:
    """The first right singular vector times its singular value, with a sign that is repeatable."""
    if len(covariance) == 1:
        return np.asarray(covariance[0])
    mixture: Array = np.linalg.eigh(covariance @ covariance.T)[1][:, -1]
    # Two classes weigh the same but for rounding; the ramp settles it for the later one.
    mixture *= np.sign(mixture[np.argmax(abs(mixture) + 1e-9 * np.arange(len(mixture)))])
    return mixture @ covariance
