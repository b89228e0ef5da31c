"""What all bases share: penalised least squares on each curve's own points.

The coefficients minimise Σ (y − f(x))² + penalty × ∫ f″², with x rescaled to [0, 1].
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, starmap
from typing import Any, ClassVar, Literal, Self

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Curves,
    Form,
    IrregularCurves,
    Record,
    Representation,
    Target,
    Task,
    TransformerFit,
    Value,
    View,
    option,
)
from fdagui_builtin.numerics.blocks import rowwise, spread_rows
from fdagui_builtin.numerics.derivative import derivative_axes
from fdagui_builtin.representations import pictures
from fdagui_builtin.representations.scattered import (
    Observed,
    common_grid,
    observed_channels,
    typical_points,
)
from fdagui_builtin.representations.smoothing import (
    JITTER,
    PENALTIES,
    Functions,
    Matrix,
    Pencil,
    best_by_gcv,
    dense,
    pooled_mean,
)
from fdagui_builtin.sources import RAMSAY

LARGEST_SIZE = 2048
# Irregular curves each need their own solve, so GCV stops sooner.
LARGEST_IRREGULAR = 128
GCV_CURVES = 128
# The least penalty on an irregular curve, against its data's weight: it must outweigh the jitter.
SCATTERED_LEAST = 1e-8


class Basis(Representation):
    """A subclass supplies the functions."""

    citation = RAMSAY
    takes = ("irregular", "curves")
    uses_target = False
    largest_default: ClassVar[int] = 1024

    size: int | None = option(
        None, ge=1, le=LARGEST_SIZE, help="How many basis functions; chosen by GCV if left out"
    )
    penalty: float | None = option(
        None, ge=0, help="Weight of roughness against misfit; 0 for none; chosen by GCV if left out"
    )
    output: Literal["curves", "coefficients"] = option(
        "curves", help="Hand on the smooth curves, or coefficients that keep their distances"
    )
    derivative: int = option(0, ge=0, le=2, help="0 for the curve; 1 its slope; 2 its curvature")

    def functions(self, x: Array, size: int) -> Functions:
        """About `size` functions that span the ascending, distinct x."""
        raise NotImplementedError

    def gives(self, form: Form) -> Form:
        return "curves" if self.output == "curves" else "features"

    def memory(self, curves: int, width: int) -> int:
        return 64 * min(self.size or self.largest_default, width) ** 2

    def fit(self, curves: AnyCurves, target: Target, task: Task, /) -> "BasisFit":
        pieces: tuple[BasisPiece, ...]
        if isinstance(curves, Curves):
            x, breaks = curves.x, curves.breaks
            sample = curves.values[spread_rows(len(curves), GCV_CURVES)]
            pieces = tuple(self._on_grid(x[s], sample[..., s], task) for s in curves.segments)
        else:
            x, breaks, pieces = common_grid(curves), (), (self._on_own_points(curves, task),)
        roots = None
        if self.output == "coefficients":
            roots = tuple(piece.functions.gram_root(self.derivative) for piece in pieces)
        return BasisFit(x, breaks, pieces, self.derivative, roots)

    def _candidates(self, most: int, distinct: int) -> tuple[list[int], Array]:
        """Sizes that double up to `most`, and penalties, unless the user has fixed them."""
        sizes = [2**power for power in range(3, 11) if 2**power < 0.8 * most] + [most]
        return (
            [min(self.size, distinct)] if self.size else sizes,
            PENALTIES if self.penalty is None else np.array([self.penalty]),
        )

    def _on_grid(self, x: Array, sample: Array, task: Task) -> "GridPiece":
        most = min(max(3 * len(x) // 4, min(len(x), 8)), self.largest_default)
        sizes, penalties = self._candidates(most, len(x))
        # Every basis holds the constants; taking them out first keeps small residuals accurate.
        sample = sample - sample.mean(axis=-1, keepdims=True)
        totals = (sample**2).sum(axis=(0, 2))
        systems, scores = [], []
        for size in sizes:
            task.check()
            functions, design, pencil = _grid_system(self._shape(), x.tobytes(), size)
            moments = sample.reshape(-1, len(x)) @ design @ pencil.vectors
            squares = (moments**2).reshape(*sample.shape[:2], -1).sum(axis=0)
            systems.append((functions, pencil))
            by_channel = zip(squares, totals, strict=True)
            scores.append([pencil.log_gcv(*sums, len(x), penalties) for sums in by_channel])
        best, penalty = best_by_gcv(scores, penalties)
        functions, pencil = systems[best]
        return GridPiece(functions, penalty, pencil.inverse(penalty))

    def _on_own_points(self, curves: IrregularCurves, task: Task) -> "ScatteredPiece":
        x, typical = np.unique(curves.x), typical_points(curves)
        most = min(max(3 * typical // 4, 8), LARGEST_IRREGULAR, len(x))
        sizes, penalties = self._candidates(most, len(x))
        count = int(np.clip(2000 // max(typical, sizes[-1] // 4, 1), 8, 300))
        sample = observed_channels(curves[spread_rows(len(curves), count)])
        bases = [self.functions(x, size) for size in sizes]
        scores = []
        for functions in bases:
            task.check()
            scores.append([_scattered_gcv(functions, seen, penalties) for seen in sample])
        best, penalty = best_by_gcv(scores, penalties)
        pooled = observed_channels(curves[spread_rows(len(curves), 10 * count)])
        means = np.array([pooled_mean(bases[best], seen) for seen in pooled])
        return ScatteredPiece(bases[best], penalty, means)

    def _shape(self) -> Self:
        """Only the parameters that shape the functions."""
        shared = Basis.model_fields.items()
        return self.model_copy(update={name: field.default for name, field in shared})


@lru_cache(maxsize=24)
def _grid_system(method: Basis, grid: bytes, size: int) -> tuple[Functions, Matrix, Pencil]:
    """All that depends on the grid alone, and so is the same in every fold."""
    x = np.frombuffer(grid)
    functions = method.functions(x, size)
    design = functions.design(x)
    return functions, design, Pencil.of(dense(design.T @ design), functions.roughness)


def _scattered_gcv(functions: Functions, seen: Observed, penalties: Array) -> Array:
    if not len(seen.y):
        return np.zeros(len(penalties))
    deviations = seen.less(functions.design(seen.x) @ pooled_mean(functions, seen))
    grams, moments = deviations.normal_equations(functions.dense_design)
    pencil = Pencil.of(grams, functions.stiffness)
    squares = (moments[:, None] @ pencil.vectors) ** 2
    return pencil.log_gcv(squares, float(deviations.y @ deviations.y), len(seen.y), penalties)


class BasisPiece(Record):
    """The basis on one unbroken stretch of x."""

    functions: Functions
    penalty: float

    def coefficients(self, curves: Any, part: slice) -> Array:
        """(curves, channels, size)"""
        raise NotImplementedError


class GridPiece(BasisPiece):
    inverse: Array

    def coefficients(self, curves: Curves, part: slice) -> Array:
        design = self.functions.design(curves.x[part])
        moments = rowwise(lambda rows: rows @ design, curves.values[..., part])
        solved: Array = moments.reshape(-1, len(self.inverse)) @ self.inverse
        return solved.reshape(moments.shape)


class ScatteredPiece(BasisPiece):
    """Only the departure from the mean curve is penalised, so a single point gives a curve."""

    means: Array
    """(channels, size)"""

    def coefficients(self, curves: AnyCurves, part: slice) -> Array:
        channels = zip(observed_channels(curves), self.means, strict=True)
        solved = [
            np.concatenate([self._solve(batch, mean) for batch in seen.batches(len(mean))])
            for seen, mean in channels
        ]
        return np.stack(solved, axis=1)

    def _solve(self, seen: Observed, mean: Array) -> Array:
        grams, moments = seen.normal_equations(self.functions.dense_design)
        moments -= grams @ mean
        stiffness = self.functions.stiffness
        weights = np.maximum(np.einsum("nii->n", grams), 1.0)[:, None, None]
        least = SCATTERED_LEAST * weights / (stiffness.trace() or 1.0)
        grams += np.maximum(self.penalty, least) * stiffness
        grams += JITTER * grams.max(axis=(1, 2), keepdims=True, initial=1.0) * np.eye(len(mean))
        solved: Array = mean + np.linalg.solve(grams, moments[..., None])[..., 0]
        return solved


class BasisFit(TransformerFit):
    x: Array
    breaks: tuple[int, ...]
    pieces: tuple[BasisPiece, ...]
    derivative: int
    roots: tuple[Array, ...] | None
    """Of each piece's Gram matrix, where coefficients are handed on."""

    def transform(self, curves: AnyCurves, /) -> Curves | Array:
        if self.roots is None:
            return self._smooth(curves, self.derivative)
        scaled = [
            piece.coefficients(curves, part) @ root
            for (piece, part), root in zip(self._parts(), self.roots, strict=True)
        ]
        return np.concatenate(scaled, axis=-1).reshape(len(curves), -1)

    def settled(self) -> dict[str, Value]:
        largest = max(self.pieces, key=lambda piece: piece.functions.size)
        return {"size": largest.functions.asked_size(), "penalty": largest.penalty}

    def views(self, curves: AnyCurves, target: Target) -> list[View]:
        return pictures.fitted_plots(curves, lambda few: self._smooth(few, 0), "Smooth curves")

    def _parts(self) -> Iterator[tuple[BasisPiece, slice]]:
        parts = starmap(slice, pairwise((0, *self.breaks, len(self.x))))
        return zip(self.pieces, parts, strict=True)

    def _smooth(self, curves: AnyCurves, derivative: int) -> Curves:
        stretches = [
            _evaluate(piece.coefficients(curves, part), piece.functions, self.x[part], derivative)
            for piece, part in self._parts()
        ]
        values = np.concatenate(stretches, axis=-1) if self.breaks else stretches[0]
        return Curves(self.x, values, derivative_axes(curves.axes, derivative), self.breaks)


def _evaluate(coefficients: Array, functions: Functions, x: Array, derivative: int) -> Array:
    design = functions.design(x, derivative).T
    return rowwise(lambda rows: rows @ design, coefficients, 128 * functions.size)
