"""What all bases share: penalised least squares on each curve's own points.

The coefficients minimise Σ (y − f(x))² + penalty × ∫ f″², with x rescaled to [0, 1]. Where
a derivative is wanted, it is that derivative's own second derivative which is penalised.
"""

from dataclasses import replace
from functools import lru_cache
from typing import ClassVar, Literal, Self

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Curves,
    Form,
    IrregularCurves,
    Representation,
    Target,
    Task,
    option,
)
from fdagui_builtin.numerics.blocks import spread_rows
from fdagui_builtin.representations.basis_fit import BasisFit, BasisPiece, GridPiece, ScatteredPiece
from fdagui_builtin.representations.mixed_model import (
    MOST_CURVES,
    is_sparse,
    random_effects,
    sparse_size,
)
from fdagui_builtin.representations.scattered import (
    Matrix,
    Observed,
    common_grid,
    observed_channels,
    typical_points,
)
from fdagui_builtin.representations.smoothing import (
    PENALTIES,
    Functions,
    Pencil,
    best_by_gcv,
    dense,
    grid_design,
    pooled_mean,
)
from fdagui_builtin.sources import RAMSAY

LARGEST_SIZE = 2048
# Irregular curves each need their own solve, so GCV stops sooner.
LARGEST_IRREGULAR = 128
LARGEST_RANDOM = 24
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

    @property
    def penalised(self) -> int:
        return 2 + self.derivative

    def functions(self, x: Array, size: int) -> Functions:
        """About `size` functions that span the ascending, distinct x."""
        raise NotImplementedError

    def usual_size(self, size: int) -> int:
        """The size to try when the data allow about this many functions."""
        return size

    def gives(self, form: Form) -> Form:
        return "curves" if self.output == "curves" else "features"

    def memory(self, curves: int, width: int) -> int:
        return 64 * min(self.size or self.largest_default, width) ** 2

    def fit(self, curves: AnyCurves, target: Target, task: Task, /) -> BasisFit:
        pieces: tuple[BasisPiece, ...]
        if isinstance(curves, Curves):
            x, breaks = curves.x, curves.breaks
            sample = curves.values[spread_rows(len(curves), GCV_CURVES)]
            pieces = tuple(self._on_grid(x[s], sample[..., s], task) for s in curves.segments)
        else:
            pooling = (
                is_sparse(curves) and self.penalty is None and (self.size or 0) <= LARGEST_RANDOM
            )
            piece = self._pooled(curves, task) if pooling else self._on_own_points(curves, task)
            x, breaks, pieces = common_grid(curves), (), (piece,)
        roots = None
        if self.output == "coefficients":
            roots = tuple(piece.functions.gram_root(self.derivative) for piece in pieces)
        return BasisFit(x, breaks, pieces, self.derivative, roots)

    def _candidates(self, most: int, distinct: int) -> tuple[list[int], Array]:
        """Sizes that double up to `most`, and penalties, unless the user has fixed them."""
        sizes = [2**power for power in range(3, 11) if 2**power < 0.8 * most] + [most]
        return (
            [min(self.size, distinct)] if self.size else [self.usual_size(s) for s in sizes],
            PENALTIES if self.penalty is None else np.array([self.penalty]),
        )

    def _on_grid(self, x: Array, sample: Array, task: Task) -> GridPiece:
        most = min(max(3 * len(x) // 4, min(len(x) - 1, 8), min(len(x), 4)), self.largest_default)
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
        best, penalty = best_by_gcv(scores, penalties, self.derivative)
        functions, pencil = systems[best]
        return GridPiece(functions, penalty, pencil.inverse(penalty))

    def _on_own_points(self, curves: IrregularCurves, task: Task) -> ScatteredPiece:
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
        best, penalty = best_by_gcv(scores, penalties, self.derivative)
        pooled = observed_channels(curves[spread_rows(len(curves), 10 * count)])
        means = np.array([pooled_mean(bases[best], seen) for seen in pooled])
        stiffness = bases[best].stiffness
        weight = max(penalty, SCATTERED_LEAST * max(typical, 1) / (stiffness.trace() or 1.0))
        return ScatteredPiece(
            bases[best], penalty, means, np.array([weight * stiffness] * len(means))
        )

    def _pooled(self, curves: IrregularCurves, task: Task) -> ScatteredPiece:
        """Too few points for GCV: how the curves vary among themselves sets the penalty."""
        x = np.unique(curves.x)
        functions = self.functions(
            x, min(self.size or self.usual_size(sparse_size(curves)), len(x))
        )
        functions = replace(functions, penalised=min(functions.penalised, 2))
        sample = observed_channels(curves[spread_rows(len(curves), MOST_CURVES)])
        effects = [random_effects(functions, seen, task) for seen in sample]
        restraints = [effect.noise * np.linalg.inv(effect.covariance) for effect in effects]
        means = np.array([effect.mean for effect in effects])
        return ScatteredPiece(functions, None, means, np.array(restraints))

    def _shape(self) -> Self:
        """Only the parameters that shape the functions."""
        return self.model_copy(update={"size": None, "penalty": None, "output": "curves"})


@lru_cache(maxsize=24)
def _grid_system(method: Basis, grid: bytes, size: int) -> tuple[Functions, Matrix, Pencil]:
    """All that depends on the grid alone, and so is the same in every fold."""
    x = np.frombuffer(grid)
    functions = method.functions(x, size)
    design = grid_design(functions, grid, 0)
    return functions, design, Pencil.of(dense(design.T @ design), functions.roughness)


def _scattered_gcv(functions: Functions, seen: Observed, penalties: Array) -> Array:
    if not len(seen.y):
        return np.zeros((2, len(penalties)))
    design = functions.design(seen.x)
    deviations = seen.less(design @ pooled_mean(functions, seen))
    grams, moments = deviations.normal_equations(design)
    pencil = Pencil.of(grams, functions.stiffness)
    squares = (moments[:, None] @ pencil.vectors) ** 2
    return pencil.log_gcv(squares, float(deviations.y @ deviations.y), len(seen.y), penalties)
