"""Penalised multinomial likelihood, maximised by Newton's method.

    minimise −Σ log softmax(b + Wᵀzᵢ)[yᵢ] + ½ λ‖W‖²

Only differences between classes matter, so every step sums to zero over the classes.
"""

from functools import cache

import numpy as np

from fdagui.plugin import Array, Target, Task

MOST_EXACT = 120
"""With more unknowns, conjugate gradients find each step without building the Hessian."""
MOST_STEPS = 100
MANY_UNKNOWNS = 30_000
"""With so many, a gain of 1 in log likelihood is not worth another step; with few, any is."""


class Multinomial:
    """Successive calls of `solve` each start from the last answer."""

    def __init__(self, scores: Array, target: Target, task: Task) -> None:
        self._design = np.column_stack([np.ones(len(scores)), scores])
        self._members, self._task = target.matrix, task
        self._truth = np.arange(len(scores)), target.values
        self._last = np.zeros((self._design.shape[1], len(target.classes)))
        self._last[0] = np.log(target.counts) - np.log(target.counts).mean()

    def solve(self, size: int, penalty: float) -> Array:
        """(1 + size, classes): the intercepts, then the weights of the first `size` scores."""
        design, unknowns = self._design[:, : size + 1], self._last[: size + 1]
        self._last[size + 1 :] = 0
        penalties = np.full((size + 1, 1), penalty)
        penalties[0] = 0
        loss, chances = self._loss(design, unknowns, penalties)
        exact = unknowns.size - len(unknowns) <= MOST_EXACT
        for _ in range(MOST_STEPS):
            self._task.check()
            descent = design.T @ (self._members - chances) - penalties * unknowns
            # Curves that are already classified with near certainty add almost no curvature.
            doubts = 1 - np.vecdot(chances, chances)
            doubtful = doubts >= 1e-3 * doubts.mean()
            find = _exact_step if exact else self._iterated_step
            step = find(design[doubtful], chances[doubtful], penalties + 1e-12, descent)
            promised = np.vdot(step, descent)
            if promised <= 1e-10 * loss:
                unknowns += step
                break
            for _ in range(40):
                trial, chances = self._loss(design, unknowns + step, penalties)
                if trial <= loss - 1e-4 * np.vdot(step, descent):
                    break
                step /= 2
            unknowns += step
            loss = trial
            if not exact and promised <= min(unknowns.size / MANY_UNKNOWNS, 1) ** 3:
                break
        return unknowns.copy()

    def _loss(self, design: Array, unknowns: Array, penalties: Array) -> tuple[float, Array]:
        """The objective, and the probabilities as (curves, classes)."""
        scores = unknowns.T @ design.T
        scores -= scores.max(axis=0)
        own = scores.T[self._truth].sum()
        odds = np.exp(scores, out=scores)
        totals = odds.sum(axis=0)
        odds /= totals
        misfit = np.log(totals).sum() - own
        return float(misfit + np.vdot(unknowns, penalties * unknowns) / 2), odds.T

    def _iterated_step(
        self, design: Array, chances: Array, penalties: Array, descent: Array
    ) -> Array:
        """A rough step is enough, so the products with the Hessian are in single precision."""
        variances = chances * (1 - chances)
        # Each class's curvature comes from the curves near it. Measured from their mean, its
        # weights hardly interact with its intercept.
        totals = variances.sum(axis=0) + 1e-12
        centres = design.T @ variances / totals
        centres[0] = 0
        diagonal = np.maximum((design**2).T @ variances - centres**2 * totals, 0) + penalties

        def preconditioned(residual: Array) -> Array:
            solved: Array = (residual - centres * residual[0]) / diagonal
            solved[0] -= (centres * solved).sum(axis=0)
            solved -= solved.mean(axis=1, keepdims=True)
            return solved

        design, chances = design.astype(np.float32), np.maximum(chances, 1e-15).astype("f", "C")
        step, residual = np.zeros_like(descent), descent.copy()
        direction = preconditioned(residual)
        size = first = np.vdot(residual, direction)
        for _ in range(descent.size):
            if size <= 1e-2 * first:
                break
            self._task.check()
            change = design @ direction.astype(np.float32)
            change -= np.einsum("ij,ij->i", chances, change)[:, None]
            change *= chances
            image = design.T @ change + penalties * direction
            image -= image.mean(axis=1, keepdims=True)
            length = size / np.vdot(direction, image)
            step += length * direction
            residual -= length * image
            downhill = preconditioned(residual)
            previous, size = size, np.vdot(residual, downhill)
            direction = downhill + size / previous * direction
        return step


def _exact_step(design: Array, chances: Array, penalties: Array, descent: Array) -> Array:
    contrasts = _helmert(chances.shape[1])
    width, count, means = len(descent), contrasts.shape[1], chances @ contrasts
    hessian = np.empty((width, count, width * count))
    for a in range(count):
        covariances = chances @ (contrasts[:, a, None] * contrasts) - means[:, a, None] * means
        weighted = design[:, :, None] * covariances[:, None, :]
        hessian[:, a] = design.T @ weighted.reshape(len(design), -1)
    square = hessian.reshape(width * count, -1)
    square.flat[:: len(square) + 1] += penalties.repeat(count)
    step = np.linalg.solve(square, (descent @ contrasts).ravel())
    return step.reshape(width, count) @ contrasts.T


@cache
def _helmert(classes: int) -> Array:
    """(classes, classes − 1): orthonormal columns that each sum to 0."""
    k = np.arange(1, classes)
    rows = np.arange(classes)[:, None]
    contrasts: Array = ((rows == k) * k - (rows < k)) / np.sqrt(k * (k + 1))
    return contrasts
