"""Linear and Gaussian kernel ridge regression, with a free intercept.

With the centred kernel K = U diag(s) Uᵀ, the fitted values are H y for
H = 11ᵀ/n + U diag(s / (s + λ)) Uᵀ. Leaving out a group g turns its residuals r into
(I − H_gg)⁻¹ r, so one eigendecomposition validates every penalty.

Where that matrix would be large, the kernel is replaced by its part in the span of some landmarks.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import Literal, Self

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Indices,
    PredictorFit,
    Regressor,
    Target,
    Task,
    option,
    tuned,
)
from fdagui_builtin.numerics.blocks import row_blocks
from fdagui_builtin.numerics.kernels import CommonScale, squared_distances
from fdagui_builtin.numerics.landmarks import LANDMARKS, LandmarkBasis
from fdagui_builtin.numerics.linear import LinearFit, column_means

TUNING_LANDMARKS = 700
"""Tuning decomposes a matrix for each kernel, so it gets fewer landmarks than a fit."""


class KernelRidgeFit(PredictorFit):
    scaling: CommonScale
    gamma: float
    vectors: Array
    coefficients: Array
    intercept: Array

    @property
    def keeps_curves(self) -> bool:
        return True

    def predict(self, features: Array, /) -> Array:
        scaled = self.scaling(features)
        parts = [
            _gaussian_kernel(scaled[block], self.vectors, self.gamma) @ self.coefficients
            for block in row_blocks(len(scaled), len(self.vectors))
        ]
        return np.concatenate(parts) + self.intercept


class Ridge(Classifier, Regressor):
    """Least squares with a penalty on large coefficients, straight or curved.

    Classes are fitted as one indicator each. The features are centred and divided by one common
    factor, so the parameters do not depend on units. Where no earlier step has seen the target,
    the penalty is tuned by leaving out each sample in closed form.
    """

    id = "ridge"
    title = "Ridge regression"
    short_title = "ridge"
    citation = (
        "Hoerl, A. E. and Kennard, R. W. (1970). Ridge regression: biased estimation for "
        "nonorthogonal problems. Technometrics 12, 55–67."
    )

    kernel: Literal["linear", "gaussian"] = option("linear", help="Straight, or curved")
    gamma: float = tuned(
        (0.003, 0.03, 0.3),
        default=0.3,
        gt=0,
        le=1e6,
        only_if={"kernel": ("gaussian",)},
        help="How fast likeness falls with distance: higher allows a more winding fit",
    )
    penalty: float = tuned(
        [float(f"{factor}e{power}") for power in range(2, -11, -1) for factor in (3, 1)],
        default=0.01,
        ge=1e-12,
        help="Higher gives a smoother, more cautious model",
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> PredictorFit:
        problem = _Problem(_Centred(features, target), self, LANDMARKS, task)
        problem.system.flat[:: len(problem.system) + 1] += self.penalty
        task.check()
        return problem.fitted(np.linalg.solve(problem.system, problem.right))

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        data = _Centred(train, target)
        for first, penalties in _by_kernel(settings):
            problem = _Problem(data, first, TUNING_LANDMARKS, task)
            values, vectors = problem.spectrum()
            # Every penalty's responses side by side, so that the test curves are compared once.
            along = (vectors.T @ problem.right)[:, None] / (values[:, None] + penalties)[:, :, None]
            every = problem.fitted(vectors @ along.reshape(len(values), -1), len(penalties))
            scores = every.predict(test).reshape(len(test), len(penalties), -1)
            yield from data.shaped(scores.transpose(1, 0, 2))

    @classmethod
    def leave_out(
        cls, settings: Sequence[Self], train: Array, target: Target, task: Task, /
    ) -> Iterator[Array]:
        data, count = _Centred(train, target), len(train)
        blocks = _blocks(np.arange(count) if task.groups is None else task.groups)
        for first, penalties in _by_kernel(settings):
            problem = _Problem(data, first, TUNING_LANDMARKS, task)
            values, vectors = problem.spectrum()
            if problem.design is not None:
                # I − H = I − 11ᵀ/n − XV diag(1 / (s + λ)) (XV)ᵀ
                basis = np.column_stack([problem.design @ vectors, np.ones(count)])
                gains = [-np.append(1 / (values + penalty), 1 / count) for penalty in penalties]
                identity = 1.0
            else:
                # I − H = U diag(λ / (s + λ)) Uᵀ, which stays accurate as it nears zero.
                basis, identity = vectors[:, :-1], 0.0
                gains = [penalty / (values[:-1] + penalty) for penalty in penalties]
            residuals = _left_out_residuals(basis, np.array(gains), identity, data.y, blocks, task)
            yield from data.shaped(data.y + data.mean - residuals)

    def memory(self, curves: int, width: int) -> int:
        side = min(curves if self.kernel == "gaussian" else min(curves, width), 2 * LANDMARKS)
        return 32 * side**2 + 16 * curves * (width + side)


class _Centred:
    """Centred, scaled features and centred targets."""

    def __init__(self, features: Array, target: Target) -> None:
        self._classes = bool(target.classes)
        centre = column_means(features)
        self.scaled = features - centre
        self.scaling = CommonScale(
            centre, float(np.linalg.norm(self.scaled)) / len(features) ** 0.5 or 1.0
        )
        self.scaled /= self.scaling.scale
        self.mean = target.matrix.mean(axis=0)
        self.y = target.matrix - self.mean

    @cached_property
    def products(self) -> Array:
        return self.scaled @ self.scaled.T

    def shaped(self, columns: Array) -> Array:
        return columns if self._classes or columns.shape[-1] > 1 else columns[..., 0]


class _Problem:
    """The equations (system + λI) solution = right, for one kernel and in their smallest form."""

    def __init__(self, data: _Centred, setting: Ridge, landmarks: int, task: Task) -> None:
        task.check()
        self._data, self._gamma = data, setting.gamma if setting.kernel == "gaussian" else None
        curves, width = data.scaled.shape
        primal = self._gamma is None and width < curves - 1
        self.design = data.scaled if primal else None
        """The features, where the unknowns are their slopes and not one for each curve."""
        self._basis = None
        if (width if primal else curves) > 1.5 * landmarks:
            kernel = partial(_gaussian_kernel, gamma=self._gamma) if self._gamma else np.inner
            self._basis = LandmarkBasis(kernel, data.scaled, landmarks, task)
            self.design = self._basis.features
        if self.design is not None:
            self.system, self.right = self.design.T @ self.design, self.design.T @ data.y
            return
        system: Array = data.products
        self._kernel_means: Array = np.zeros(curves)
        if self._gamma:
            norms = system.diagonal()
            system = _gaussian(np.maximum(norms + norms[:, None] - 2 * system, 0), self._gamma)
            self._kernel_means = system.mean(axis=0)
            system -= self._kernel_means
            system -= self._kernel_means[:, None] - self._kernel_means.mean()
        # This makes the constant vector the last eigenvector, apart from any other null direction.
        self.system, self.right = system + 2 * (np.trace(system) + 1) / curves, data.y

    def spectrum(self) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.system)
        return np.maximum(values, 0), vectors

    def fitted(self, solution: Array, copies: int = 1) -> PredictorFit:
        """`solution` may hold several `copies` of the responses, side by side."""
        data = self._data
        vectors: Array = data.scaled
        intercept: Array = np.tile(data.mean, copies)
        if self._basis:
            vectors = self._basis.landmarks
            solution, intercept = self._basis.model(solution, intercept)
        elif self.design is None:
            solution = solution - solution.mean(axis=0)
            intercept = intercept - self._kernel_means @ solution
        if self._gamma:
            return KernelRidgeFit(
                data.scaling, self._gamma, vectors, data.shaped(solution), data.shaped(intercept)
            )
        slopes = solution if self.design is data.scaled else vectors.T @ solution
        slopes = data.shaped(slopes / data.scaling.scale)
        return LinearFit(data.scaling.centre, slopes, data.shaped(intercept), {})


def _gaussian_kernel(rows: Array, columns: Array, gamma: float) -> Array:
    return _gaussian(squared_distances(rows, columns), gamma)


def _gaussian(distances: Array, gamma: float) -> Array:
    """Less 1, which the intercept absorbs, so that wide kernels keep their precision."""
    return np.asarray(np.expm1(-gamma * distances))


def _by_kernel(settings: Sequence[Ridge]) -> Iterator[tuple[Ridge, list[float]]]:
    for _, members in groupby(settings, lambda setting: (setting.kernel, setting.gamma)):
        alike = list(members)
        yield alike[0], [setting.penalty for setting in alike]


def _blocks(groups: Indices) -> list[Indices]:
    """For each size of group, the rows as (groups, size)."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups][order]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def _left_out_residuals(
    basis: Array, gains: Array, identity: float, y: Array, blocks: list[Indices], task: Task
) -> Array:
    """(penalties, curves, responses), where I − H = identity × I + basis diag(gains) basisᵀ."""
    weighted = gains.T[:, :, None] * (basis.T @ y)[:, None, :]
    residuals: Array = np.tensordot(basis, weighted, axes=1).transpose(1, 0, 2) + identity * y
    for rows in blocks:
        part = basis[rows]
        if rows.shape[1] == 1:
            residuals[:, rows[:, 0]] /= (identity + gains @ (part[:, 0] ** 2).T)[:, :, None]
            continue
        for gain, each in zip(gains, residuals, strict=True):
            task.check()
            block = (part * gain) @ part.transpose(0, 2, 1) + identity * np.eye(rows.shape[1])
            each[rows] = np.linalg.solve(block, each[rows])
    return residuals
