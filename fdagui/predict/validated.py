"""A validated recipe. Scores, intervals and views all derive from its held-out predictions."""

from functools import cached_property

import numpy as np

from fdagui.data import Array, Goal, Indices, Record
from fdagui.plugin import Plot, Result, Selection
from fdagui.predict.design.structure import Design
from fdagui.predict.model.coefficients import Coefficients, coefficients_of
from fdagui.predict.model.final_fit import FinalFit
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.validation.all_scores import all_scores
from fdagui.predict.validation.checks import Checks
from fdagui.predict.validation.judgement import Judgement
from fdagui.predict.validation.judging import judge
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut, Score
from fdagui.predict.validation.settings import Plan
from fdagui.resources import one_blas_thread


class ValidatedRecipe(Record):
    """The `details` of a Result of the analysis `run`."""

    labelled: LabelledCurves
    recipe: str
    """As it was asked for."""
    held_out: HeldOut
    final_fit: FinalFit
    run_notes: tuple[str, ...] = ()
    fold_selections: tuple[Selection, ...] = ()
    tuning: tuple[Plot, ...] = ()
    candidates: tuple[Result, ...] = ()
    """For Auto: every recipe that it tried, on the same splits, best first."""
    simplest: Result | None = None
    """For Auto: the candidate that is easiest to explain among those that do about as well."""
    shuffled_losses: Array | None = None
    checks: Checks = Checks()

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self.labelled, self.held_out, self.checks)

    @property
    def design(self) -> Design | None:
        return self.labelled.design

    @property
    def ranked_on(self) -> HeldOut:
        """A fixed test set has no part in any choice, so recipes are compared without it."""
        return self.checks.training or self.held_out

    @property
    def plan(self) -> Plan:
        return self.labelled.plan

    @property
    def task(self) -> Goal:
        return self.labelled.target.goal

    @cached_property
    def scores(self) -> dict[str, Score]:
        return all_scores(self.held_out)

    @property
    def metrics(self) -> dict[str, float]:
        fitted = {"rmsec": self.on_training.loss**0.5} if self.on_training else {}
        return {name: score.value for name, score in self.scores.items()} | fitted

    @cached_property
    def on_training(self) -> HeldOut | None:
        """For amounts: the final model on its own curves, which are not held out at all."""
        if (fitted := self.final_fit.fitted) is None:
            return None
        labelled, at = self.labelled, self.labelled.training
        return HeldOut(labelled.rows[at], labelled.target[at], fitted, labelled.groups[at], False)

    @property
    def threshold(self) -> float | None:
        """The final model answers with the positive class from this probability up."""
        decision = self.final_fit.decision
        return decision.cut(len(self.labelled.target.classes)) if decision else None

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: (score.low, score.high) for name, score in self.scores.items()}

    @property
    def chance(self) -> dict[str, float]:
        return {name: s.chance for name, s in self.scores.items() if not np.isnan(s.chance)}

    @property
    def loss(self) -> float:
        """The error rate or the mean squared error: what results are ranked by."""
        return self.ranked_on.loss

    @property
    def p_value(self) -> float | None:
        """How often shuffled targets did as well, if permutations were asked for."""
        if self.shuffled_losses is None:
            return None
        as_good = int(np.count_nonzero(self.shuffled_losses <= self.held_out.loss * (1 + 1e-12)))
        return (1 + as_good) / (1 + len(self.shuffled_losses))

    @property
    def selected(self) -> list[float]:
        """The x values that the final fit chose, in order of selection."""
        return self.bare_model.selected

    @property
    def selected_channels(self) -> list[str]:
        return self.bare_model.selected_channels

    @property
    def unlabelled_rows(self) -> Indices:
        """The rows of the data that have no target value, for the model to predict."""
        data, target = self.labelled.data, self.labelled.target
        unknown = np.flatnonzero(~data.target(target.name, target.goal).known)
        return np.setdiff1d(unknown, data.excluded)

    @cached_property
    def coefficients(self) -> Coefficients | None:
        """β(t) and the intercept, if the model is linear in the curve."""
        with one_blas_thread:
            return coefficients_of(self.bare_model)

    @cached_property
    def bare_model(self) -> RecipeModel:
        """The final model with no model of unusual curves, which would take more fits."""
        return self.final_fit.model(self.labelled, self.recipe, whole=False)
