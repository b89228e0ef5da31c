"""The dual problem of support vector machines, for classes and numbers alike.

    minimise ½ aᵀKa − yᵀa + ε‖a‖₁   subject to   low ≤ a ≤ high and Σa = 0

Sequential minimal optimisation moves two coefficients at a time, chosen as by Fan, Chen and Lin
(2005). Alone it crawls when K is ill conditioned and the box is wide, which is the usual case for
spectra. So it alternates with Newton steps on the free coefficients, spaced by their cost.
"""

import numpy as np

from fdagui.plugin import Array, Indices, Record, Task, compiled
from fdagui_builtin.numerics.cholesky import drop_row, factorise, substitute

TOLERANCE = 1e-4
"""On the optimality conditions, for a target of unit size."""
MOST_FREE = 1500
"""A Newton step on more coefficients could not be cancelled in time."""


class DualSolution(Record):
    coefficients: Array
    residuals: Array
    """y − Ka"""
    intercept: float
    converged: bool


def solve_dual(
    kernel: Array,
    box: tuple[Array, Array],
    epsilon: float,
    a: Array,
    residuals: Array,
    steps_left: int,
    task: Task,
) -> DualSolution:
    """Improve a feasible `a`, and its residuals y − Ka, in place."""
    batch = max(200_000_000 // len(a), 1)
    while True:
        task.check()
        intercept, converged = _optimise(
            kernel, *box, epsilon, a, residuals, min(batch, steps_left)
        )
        steps_left -= batch
        if converged or steps_left <= 0:
            return DualSolution(a, residuals, intercept, converged)


@compiled
def _optimise(
    kernel: Array, low: Array, high: Array, epsilon: float, a: Array, residuals: Array, steps: int
) -> tuple[float, bool]:
    n = len(a)
    diagonal = np.diag(kernel).copy()
    # Raising a[k] gains residuals[k] + up[k] a unit; lowering it costs residuals[k] + down[k].
    up, down, gains, losses = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for k in range(n):
        up[k], down[k] = _slopes(a[k], low[k], high[k], epsilon)
    intercept, since_newton = 0.0, 0
    for _ in range(steps):
        if since_newton % 8 == 0:
            free = 0
            for k in range(n):
                free += up[k] == down[k]
            if 2 < free <= MOST_FREE and since_newton >= free / 4 + free**3 / (600 * n):
                moving = np.flatnonzero(up == down)
                _newton_step(kernel, low, high, a, residuals, moving, up)
                for m in moving:
                    up[m], down[m] = _slopes(a[m], low[m], high[m], epsilon)
                since_newton = 0
        since_newton += 1

        for k in range(n):
            gains[k], losses[k] = residuals[k] + up[k], -residuals[k] - down[k]
        i = _argmax(gains)
        highest, lowest = gains[i], -losses[_argmax(losses)]
        intercept = (highest + lowest) / 2
        if highest - lowest < TOLERANCE:
            return intercept, True

        row = kernel[i]
        for k in range(n):
            slope = max(highest + losses[k], 0.0)
            gains[k] = slope * slope / max(diagonal[i] + diagonal[k] - 2 * row[k], 1e-12)
        j = _argmax(gains)

        # Each may move as far as its next kink: zero, or its bound.
        top = 0.0 if a[i] < 0 else high[i]
        bottom = 0.0 if a[j] > 0 else low[j]
        curvature = max(diagonal[i] + diagonal[j] - 2 * row[j], 1e-12)
        step = min((highest - residuals[j] - down[j]) / curvature, top - a[i], a[j] - bottom)
        a[i] = top if step == top - a[i] else a[i] + step
        a[j] = bottom if step == a[j] - bottom else a[j] - step
        other = kernel[j]
        for k in range(n):
            residuals[k] -= step * (row[k] - other[k])
        up[i], down[i] = _slopes(a[i], low[i], high[i], epsilon)
        up[j], down[j] = _slopes(a[j], low[j], high[j], epsilon)
    return intercept, False


@compiled
def _argmax(values: Array) -> int:
    """To nine digits. A search of floats does not vectorise, so it compares their bits as integers,
    with each one's position in the lowest twenty.
    """
    bits, best = values.view(np.int64), -(1 << 63)
    for k in range(len(bits)):
        ordered = bits[k] ^ ((bits[k] >> 63) & ((1 << 63) - 1))
        best = max(best, (ordered & ~0xFFFFF) | k)
    return best & 0xFFFFF


@compiled
def _slopes(a: float, low: float, high: float, epsilon: float) -> tuple[float, float]:
    """The ε term's share in the gain from raising a coefficient, and the cost of lowering it."""
    if a >= high:
        return -np.inf, -epsilon if a > 0 else epsilon
    if a <= low:
        return epsilon if a < 0 else -epsilon, np.inf
    return epsilon if a < 0 else -epsilon, -epsilon if a > 0 else epsilon


@compiled
def _newton_step(
    kernel: Array,
    low: Array,
    high: Array,
    a: Array,
    residuals: Array,
    free: Indices,
    slopes: Array,
) -> None:
    """Minimise over the free coefficients, fixing each one that reaches a kink on the way."""
    size = len(free) - 1
    bottom, top, moved = np.empty(size + 1), np.empty(size + 1), np.empty(size + 1)
    # The one with most room goes last, and balances the others so that Σa stays 0.
    roomiest, room = 0, 0.0
    for k in range(size + 1):
        value = a[free[k]]
        distance = min(abs(value), high[free[k]] - value, value - low[free[k]])
        if distance > room:
            roomiest, room = k, distance
    free[roomiest], free[size] = free[size], free[roomiest]
    last = free[size]
    for k in range(size + 1):
        moved[k] = a[free[k]]
        bottom[k] = 0.0 if moved[k] > 0 else low[free[k]]
        top[k] = high[free[k]] if moved[k] > 0 else 0.0

    factor, pull = np.zeros((size, size)), np.empty(size)
    for i in range(size):
        row, base = kernel[free[i]], kernel[last]
        pull[i] = residuals[free[i]] + slopes[free[i]] - residuals[last] - slopes[last]
        for j in range(i, size):
            factor[i, j] = row[free[j]] - row[last] - base[free[j]] + base[last]
        factor[i, i] += 1e-11 * (abs(row[free[i]]) + abs(base[last]))
    if not factorise(factor):
        return

    direction = np.empty(size + 1)
    while True:
        substitute(factor, pull, direction)
        direction[size] = -direction[:size].sum()
        blocker, step = -1, 1.0
        for k in range(size + 1):
            if direction[k] != 0:
                reach = ((top[k] if direction[k] > 0 else bottom[k]) - moved[k]) / direction[k]
                if reach < step:
                    blocker, step = k, reach
        for k in range(size + 1):
            moved[k] = min(max(moved[k] + step * direction[k], bottom[k]), top[k])
        if blocker >= 0:
            moved[blocker] = top[blocker] if direction[blocker] > 0 else bottom[blocker]
        if blocker < 0 or blocker == size:
            break
        for k in range(size):
            pull[k] *= 1 - step
        pull[blocker] = 0
        drop_row(factor, blocker)

    for i in range(size + 1):
        row, change = kernel[free[i]], moved[i] - a[free[i]]
        a[free[i]] = moved[i]
        for k in range(len(a)):
            residuals[k] -= change * row[k]
