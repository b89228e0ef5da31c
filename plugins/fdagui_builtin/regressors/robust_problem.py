"""Robust regression on one set of curves, reduced to few columns and shared by many penalties.

The dual kernel is ½ XW (R₀/λ₀ + R₁/λ₁) WXᵀ. R₀ gives m columns for each channel. R₁ gives the
principal components of XWL, where R₁ = LLᵀ; they fade fast, so only the leading ones are kept.
"""

import numpy as np

from fdagui.plugin import Array, Curves, Record, Relative, Task, absolute
from fdagui_builtin.numerics.blocks import rowwise
from fdagui_builtin.numerics.linear import column_means
from fdagui_builtin.numerics.principal import principal_components
from fdagui_builtin.regressors.sobolev import Sobolev
from fdagui_builtin.regressors.tube import interior_point, smo

FIRST_RANK = 100
FLEXIBLE = 50
"""A tuned λ₁ stops falling once this many components go almost unpenalised."""
# How far the components left out may raise the objective, as a share of the targets' spread: among
# the first hundred, which are cheap, and beyond them.
NEGLIGIBLE = 1e-10
TOLERABLE, TOLERABLE_IN_TUNING = 1e-7, 1e-3


class Penalties(Record):
    """In the units of the data."""

    epsilon: float
    lambda0: float
    lambda1: float


class Estimate(Record):
    coefficients: Array
    """β times the quadrature weights, for each column of `Curves.flat`."""
    intercept: float
    penalty: float
    """λ₀‖β‖₀² + λ₁‖β‖₁²"""
    dual: Array
    stalled: bool
    """SMO was asked for, and the interior-point method had to finish."""


class RobustProblem:
    def __init__(self, curves: Curves, y: Array, order: int, intercept: bool, task: Task) -> None:
        self._task, self._intercept, self._order = task, intercept, order
        self._space, self._channels = Sobolev(curves.x, order), curves.channels
        self._weights = curves.flat_weights / self._space.length
        self.centre = column_means(curves.flat) if intercept else np.zeros(len(self._weights))
        self._masses = (curves.flat - self.centre) * self._weights
        self._full_rank = min(self._masses.shape)

        self._level = float(np.median(y)) if intercept else 0.0
        deviations = abs(y - np.median(y))
        spreads = 1.4826 * np.median(deviations), deviations.mean(), abs(y[0]), 1.0
        self.spread = float(next(one for one in spreads if one > 1e-9 * spreads[1]))
        """The targets' standard deviation, estimated so that wild values do not count."""
        self._y = (y - self._level) / self.spread

        self._polynomials = np.kron(np.eye(curves.channels), self._space.polynomials)
        self._smooth = self._polynomials @ self._masses.T
        self._rough = rowwise(self._space.coordinates, self._masses.reshape(curves.values.shape))
        self._rough = self._rough.reshape(len(curves), -1)
        self._decompose(FIRST_RANK)
        # The scales of Relative penalties: at 1, even the largest component is held back.
        self._scale0 = float(np.mean(self._smooth**2)) / self.spread
        self._scale1 = float(self._squares[:1].sum()) / self.spread * 10.0 ** (2 - order)
        self._floor1 = float(self._squares[FLEXIBLE:][:1].sum()) / self.spread

    def penalties(self, epsilon: float, lambda0: float, lambda1: float) -> Penalties:
        """The values with any Relative made absolute."""
        floor = self._floor1 if isinstance(lambda1, Relative) else 0.0
        # A polynomial part that is only rounding, as after SNV, must not set the scale.
        scale0 = max(self._scale0, self._scale1) or 1.0
        return Penalties(
            absolute(epsilon, self.spread),
            absolute(lambda0, scale0),
            max(absolute(lambda1, self._scale1 or 1.0), floor),
        )

    def solve(self, penalties: Penalties, use_smo: bool, tuning: bool = False) -> Estimate:
        rank = self._rank(penalties.lambda1, NEGLIGIBLE)
        if rank >= FIRST_RANK:
            share = TOLERABLE_IN_TUNING if tuning else TOLERABLE
            while (needed := self._rank(penalties.lambda1, share)) == self._asked < self._full_rank:
                self._decompose(3 * self._asked)
            rank = max(needed, FIRST_RANK)
        lambdas = np.repeat([penalties.lambda0, penalties.lambda1], [len(self._smooth), rank])
        stretch = (2 * len(self._y) * self.spread * lambdas) ** -0.5
        columns = np.vstack([self._smooth, self._scores[:rank]]) * stretch[:, None]
        epsilon = penalties.epsilon / self.spread
        first = smo(columns, self._y, epsilon, self._task) if use_smo else None
        solution = first or interior_point(columns, self._y, epsilon, self._intercept, self._task)
        amounts = self.spread * stretch * solution.weights
        polynomial, rough = np.split(amounts, [len(self._smooth)])
        beta = polynomial @ self._polynomials + rough @ self._functions[:rank]
        return Estimate(
            beta * self._weights,
            self._level + self.spread * solution.intercept,
            float(lambdas @ amounts**2),
            solution.dual,
            use_smo and first is None,
        )

    def lower_bound(self, penalties: Penalties, dual: Array) -> float:
        """The dual objective under the whole kernel: no β can do better than this."""
        a = dual / len(dual)
        gain = self.spread * (self._y @ a) - penalties.epsilon * abs(a).sum()
        smooth, rough = self._smooth @ a, a @ self._rough
        cost = smooth @ smooth / penalties.lambda0 + rough @ rough / penalties.lambda1
        return max(float(gain - cost / 4), 0.0)

    def _rank(self, lambda1: float, share: float) -> int:
        """How many components matter. Variances from the kth on sum to under k times the kth."""
        tails = self._squares * np.arange(1, len(self._squares) + 1)
        needed = np.flatnonzero(tails > 4 * share * lambda1 * self.spread * len(self._y))
        return int(needed[-1]) + 1 if len(needed) else 0

    def _decompose(self, count: int) -> None:
        self._asked = count
        self._functions: Array = np.empty((0, len(self._weights)))
        if self._rough.size:
            # With no intercept nothing may be centred; mirror images make the mean 0 instead.
            rows = self._rough if self._intercept else np.vstack([self._rough, -self._rough])
            count = min(count, self._full_rank)
            modes = principal_components(rows, count, check=self._task.check).modes
            functions = self._space.functions(modes.reshape(len(modes) * self._channels, -1))
            self._functions = functions.reshape(len(modes), -1)
        self._scores = self._functions @ self._masses.T
        self._squares = np.mean(self._scores**2, axis=1)
