"""Linear and Gaussian kernel ridge regression, with a free intercept.

With the centred kernel K = U diag(s) Uᵀ, the fitted values are H y for
H = 11ᵀ/n + U diag(s / (s + λ)) Uᵀ. Leaving out a group g turns its residuals r into
(I − H_gg)⁻¹ r, so one eigendecomposition validates every penalty.
"""

from collections.abc import Iterator, Sequence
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
from fdagui_builtin.numerics.linear import LinearFit, column_means


class KernelRidgeFit(PredictorFit):
    scaling: CommonScale
    gamma: float
    vectors: Array
    coefficients: Array
    intercept: Array

    def predict(self, features: Array, /) -> Array:
        scaled = self.scaling(features)
        parts = [
            _gaussian(squared_distances(scaled[block], self.vectors), self.gamma)
            @ self.coefficients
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
        problem = _Problem(features, target, task)
        system = problem.system(self)
        system.flat[:: len(system) + 1] += self.penalty
        task.check()
        primal = problem.is_primal(self)
        solution = np.linalg.solve(system, problem.scaled.T @ problem.y if primal else problem.y)
        return problem.fitted(self, solution)

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        problem = _Problem(train, target, task)
        for first, penalties in _by_kernel(settings):
            values, vectors = problem.spectrum(first)
            along = vectors.T @ (
                problem.scaled.T @ problem.y if problem.is_primal(first) else problem.y
            )
            for penalty in penalties:
                yield problem.fitted(
                    first, vectors @ (along / (values + penalty)[:, None])
                ).predict(test)

    @classmethod
    def leave_out(
        cls, settings: Sequence[Self], train: Array, target: Target, task: Task, /
    ) -> Iterator[Array]:
        problem = _Problem(train, target, task)
        count = len(train)
        blocks = _blocks(np.arange(count) if task.groups is None else task.groups)
        for first, penalties in _by_kernel(settings):
            values, vectors = problem.spectrum(first)
            if problem.is_primal(first):
                # I − H = I − 11ᵀ/n − XV diag(1 / (s + λ)) (XV)ᵀ
                basis = np.column_stack([problem.scaled @ vectors, np.ones(count)])
                gains = [-np.append(1 / (values + penalty), 1 / count) for penalty in penalties]
                identity = 1.0
            else:
                # I − H = U diag(λ / (s + λ)) Uᵀ, which stays accurate as it nears zero.
                basis, identity = vectors[:, :-1], 0.0
                gains = [penalty / (values[:-1] + penalty) for penalty in penalties]
            residuals = _left_out_residuals(
                basis, np.array(gains), identity, problem.y, blocks, task
            )
            for each in residuals:
                yield problem.shaped(problem.y + problem.mean - each)

    def memory(self, curves: int, width: int) -> int:
        side = curves if self.kernel == "gaussian" else min(curves, width)
        return 32 * side**2 + 16 * curves * width


class _Problem:
    """Centred, scaled features and centred targets."""

    def __init__(self, features: Array, target: Target, task: Task) -> None:
        self._task, self._classes = task, bool(target.classes)
        centre = column_means(features)
        self.scaled = features - centre
        self.scaling = CommonScale(
            centre, float(np.linalg.norm(self.scaled)) / len(features) ** 0.5 or 1.0
        )
        self.scaled /= self.scaling.scale
        self.mean = target.matrix.mean(axis=0)
        self.y = target.matrix - self.mean
        self._kernel_means: Array = np.zeros(len(features))

    def is_primal(self, setting: Ridge) -> bool:
        return setting.kernel == "linear" and self.scaled.shape[1] < len(self.scaled) - 1

    def system(self, setting: Ridge) -> Array:
        """XᵀX or the centred kernel, whichever is smaller."""
        self._task.check()
        if self.is_primal(setting):
            return self.scaled.T @ self.scaled
        kernel: Array = self.scaled @ self.scaled.T
        if setting.kernel == "gaussian":
            norms = kernel.diagonal().copy()
            kernel = _gaussian(np.maximum(norms + norms[:, None] - 2 * kernel, 0), setting.gamma)
            self._kernel_means = kernel.mean(axis=0)
            kernel -= self._kernel_means
            kernel -= self._kernel_means[:, None] - self._kernel_means.mean()
        # This makes the constant vector the last eigenvector, apart from any other null direction.
        kernel += 2 * (np.trace(kernel) + 1) / len(kernel)
        return kernel

    def spectrum(self, setting: Ridge) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.system(setting))
        return np.maximum(values, 0), vectors

    def fitted(self, setting: Ridge, solution: Array) -> PredictorFit:
        if setting.kernel == "gaussian":
            solution = solution - solution.mean(axis=0)
            intercept = self.mean - self._kernel_means @ solution
            return KernelRidgeFit(
                self.scaling,
                setting.gamma,
                self.scaled,
                self.shaped(solution),
                self.shaped(intercept),
            )
        slopes = solution if self.is_primal(setting) else self.scaled.T @ solution
        return LinearFit(
            self.scaling.centre,
            self.shaped(slopes / self.scaling.scale),
            self.shaped(self.mean),
            {},
        )

    def shaped(self, columns: Array) -> Array:
        return columns if self._classes else columns[..., 0]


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
