"""Principal components of a feature matrix, by the cheapest route that its shape allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fdagui.plugin import Array, Record
from fdagui_builtin.numerics.blocks import row_blocks

# Shares of the largest variance that one Gram matrix resolves, and of the data's mean square
# that is only rounding.
RESOLVED = 1e-10
ROUNDING = 1e-20
# Above this side, a Gram matrix costs more than iterating towards the leading components.
LARGEST_GRAM = 1200
KRYLOV_BLOCK = 32
KRYLOV_STEPS = 6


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
    mean, root = features.mean(axis=0), np.sqrt(weights)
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
        if self.removed is not None:
            block -= (block @ self.removed.T) @ self.removed
        return block

    def blocks(self, values: int) -> Iterator[Array]:
        rows, width = self.features.shape
        return (self[part] for part in row_blocks(rows, width, max(values, 128 * width)))


def _leading(centred: _Centred, count: int) -> tuple[Array, Array, float]:
    """Sums of squares along the leading directions, those directions, and the total."""
    rows, width = centred.features.shape
    if min(rows, width) > max(LARGEST_GRAM, 20 * count):
        return _by_iteration(centred, count)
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


def _by_iteration(centred: _Centred, count: int) -> tuple[Array, Array, float]:
    """Block Krylov iteration. Only directions of almost equal variance are left unsettled."""
    width = centred.features.shape[1]
    size = max(KRYLOV_BLOCK, count + 10)
    image = np.random.default_rng(0).standard_normal((width, size))
    basis = images = np.empty((width, 0))
    total = 0.0
    for step in range(KRYLOV_STEPS):
        for _ in range(2):
            image = np.linalg.qr(image - basis @ (basis.T @ image))[0]
        basis, probe, image = np.hstack([basis, image]), image, np.zeros((width, size))
        for block in centred.blocks(1 << 18):
            image += ((block @ probe).T @ block).T
            total += 0.0 if step else float(np.vdot(block, block))
        images = np.hstack([images, image])
        squares, vectors = leading_eigenpairs(basis.T @ images, count)
        directions = vectors @ basis.T
        misfit = np.linalg.norm(vectors @ images.T - squares[:, None] * directions, axis=1)
        if (misfit <= 1e-4 * np.maximum(squares, RESOLVED * squares[0])).all():
            break
    return squares, directions, total
