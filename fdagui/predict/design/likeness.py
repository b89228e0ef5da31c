"""The one test of a design: are linked curves more alike than unlinked ones?

It is Moran's I for regression residuals (Cliff and Ord), summed over whitened components. With A
the matrix of links and Z an orthonormal basis of the residuals, the statistic is tr(Z'AZ). For
independent curves Z is a random subspace, which gives its mean and variance exactly.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from fdagui.data import Array, Indices
from fdagui.predict.design.groups import totals
from fdagui.predict.design.sketch import principal_scores

_COMPONENTS = 15


class Links(Protocol):
    """A symmetric matrix with an empty diagonal, which is never stored."""

    def times(self, values: Array) -> Array: ...

    def sums(self) -> tuple[float, float]:
        """Of its entries, and of their squares."""


@dataclass(frozen=True)
class SameGroup:
    """Links inside each group, weighted so that a large group does not outvote the rest."""

    groups: Indices

    def times(self, values: Array) -> Array:
        others = totals(values, self.groups)[self.groups] - values
        return others / np.bincount(self.groups)[self.groups, None]

    def sums(self) -> tuple[float, float]:
        sizes = np.bincount(self.groups)
        return float((sizes - 1).sum()), float((1 - 1 / sizes).sum())


@dataclass(frozen=True)
class Neighbours:
    """Links between curves that are at most `reach` places apart in an order."""

    order: Indices
    reach: int

    def times(self, values: Array) -> Array:
        places, size = np.arange(len(values)), len(values)
        running = np.vstack([np.zeros(values.shape[1]), np.cumsum(values[self.order], axis=0)])
        near = np.empty_like(values)
        near[self.order] = (
            running[np.minimum(places + self.reach + 1, size)]
            - running[np.maximum(places - self.reach, 0)]
        )
        return near - values

    def sums(self) -> tuple[float, float]:
        pairs = float(self.reach * (2 * len(self.order) - self.reach - 1))
        return pairs, pairs


class Likeness(NamedTuple):
    correlation: float
    """Between linked curves, beyond that of unlinked ones."""
    z: float
    """The same in standard errors: normal where the curves are independent."""


@dataclass(frozen=True)
class Residuals:
    """What is left of some values once what is known about the curves is fitted."""

    whitened: Array
    known: Array
    """Both have orthonormal columns."""

    @classmethod
    def of(
        cls, values: Array, known: Array, robust: bool = True, most: int = _COMPONENTS
    ) -> "Residuals":
        """`robust` keeps each curve's direction alone, so that no outlier decides."""
        ones = np.full((len(values), 1), len(values) ** -0.5)
        basis = np.hstack([ones, orthonormal(known - known.mean(axis=0), known.shape[1])])
        most = min(most, max(1, (len(values) - basis.shape[1]) // 3))
        whitened = orthonormal(values - basis @ (basis.T @ values), most)
        if robust and whitened.shape[1] > 1:
            signs = whitened / np.maximum(np.linalg.norm(whitened, axis=1, keepdims=True), 1e-12)
            whitened = orthonormal(signs - basis @ (basis.T @ signs), most)
        return cls(whitened, basis)

    def likeness(self, links: Links) -> Likeness:
        size, components = self.whitened.shape
        free = size - self.known.shape[1]
        total, squares = links.sums()
        if not total or not 0 < components < free:
            return Likeness(0.0, 0.0)
        linked = links.times(np.hstack([self.whitened, self.known]))
        inner = self.known.T @ linked[:, components:]
        trace = -np.trace(inner)
        squares += (inner**2).sum() - 2 * (linked[:, components:] ** 2).sum()
        spread = squares - trace**2 / free
        if spread < 1e-6:
            return Likeness(0.0, 0.0)  # The links say nothing that was not fitted.
        excess = (self.whitened * linked[:, :components]).sum() - components * trace / free
        variance = 2 * components * (free - components) * spread / (free * (free - 1) * (free + 2))
        # Few large groups skew the statistic as they would a chi-squared one.
        degrees = components * max(1.0, spread / _largest(links, size) ** 2)
        z = as_normal(1 + excess * (2 / (degrees * variance)) ** 0.5, degrees)
        return Likeness(float(excess * size / (components * total)), z)


def as_normal(ratio: float, degrees: float) -> float:
    """A chi-squared variable over its mean, made normal by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * degrees)
    return float((np.cbrt(ratio) - 1 + variance) / variance**0.5)


def _largest(links: Links, size: int) -> float:
    """About the largest eigenvalue of the links."""
    return float(links.times(np.ones((size, 1))).max())


def orthonormal(centred: Array, most: int) -> Array:
    scores = principal_scores(centred, most) if centred.shape[1] else centred
    unit: Array = scores / np.linalg.norm(scores, axis=0)
    return unit


def trend(values: Array) -> Array:
    """Powers of an amount, as many as its distinct values can spare, up to a cubic."""
    standard = (values - values.mean()) / (values.std() or 1.0)
    degree = int(np.clip(len(np.unique(values)) // 6, 1, 3))
    powers: Array = standard[:, None] ** np.arange(1, degree + 1)
    return powers
