"""Penalised multinomial likelihood, maximised by Newton's method.

    minimise −Σ log softmax(b + Wᵀzᵢ)[yᵢ] + ½ λ‖W‖²

Only differences between classes matter, so the unknowns are K − 1 orthonormal contrasts.
"""

import numpy as np

from fdagui.plugin import Array, Target, Task

MOST_EXACT = 120
"""With more unknowns, conjugate gradients find each step without building the Hessian."""
MOST_STEPS = 100


class Multinomial:
    """Successive calls of `solve` each start from the last answer."""

    def __init__(self, scores: Array, target: Target, task: Task) -> None:
        self._design = np.column_stack([np.ones(len(scores)), scores])
        self._members, self._task = target.matrix, task
        self._contrasts = _helmert(len(target.classes))
        self._last = np.zeros((self._design.shape[1], len(target.classes) - 1))
        self._last[0] = np.log(target.counts) @ self._contrasts

    def solve(self, size: int, penalty: float) -> Array:
        """(1 + size, classes): the intercepts, then the weights of the first `size` scores."""
        design, unknowns = self._design[:, : size + 1], self._last[: size + 1]
        self._last[size + 1 :] = 0
        penalties = np.full((size + 1, 1), penalty)
        penalties[0] = 0
        loss, chances = self._loss(design, unknowns, penalties)
        for _ in range(MOST_STEPS):
            self._task.check()
            descent = (
                design.T @ ((self._members - chances) @ self._contrasts) - penalties * unknowns
            )
            find = self._exact_step if unknowns.size <= MOST_EXACT else self._iterated_step
            # Curves that are already classified with near certainty add almost no curvature.
            doubts = 1 - np.vecdot(chances, chances)
            doubtful = doubts >= 1e-3 * doubts.mean()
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
        return unknowns @ self._contrasts.T

    def _loss(self, design: Array, unknowns: Array, penalties: Array) -> tuple[float, Array]:
        """The objective, and the probabilities as (curves, classes)."""
        scores = self._contrasts @ (design @ unknowns).T
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        totals = odds.sum(axis=0)
        misfit = np.log(totals).sum() - np.vdot(scores.T, self._members)
        return float(misfit + np.vdot(unknowns, penalties * unknowns) / 2), (odds / totals).T

    def _exact_step(self, design: Array, chances: Array, penalties: Array, descent: Array) -> Array:
        width, count = descent.shape
        contrasts, means = self._contrasts, chances @ self._contrasts
        hessian = np.empty((width, count, width * count))
        for a in range(count):
            covariances = chances @ (contrasts[:, a, None] * contrasts) - means[:, a, None] * means
            weighted = design[:, :, None] * covariances[:, None, :]
            hessian[:, a] = design.T @ weighted.reshape(len(design), -1)
        square = hessian.reshape(descent.size, -1)
        square.flat[:: descent.size + 1] += penalties.repeat(count)
        return np.linalg.solve(square, descent.ravel()).reshape(width, count)

    def _iterated_step(
        self, design: Array, chances: Array, penalties: Array, descent: Array
    ) -> Array:
        contrasts = self._contrasts
        variances = chances @ contrasts**2 - (chances @ contrasts) ** 2
        diagonal = (design**2).T @ np.maximum(variances, 0) + penalties
        step, residual = np.zeros_like(descent), descent.copy()
        direction = residual / diagonal
        size = first = np.vdot(residual, direction)
        for _ in range(descent.size):
            if size <= 1e-2 * first:
                break
            self._task.check()
            change = design @ direction @ contrasts.T
            change = chances * (change - np.vecdot(chances, change)[:, None])
            image = design.T @ (change @ contrasts) + penalties * direction
            length = size / np.vdot(direction, image)
            step += length * direction
            residual -= length * image
            previous, size = size, np.vdot(residual, residual / diagonal)
            direction = residual / diagonal + size / previous * direction
        return step


def _helmert(classes: int) -> Array:
    """(classes, classes − 1): orthonormal columns that each sum to 0."""
    k = np.arange(1, classes)
    rows = np.arange(classes)[:, None]
    contrasts: Array = ((rows == k) * k - (rows < k)) / np.sqrt(k * (k + 1))
    return contrasts
