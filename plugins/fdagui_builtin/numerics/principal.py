"""Principal components of a feature matrix, by the cheapest route that its shape allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fdagui.plugin import Array, Record
from fdagui_builtin.numerics.blocks import row_blocks, spread_rows

# Shares of the largest variance that one Gram matrix resolves, and of the data's mean square
# that is only rounding.
RESOLVED = 1e-10
ROUNDING = 1e-20
# Above this side, a Gram matrix costs more than iterating towards the leading components.
LARGEST_GRAM = 1200
KRYLOV_BLOCK = 32
KRYLOV_STEPS = 6
# The error in a variance is about the square of this misfit.
SETTLED = 2e-3


class PrincipalComponents(Record):
    mean: Array
    """(features,)"""
    modes: Array
    """(components, features), orthonormal under `weights`, each positive where it is largest."""
    variances: Array
    """(components,), falling, with divisor n − 1. Zero only for the one mode of constant data."""
    total: float
    """The sum of all variances, kept or not."""
    weights: Array
    """(features,)"""

    def scores(self, features: Array) -> Array:
        """(rows, components)"""
        loadings = (self.modes * self.weights).T
        scores: Array = features @ loadings - self.mean @ loadings
        return scores

    def first(self, count: int) -> "PrincipalComponents":
        return replace(self, modes=self.modes[:count], variances=self.variances[:count])


def principal_components(
    features: Array,
    count: int,
    weights: Array | None = None,
    check: Callable[[], None] = lambda: None,
) -> PrincipalComponents:
    """The leading `count` components: fewer where the rank is lower, but at least one.

    `weights` define the inner product, so curves need no scaled copy. `check` may cancel.
    """
    rows, width = features.shape
    weights = np.ones(width) if weights is None else weights
    mean, root = np.full(rows, 1 / rows) @ features, np.sqrt(weights)
    count = max(1, min(count, rows - 1, width))
    centred = _Centred(features, mean, root, check)
    squares, directions, total = _leading(centred, count)
    floor = ROUNDING * (total + rows * float(mean**2 @ weights))
    resolved = int((squares > RESOLVED * squares[0]).sum())
    if 0 < resolved < count:
        # Without the large components, the small ones are no longer lost in their rounding.
        known = directions[:resolved]
        small, more, _ = _leading(replace(centred, removed=known), count - resolved)
        squares, directions = np.append(squares[:resolved], small), np.vstack([known, more])
    rank = int((squares > floor).sum())
    if rank == 0:
        flat = np.full((1, width), weights.sum() ** -0.5)
        return PrincipalComponents(mean, flat, np.zeros(1), 0.0, weights)
    modes = with_fixed_signs(directions[:rank] / root)
    return PrincipalComponents(
        mean, modes, squares[:rank] / (rows - 1), total / (rows - 1), weights
    )


def principal_memory(rows: int, width: int) -> int:
    """Peak bytes beyond a copy of the input, for the usual few dozen components."""
    side = min(rows, width)
    return 8 * (3 * side**2 if side <= LARGEST_GRAM else 3 * KRYLOV_BLOCK * KRYLOV_STEPS * width)


def with_fixed_signs(rows: Array) -> Array:
    """Each row made positive at its first largest entry, so that no library decides the sign."""
    sizes = np.abs(rows)
    largest = (sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(rows[np.arange(len(rows)), largest, None] < 0, -rows, rows)


def leading_eigenpairs(symmetric: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues, falling, and their eigenvectors as rows."""
    side = len(symmetric)
    if side > max(256, 4 * count):
        from scipy.linalg import eigh

        values, vectors = eigh(symmetric, subset_by_index=(side - count, side - 1))
        # LAPACK can return too few pairs from inside a cluster of equal eigenvalues.
        if len(values) == count:
            return values[::-1], vectors.T[::-1]
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count], vectors.T[::-1][:count]


@dataclass(frozen=True)
class _Centred:
    """The centred, weighted features less any `removed` directions, made as they are needed."""

    features: Array
    mean: Array
    root: Array
    check: Callable[[], None]
    removed: Array | None = None

    def __getitem__(self, rows: slice) -> Array:
        self.check()
        block: Array = self.features[rows] - self.mean
        block *= self.root
        return self._without_removed(block)

    def times_gram(self, directions: Array) -> Array:
        """Rows of directions times the Gram matrix, in one pass that rewrites no features."""
        loadings = self._without_removed(directions) * self.root
        offsets, images = loadings @ self.mean, np.zeros(loadings.shape)
        for rows in self._parts(1 << 19):
            self.check()
            scores = (self.features[rows] @ loadings.T - offsets).T
            images += scores @ self.features[rows] - np.outer(scores.sum(axis=1), self.mean)
        return self._without_removed(images * self.root)

    def blocks(self, values: int) -> Iterator[Array]:
        return (self[rows] for rows in self._parts(values))

    def _parts(self, values: int) -> Iterator[slice]:
        rows, width = self.features.shape
        return row_blocks(rows, width, max(values, 64 * width))

    def _without_removed(self, rows: Array) -> Array:
        return rows if self.removed is None else rows - (rows @ self.removed.T) @ self.removed


def _leading(centred: _Centred, count: int) -> tuple[Array, Array, float]:
    """Sums of squares along the leading directions, those directions, and the total."""
    rows, width = centred.features.shape
    if min(rows, width) > max(LARGEST_GRAM, 20 * count):
        total = sum(float(np.vdot(block, block)) for block in centred.blocks(1 << 16))
        squares, directions = _by_iteration(centred, count)
        return squares[:count], directions[:count], total
    if rows >= width:
        gram = np.zeros((width, width))
        for block in centred.blocks(1 << 21):
            gram += block.T @ block
        return *leading_eigenpairs(gram, count), float(gram.trace())
    whole = centred[:]
    gram = whole @ whole.T
    squares, vectors = leading_eigenpairs(gram, count)
    directions = np.ascontiguousarray(vectors) @ whole
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    return squares, directions / np.where(lengths > 0, lengths, 1), float(gram.trace())


def _by_iteration(centred: _Centred, count: int) -> tuple[Array, Array]:
    """Block Krylov iteration, until the first `count` of a block of directions have settled.

    Only directions of almost equal variance are left unsettled at the last step.
    """
    rows, width = centred.features.shape
    size = max(KRYLOV_BLOCK, count + 10)
    if rows > 8 * LARGEST_GRAM:
        # A sample's answer is a start that saves passes over all the rows.
        sample = centred.features[spread_rows(rows, LARGEST_GRAM)]
        image = _by_iteration(replace(centred, features=sample), count)[1]
    else:
        image = np.random.default_rng(0).standard_normal((size, width))
    basis = images = np.empty((0, width))
    for _ in range(KRYLOV_STEPS):
        for _ in range(2):
            image = np.linalg.qr((image - image @ basis.T @ basis).T)[0].T
        basis, image = np.vstack([basis, image]), centred.times_gram(image)
        images = np.vstack([images, image])
        squares, vectors = leading_eigenpairs(basis @ images.T, size)
        directions = vectors @ basis
        misfit = np.linalg.norm(vectors @ images - squares[:, None] * directions, axis=1)
        if (misfit <= SETTLED * np.maximum(squares, RESOLVED * squares[0]))[:count].all():
            break
    return squares, directions
