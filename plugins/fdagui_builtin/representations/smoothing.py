"""Penalised least squares in a basis, and generalised cross-validation (GCV) of the penalty."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache

import numpy as np

from fdagui.plugin import Array, Record
from fdagui_builtin.representations.scattered import Matrix, Observed

PENALTIES = np.append(10 ** np.arange(4, -36, -0.5), 0.0)
# Even "no penalty" needs this much, against the data's weight, to bridge gaps in x.
LEAST_PENALTY = 1e-11
JITTER = 1e-13
# A curve levels off within about a tenth of the span beyond its own points.
TENSION = 100
# In log GCV, over the best fit's.
MOST_EXTRA_MISFIT = 1.5


def dense(matrix: Matrix) -> Array:
    array: Array = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return array


class Functions(Record):
    """Basis functions from `low` to `high`, whose span includes the constants."""

    low: float
    high: float
    size: int
    _: KW_ONLY
    penalised: int = 2
    """The derivative that measures roughness."""

    def at(self, u: Array, derivative: int) -> Matrix:
        """(len(u), size), on x rescaled to [0, 1]."""
        raise NotImplementedError

    def asked_size(self) -> int:
        """The `size` parameter that gives these functions."""
        return self.size

    def edges(self) -> Array:
        """Points of [0, 1] between which the functions are close to polynomials."""
        return np.linspace(0, 1, self.size + 1)

    def design(self, x: Array, derivative: int = 0) -> Matrix:
        """(len(x), size), in true x units. Beyond the ends, the end values hold."""
        width = self.high - self.low
        values = self.at(np.clip((x - self.low) / width, 0, 1), derivative)
        return values / width**derivative if derivative else values

    def gram(self, derivative: int) -> Array:
        """Inner products of the functions' derivatives on [0, 1], by Gauss's rule."""
        nodes, weights = np.polynomial.legendre.leggauss(6)
        edges = self.edges()
        halves = np.diff(edges)[:, None] / 2
        values = self.at((edges[:-1, None] + halves * (nodes + 1)).ravel(), derivative)
        return dense(values.T @ (values * (halves * weights).reshape(-1, 1)))

    def gram_root(self, derivative: int) -> Array:
        """Coefficients times this have the L² distances of the curves' derivatives."""
        values, vectors = np.linalg.eigh(self.gram(derivative))
        scale = (self.high - self.low) ** (0.5 - derivative)
        root: Array = (vectors * np.sqrt(np.maximum(values, 0)) * scale) @ vectors.T
        return root

    @cached_property
    def roughness(self) -> Array:
        return self.gram(self.penalised)

    @cached_property
    def stiffness(self) -> Array:
        """Roughness, plus a penalty on the slope."""
        if self.penalised == 1:
            return self.roughness
        stiffness: Array = self.roughness + TENSION ** (self.penalised - 1) * self.gram(1)
        return stiffness


@lru_cache(maxsize=24)
def grid_design(functions: Functions, grid: bytes, derivative: int) -> Matrix:
    """Kept, because every fold needs the same one."""
    return functions.design(np.frombuffer(grid), derivative)


def span_of(x: Array) -> tuple[float, float]:
    """The ends of ascending x, moved apart if there is only one point."""
    low, high = float(x[0]), float(x[-1])
    return (low, high) if high > low else (low, low + max(abs(low), 1.0))


def balance(gram: Array, roughness: Array) -> float:
    """The penalty at which roughness weighs as much as the data."""
    weight = float(np.einsum("...ii", gram).mean()) or 1.0
    return weight / (float(roughness.trace()) or 1.0)


@dataclass(frozen=True)
class Pencil:
    """Directions in which BᵀB and the roughness are both diagonal, so every penalty is cheap.

    Leading axes, if any, run over curves.
    """

    vectors: Array
    data: Array
    rough: Array
    least: float

    @classmethod
    def of(cls, gram: Array, roughness: Array) -> "Pencil":
        scale = balance(gram, roughness)
        both = gram + scale * roughness
        jitter = JITTER * max(float(both.max()), 1.0) * np.eye(len(roughness))
        whiten = np.linalg.inv(np.linalg.cholesky(both + jitter)).swapaxes(-1, -2)
        data, rotation = np.linalg.eigh(whiten.swapaxes(-1, -2) @ gram @ whiten)
        vectors = whiten @ rotation
        rough = (vectors * (roughness @ vectors)).sum(axis=-2)
        return cls(vectors, np.maximum(data, 0), np.maximum(rough, 0), LEAST_PENALTY * scale)

    def inverse(self, penalty: float) -> Array:
        """(BᵀB + penalty × roughness)⁻¹"""
        inverse: Array = self.vectors / self._divisors(np.array([penalty]))[0] @ self.vectors.T
        return inverse

    def log_gcv(self, squares: Array, total: float, points: int, penalties: Array) -> Array:
        """(2, penalties): log GCV, and the degrees of freedom spent for each point.

        `squares` is (Bᵀy · vectors)², and `total` is y · y. Where curves share the pencil, both
        are summed over curves and `points` is one curve's.
        """
        if total <= 0:
            return np.zeros((2, len(penalties)))
        divisors = self._divisors(penalties)
        kept = self.data.ravel() / divisors
        misfit = 1 - ((2 - kept) / divisors) @ squares.ravel() / total
        free = 1 - kept.sum(axis=1) / points
        scores = np.log(np.maximum(misfit, 1e-13)) - 2 * np.log(np.maximum(free, 1e-3))
        # Curves that lie in the basis to within rounding need no smoothing at all.
        if misfit[-1] < 1e-13:
            scores[-1] = -100
        return np.array([np.where(free > 0.02, scores, np.inf), 1 - free])

    def _divisors(self, penalties: Array) -> Array:
        weights = np.maximum(penalties, self.least)[:, None]
        divisors: Array = np.maximum(self.data.ravel() + weights * self.rough.ravel(), JITTER)
        return divisors


def best_by_gcv(
    scores: Sequence[Sequence[Array]], penalties: Array, derivative: int
) -> tuple[int, float]:
    """From log GCV by size and channel: the smallest size about as good as any, and its penalty."""
    pooled, spent = np.mean(scores, axis=1).swapaxes(0, 1)
    if derivative:
        # GCV suits the curve, and leaves noise that differentiating magnifies. So freedom costs
        # more, but never so much that real features are smoothed away.
        faithful = pooled <= pooled.min() + MOST_EXTRA_MISFIT
        pooled = np.where(faithful, pooled + 2 * (1 + derivative) * spent, np.inf)
    size = int((pooled.min(axis=1) <= pooled.min() + 0.005).argmax())
    return size, float(penalties[pooled[size].argmin()])


def pooled_mean(functions: Functions, seen: Observed) -> Array:
    """Coefficients of one smooth curve through all curves' points."""
    level = seen.y.mean() if len(seen.y) else 0.0
    gram, moments = np.zeros((functions.size, functions.size)), np.zeros((2, functions.size))
    for batch in seen.batches(functions.size):
        design = functions.design(batch.x)
        gram += dense(design.T @ design)
        moments += np.stack([batch.y - level, np.full(len(batch.y), level)]) @ design
    # Points that all share one x leave the slope open.
    sloped = len(seen.x) and np.ptp(seen.x)
    pencil = Pencil.of(gram, functions.roughness if sloped else functions.stiffness)
    squares, total = (moments[0] @ pencil.vectors) ** 2, float(((seen.y - level) ** 2).sum())
    scores = pencil.log_gcv(squares, total, len(seen.y), PENALTIES)[0]
    shape, constant = pencil.inverse(PENALTIES[scores.argmin()]), pencil.inverse(0)
    coefficients: Array = moments[0] @ shape + moments[1] @ constant
    return coefficients
