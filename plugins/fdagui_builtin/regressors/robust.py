"""Lee's robust functional regression. With x rescaled to [0, 1], it minimises

    (1/n) Σ max(|yᵢ − b − ⟨β, xᵢ⟩| − ε, 0) + λ₀‖β‖₀² + λ₁‖β‖₁²

over the Sobolev space of order m. ‖β‖₀² is the sum of squares of β and its first m − 1 derivatives
at 0, and ‖β‖₁² is the integral of its squared mth derivative. The intercept b is our addition.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from fdagui.plugin import (
    Array,
    Band,
    Bundle,
    Curves,
    Indices,
    Line,
    Plot,
    Points,
    PredictorFit,
    Regressor,
    Relative,
    Table,
    Target,
    Task,
    Value,
    View,
    option,
    tuned,
)
from fdagui_builtin.numerics.linear import LinearFit
from fdagui_builtin.regressors.robust_problem import Penalties, RobustProblem
from fdagui_builtin.sources import LEE

CERTAIN = 1e-4
"""A duality gap above this share of the objective is reported."""


class RobustFit(PredictorFit):
    line: LinearFit
    epsilon: float
    objective: float
    gap: float
    """The objective is at most this far above the optimum."""
    support: Indices
    """The training curves on or outside the tube."""

    def predict(self, curves: Curves, /) -> Array:
        return self.line.predict(curves.flat)

    def pull_back(self, slopes: Array) -> Array:
        return self.line.pull_back(slopes)

    def settled(self) -> dict[str, Value]:
        return self.line.chosen

    def views(self, curves: Curves, target: Target) -> list[View]:
        inside = np.setdiff1d(np.arange(len(curves)), self.support)
        groups = (("inside the tube", None, inside), ("support curves", 1, self.support))
        groups_shown = [group for group in groups if len(group[2])]
        fitted = self.predict(curves)
        ends = np.array([fitted.min(), fitted.max()])
        tube = Plot(
            "The ε tube",
            f"fitted {target.name}",
            f"observed {target.name}",
            (
                Band(ends, ends - self.epsilon, ends + self.epsilon, f"ε = {self.epsilon:.3g}"),
                Line(ends, ends),
                *(
                    Points(fitted[rows], target.values[rows], label, colour, rows)
                    for label, colour, rows in groups_shown
                ),
            ),
            "Errors inside the tube cost nothing. A curve outside it pulls on the model equally "
            "hard however far out it lies.",
        )
        supports = [
            Plot(
                f"Support curves: {name}" if name else "Support curves",
                curves.axes.x_label,
                curves.axes.y_label,
                tuple(
                    Bundle(curves[rows], channel, label, colour, rows)
                    for label, colour, rows in groups_shown
                ),
                f"The model rests on {len(self.support):,} of the {len(curves):,} training curves.",
            )
            for channel, name in enumerate(curves.axes.channels)
        ]
        optimum = Table(
            "The optimum",
            ("Quantity", "Value"),
            (("Objective", self.objective), ("Duality gap", self.gap)),
            "The objective is the mean error beyond ε plus the penalties. No other β lowers it by "
            "more than the gap.",
        )
        return [tube, *supports, optimum]


class Robust(Regressor):
    """Predicts a number by a smooth weighting of the curve, and shrugs off wrong target values.

    Errors count in proportion to their size, not its square, and not at all below epsilon. Values
    that you give are in the units of the data, with x rescaled to run from 0 to 1; those left out
    are tuned on grids scaled to the data.
    """

    id = "robust"
    title = "Robust functional regression"
    citation = LEE
    takes = ("curves",)
    loss = "absolute"

    order: int = option(2, ge=1, le=4, help="Which derivative of β measures its roughness")
    epsilon: float = tuned(
        map(Relative, (0, 0.1)), default=Relative(0), ge=0, help="Errors this small cost nothing"
    )
    lambda0: float = tuned(
        map(Relative, (1e-3, 1e-10)), gt=0, help="The penalty on the polynomial part of β"
    )
    lambda1: float = tuned(
        (Relative(10 ** (-1.5 * step)) for step in range(1, 11)),
        gt=0,
        help="The penalty on the roughness of β",
    )
    solver: Literal["interior", "smo"] = option(
        "interior", help="An interior-point method, or Lee's SMO for the model with no intercept"
    )
    intercept: bool | None = option(
        None, help="Fit a constant as well; auto does so unless the solver is smo"
    )

    @model_validator(mode="after")
    def _solvable(self) -> Self:
        if self.intercept and self.solver == "smo":
            raise ValueError("smo cannot fit an intercept. Use solver=interior or intercept=false")
        return self

    @property
    def has_intercept(self) -> bool:
        return self.solver != "smo" if self.intercept is None else self.intercept

    def fit(self, curves: Curves, target: Target, task: Task, /) -> RobustFit:
        problem = RobustProblem(curves, target.values, self.order, self.has_intercept, task)
        penalties = self._penalties(problem)
        estimate = problem.solve(penalties, self.solver == "smo")
        chosen = {**vars(penalties), "intercept": self.has_intercept}
        line = LinearFit(problem.centre, estimate.coefficients, estimate.intercept, chosen)

        excess = abs(target.values - line.predict(curves.flat)) - penalties.epsilon
        objective = float(np.maximum(excess, 0).mean()) + estimate.penalty
        gap = max(objective - problem.lower_bound(penalties, estimate.dual), 0.0)
        if estimate.stalled:
            task.note("SMO stalled at these penalties, so the interior-point method finished.")
        if gap > CERTAIN * max(objective, CERTAIN * problem.spread):
            task.note(
                "robust could not confirm its optimum, because the penalties are too small for "
                "the size of these values. Raise lambda0 and lambda1, or leave them on auto."
            )
        support = np.flatnonzero(excess > -1e-6 * problem.spread)
        return RobustFit(line, penalties.epsilon, objective, gap, support)

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Curves, target: Target, test: Curves, task: Task, /
    ) -> Iterator[Array]:
        model, known = (0, False), {}
        for setting in settings:
            if model != (setting.order, setting.has_intercept):
                model = setting.order, setting.has_intercept
                problem = RobustProblem(train, target.values, *model, task)
                centred = test.flat - problem.centre
            penalties = setting._penalties(problem)
            key = (*model, setting.solver, *vars(penalties).values())
            if key not in known:
                estimate = problem.solve(penalties, setting.solver == "smo", tuning=True)
                known[key] = centred @ estimate.coefficients + estimate.intercept
            yield known[key]

    def memory(self, curves: int, width: int) -> int:
        return 8 * (3 + 2 * self.order) * curves * width + 32 * min(curves, self.order * width) ** 2

    def _penalties(self, problem: RobustProblem) -> Penalties:
        return problem.penalties(self.epsilon, self.lambda0, self.lambda1)
