"""Support vector machines, for classes and for numbers."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Indices,
    PredictorFit,
    Regressor,
    Table,
    Target,
    Task,
    View,
    option,
    tuned,
)
from fdagui_builtin.classifiers.svm_kernels import KernelName, SvmKernel
from fdagui_builtin.numerics.blocks import row_blocks, sample_rows
from fdagui_builtin.numerics.kernels import BLOCK, CommonScale, common_scale
from fdagui_builtin.numerics.smo import DualSolution, solve_dual
from fdagui_builtin.sources import LEE

CURVED = (
    "polynomial", "gaussian", "tanh", "bspline", "multiquadric", "inverse_multiquadric", "fourier"
)  # fmt: skip
# Solver steps for each training curve. A setting that needs very many is fitting noise, so tuning
# gives up on it, and on every higher c, sooner than a final fit does.
PATIENCE, PATIENCE_IN_TUNING = 1000, 40
MOST_TUNED = 1500
"""Settings are compared on a sample of this many training curves. The fit uses them all."""


class SvmFit(PredictorFit):
    """Σ aᵢ k(vᵢ, x) + b, over the support vectors v."""

    scaling: CommonScale
    kernel: SvmKernel
    vectors: Array
    coefficients: Array
    """(vectors,) for numbers, or (vectors, classes)."""
    intercept: Array
    support: Indices
    """The training curves that shape the model."""

    @property
    def keeps_curves(self) -> bool:
        return self.kernel.name != "linear"

    def predict(self, features: Array, /) -> Array:
        scaled = self.scaling(features)
        parts = [
            self.kernel(scaled[block], self.vectors, Task()) @ self.coefficients
            for block in row_blocks(len(scaled), len(self.vectors), BLOCK)
        ]
        return np.concatenate(parts) + self.intercept

    def pull_back(self, slopes: Array) -> Array | None:
        if self.kernel.name != "linear":
            return None
        weights = self.coefficients.reshape(len(self.vectors), -1).T
        return slopes @ weights @ self.vectors / self.scaling.scale

    def views(self, features: Array, target: Target) -> list[View]:
        names = target.classes or ("All",)
        codes = target.values if target.classes else np.zeros(len(target))
        members = [self.support[codes[self.support] == code] for code in range(len(names))]
        return [
            Table(
                "Support curves",
                ("Class" if target.classes else "", "Training curves", "Support curves"),
                tuple(
                    (name, int((codes == code).sum()), len(members[code]))
                    for code, name in enumerate(names)
                ),
                "The model rests on these curves alone: they lie on or beyond its margin.",
                rows=tuple((rows,) for rows in members),
            )
        ]


class Svm(Classifier, Regressor):
    """Finds the boundary with the widest margin between classes, or a tube around numbers.

    The boundary is straight with the linear kernel and curved with the others. More than two
    classes go one against the rest. The features are centred and divided by one common factor,
    and a numeric target by its standard deviation, so the parameters do not depend on units.
    """

    id = "svm"
    title = "Support vector machine"
    short_title = "SVM"
    citation = LEE

    kernel: KernelName = option("gaussian", help="How the likeness of two curves is measured")
    c: float = tuned(
        (1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6),
        default=10.0,
        gt=0,
        le=1e12,
        help="The cost of a training error: higher follows the training curves more closely",
    )
    gamma: float = tuned(
        (0.001, 0.03, 1.0),
        default=1.0,
        gt=0,
        le=1e6,
        only_if={"kernel": CURVED},
        help="How fast likeness falls with distance: higher allows a more winding boundary",
    )
    degree: int = option(
        3,
        ge=1,
        le=10,
        only_if={"kernel": ("polynomial", "fourier")},
        help="The polynomial's degree, or the number of frequencies",
    )
    offset: float = option(
        1.0,
        ge=0,
        le=1e6,
        only_if={"kernel": ("polynomial", "tanh")},
        help="Added to the inner product in the polynomial kernel, subtracted from it in tanh",
    )
    epsilon: float = option(
        0.05, ge=0, help="For numbers: errors below this many standard deviations cost nothing"
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> SvmFit:
        scaling = common_scale(features)
        scaled = scaling(features)
        kernel = self._kernel()
        machines = _Machines(kernel(scaled, scaled, task), target, self.epsilon, PATIENCE, task)
        coefficients, intercept = machines.solve(self.c)
        if not machines.converged(self.c):
            task.note(
                f"svm stopped short of its optimum with c = {self.c:g}. A lower c will reach it."
            )
        support = np.flatnonzero(coefficients.reshape(len(scaled), -1).any(axis=1))
        vectors, coefficients = scaled[support], coefficients[support]
        if self.kernel == "linear":
            # The support vectors add up to one vector for each score.
            vectors = np.atleast_2d(coefficients.T @ vectors)
            coefficients = np.eye(len(vectors)) if target.classes else np.ones(1)
        return SvmFit(scaling, kernel, vectors, coefficients, intercept, support)

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        rows = sample_rows(target, MOST_TUNED)
        train, target = train[rows], target[rows]
        scaling = common_scale(train)
        train, test = scaling(train), scaling(test)
        problems: dict[tuple[object, ...], list[int]] = {}
        for position, s in enumerate(settings):
            key = s.kernel, s.gamma, s.degree, s.offset, s.epsilon
            problems.setdefault(key, []).append(position)
        predictions: dict[int, Array] = {}
        for positions in problems.values():
            first = settings[positions[0]]
            kernel = first._kernel()
            machines = _Machines(
                kernel(train, train, task), target, first.epsilon, PATIENCE_IN_TUNING, task
            )
            likeness = kernel(test, train, task)
            for position in positions:
                coefficients, intercept = machines.solve(settings[position].c)
                predictions[position] = likeness @ coefficients + intercept
            del machines, likeness
        return (predictions[position] for position in range(len(settings)))

    def memory(self, curves: int, width: int) -> int:
        return 10 * curves**2

    def _kernel(self) -> SvmKernel:
        return SvmKernel(self.kernel, self.gamma, self.degree, self.offset)


class _Machines:
    """The dual problems for one kernel matrix: one for each score that has to be learned."""

    def __init__(
        self, kernel: Array, target: Target, epsilon: float, patience: int, task: Task
    ) -> None:
        self._steps = patience * max(len(target), 2000)
        self._kernel, self._task, self._classes = kernel, task, len(target.classes)
        self._solved: dict[float, list[DualSolution]] = {}
        if target.classes:
            signs = np.ascontiguousarray(2 * target.matrix.T - 1)
            self._targets = signs[1:] if self._classes == 2 else signs
            self._low, self._high = np.minimum(self._targets, 0), np.maximum(self._targets, 0)
            self._epsilon = 0.0
        else:
            self._units = common_scale(target.matrix)
            self._targets = self._units(target.matrix).T.copy()
            self._high = np.ones_like(self._targets)
            self._low, self._epsilon = -self._high, float(epsilon)

    def solve(self, c: float) -> tuple[Array, Array]:
        """Each training curve's coefficient, and the intercept, in the shape of predictions."""
        solutions = self._solutions(c)
        if self._classes > 2:
            intercepts = np.array([solution.intercept for solution in solutions])
            return np.array([solution.coefficients for solution in solutions]).T, intercepts
        coefficients, intercept = solutions[0].coefficients, solutions[0].intercept
        if self._classes:
            sides = np.array([-1.0, 1.0])
            return coefficients[:, None] * sides, intercept * sides
        return coefficients * self._units.scale, intercept * self._units.scale + self._units.centre

    def converged(self, c: float) -> bool:
        return all(solution.converged for solution in self._solutions(c))

    def _solutions(self, c: float) -> list[DualSolution]:
        if c not in self._solved:
            self._solved[c] = [self._solution(score, c) for score in range(len(self._targets))]
        return self._solved[c]

    def _solution(self, score: int, c: float) -> DualSolution:
        """Each c starts from the power of ten below it, in a path as in a lone fit."""
        y = self._targets[score]
        a: Array
        if c <= 1:
            a, residuals = np.zeros(len(y)), y.copy()
        else:
            below = 1.0
            while below * 10 < c:
                below *= 10
            start = self._solutions(below)[score]
            a, residuals = start.coefficients.copy(), start.residuals.copy()
            bounded = np.count_nonzero(abs(a) == below)
            if not bounded or not start.converged:
                return start
            # Where classes overlap, most coefficients stay at their bound and so grow with c.
            if 3 * bounded > np.count_nonzero(a):
                a, residuals = a / below * c, y - c / below * (y - residuals)
        box = c * self._low[score], c * self._high[score]
        return solve_dual(self._kernel, box, self._epsilon, a, residuals, self._steps, self._task)
