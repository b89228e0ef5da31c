"""Two solvers for regression with an ε tube, on a design Z of few columns.

    primal: minimise Σ max(|yᵢ − b − zᵢᵀw| − ε, 0) + ½‖w‖²
    dual:   maximise yᵀa − ε‖a‖₁ − ½‖Zᵀa‖², with |aᵢ| ≤ 1, and Σa = 0 if b is free

The optimum lies between any two such values, so their gap certifies a solution.
Both solvers take Z transposed, as (columns, curves).
"""

import numpy as np

from fdagui.plugin import Array, Record, Task, compiled
from fdagui_builtin.numerics.cholesky import factorise, substitute

GAP = 1e-9
MOST_STEPS = 80
MOST_SWEEPS = 5000


class TubeSolution(Record):
    weights: Array
    intercept: float
    dual: Array


def interior_point(
    columns: Array, y: Array, epsilon: float, intercept: bool, task: Task
) -> TubeSolution:
    """Mehrotra's predictor and corrector: a few dozen steps, however small the penalty."""
    size = len(columns)
    design = np.vstack([columns, np.ones(len(y))]) if intercept else columns
    unknowns, best = np.zeros(len(design)), np.zeros(len(design))
    # For each side of the tube: α, 1 − α, the distance inside, and the distance outside.
    state = np.full((4, 2 * len(y)), 0.5)
    excess = np.concatenate([y, -y]) - epsilon
    state[2:] = np.maximum([-excess, excess], 0) + abs(y).mean() + 0.1
    scaled, dual, least = np.empty_like(design), np.zeros(len(y)), np.inf
    for _ in range(MOST_STEPS):
        task.check()
        gap, goal, complementarity = _measure(design, y, epsilon, size, unknowns, state, scaled)
        if gap < least:
            least, best, dual = gap, unknowns.copy(), state[0, : len(y)] - state[0, len(y) :]
        if gap <= goal or complementarity <= goal / 100:
            break
        if not _step(design, y, epsilon, size, unknowns, state, scaled @ scaled.T):
            break
    return TubeSolution(best[:size], float(best[size:].sum()), dual)


def smo(columns: Array, y: Array, epsilon: float, task: Task) -> TubeSolution | None:
    """Lee's algorithm for the model with no intercept, or None if it stalls."""
    rows, dual, weights = columns.T.copy(), np.zeros(len(y)), np.zeros(len(columns))
    batch = min(max(20_000_000 // rows.size, 1), 50)
    for _ in range(MOST_SWEEPS // batch):
        task.check()
        _sweep(rows, y, epsilon, dual, weights, batch)
        gap, goal = _gap(y - weights @ columns, y, epsilon, weights, dual, columns @ dual)
        if gap <= goal:
            return TubeSolution(weights, 0.0, dual)
    return None


@compiled
def _sweep(rows: Array, y: Array, epsilon: float, a: Array, w: Array, sweeps: int) -> None:
    """With no constraint on Σa, the dual can be maximised over one coefficient at a time."""
    squares = (rows * rows).sum(axis=1) + 1e-300
    for _ in range(sweeps):
        for i in range(len(y)):
            pull = y[i] + squares[i] * a[i]
            for j in range(len(w)):
                pull -= rows[i, j] * w[j]
            change = np.sign(pull) * min(max(abs(pull) - epsilon, 0.0) / squares[i], 1.0) - a[i]
            if change != 0:
                a[i] += change
                for j in range(len(w)):
                    w[j] += change * rows[i, j]


@compiled
def _gap(
    residuals: Array, y: Array, epsilon: float, w: Array, a: Array, implied: Array
) -> tuple[float, float]:
    """The duality gap, given Zᵀa, and how small it has to be."""
    primal = dual = 0.0
    for i in range(len(y)):
        primal += max(abs(residuals[i]) - epsilon, 0.0)
        dual += y[i] * a[i] - epsilon * abs(a[i])
    for j in range(len(w)):
        primal += w[j] ** 2 / 2
        dual -= implied[j] ** 2 / 2
    # One wild target must not loosen the fit to the others.
    return abs(primal - dual), GAP * min(primal + 1e-6, len(y))


@compiled
def _measure(
    design: Array, y: Array, epsilon: float, size: int, unknowns: Array, state: Array, scaled: Array
) -> tuple[float, float, float]:
    """The gap, its goal and the complementarity. Fills `scaled` with the normal matrix's factor."""
    n = len(y)
    root, a, complementarity = np.zeros(n), np.empty(n), 0.0
    for i in range(n):
        for k in (i, n + i):
            root[i] += 1 / (state[2, k] / state[0, k] + state[3, k] / state[1, k])
            complementarity += state[0, k] * state[2, k] + state[1, k] * state[3, k]
        root[i], a[i] = np.sqrt(root[i]), state[0, i] - state[0, n + i]
    for j in range(len(design)):
        for i in range(n):
            scaled[j, i] = design[j, i] * root[i]
    residuals = _less(y, design, unknowns)
    gap, goal = _gap(residuals, y, epsilon, unknowns[:size], a, _times(design, a))
    return gap, goal, complementarity


@compiled
def _step(
    design: Array, y: Array, epsilon: float, size: int, unknowns: Array, state: Array, normal: Array
) -> bool:
    """One step, in place. False if rounding has made the normal matrix singular."""
    n = len(y)
    for j in range(len(normal)):
        normal[j, j] += (j < size) + 1e-15 * normal[j, j]
    if not factorise(normal):
        return False
    residuals = _less(y, design, unknowns)
    aims, change, move = np.zeros((2, 2 * n)), np.empty((4, 2 * n)), np.empty(len(design))
    ease, shift, pull, zeros = np.empty(2 * n), np.empty(2 * n), np.empty(n), np.zeros(n)
    for corrector in range(2):
        # Newton's equations for α × inside = aims[0] and (1 − α) × outside = aims[1].
        for k in range(2 * n):
            excess = (residuals[k] if k < n else -residuals[k - n]) - epsilon
            ease[k] = 1 / (state[2, k] / state[0, k] + state[3, k] / state[1, k])
            shift[k] = ease[k] * (excess + aims[0, k] / state[0, k] - aims[1, k] / state[1, k])
        for i in range(n):
            pull[i] = state[0, i] + shift[i] - state[0, n + i] - shift[n + i]
        right = _times(design, pull)
        for j in range(size):
            right[j] -= unknowns[j]
        substitute(normal, right, move)
        drift, overshoot = _less(zeros, design, move), 0.0
        for k in range(2 * n):
            rise = shift[k] + ease[k] * (drift[k] if k < n else -drift[k - n])
            change[0, k], change[1, k] = rise, -rise
            change[2, k] = (aims[0, k] - state[2, k] * rise) / state[0, k] - state[2, k]
            change[3, k] = (aims[1, k] + state[3, k] * rise) / state[1, k] - state[3, k]
        for part in range(4):
            for k in range(2 * n):
                overshoot = max(overshoot, -change[part, k] / state[part, k])
        length = min(1.0, 0.995 / overshoot)
        if not corrector:
            before = after = 0.0
            for part in range(2):
                for k in range(2 * n):
                    one, other = state[part, k], state[part + 2, k]
                    before += one * other
                    after += (one + length * change[part, k]) * (
                        other + length * change[part + 2, k]
                    )
            centring = (after / before) ** 3 * before / (4 * n)
            for part in range(2):
                for k in range(2 * n):
                    aims[part, k] = centring - change[part, k] * change[part + 2, k]
    for part in range(4):
        for k in range(2 * n):
            state[part, k] += length * change[part, k]
    for j in range(len(move)):
        unknowns[j] += length * move[j]
    return True


@compiled
def _times(matrix: Array, vector: Array) -> Array:
    product = np.empty(len(matrix))
    for j in range(len(matrix)):
        total = 0.0
        for i in range(len(vector)):
            total += matrix[j, i] * vector[i]
        product[j] = total
    return product


@compiled
def _less(y: Array, design: Array, unknowns: Array) -> Array:
    """y − unknowns @ design"""
    residuals = y.copy()
    for j in range(len(design)):
        unknown = unknowns[j]
        for i in range(len(y)):
            residuals[i] -= unknown * design[j, i]
    return residuals
