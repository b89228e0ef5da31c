"""A validated recipe. Scores, intervals and views all derive from its held-out predictions."""

from functools import cached_property

import numpy as np

from fdagui.data import Array, Dataset, Goal, Indices, Record
from fdagui.plugin import Plot, Selection
from fdagui.plugin.views import Section
from fdagui.predict.explain import wording
from fdagui.predict.explain.sections import sections
from fdagui.predict.model.coefficients import Coefficients, coefficients_of
from fdagui.predict.model.final_fit import FinalFit
from fdagui.predict.model.recipe_model import Model
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut, Score, scores
from fdagui.predict.validation.settings import Plan
from fdagui.predict.validation.verdict import headline, verdict
from fdagui.resources import one_blas_thread


class Result(Record, version=2):
    """`model` and `sections` are worked out when first read: keep that off the window's thread."""

    also_saved = (
        "model",
        "sections",
        "description",
        "plain_description",
        "methods_text",
        "references",
    )

    labelled: LabelledCurves
    recipe: str
    """As it was asked for; `description` has the settings that were chosen."""
    held_out: HeldOut
    final_fit: FinalFit
    run_notes: tuple[str, ...] = ()
    fold_selections: tuple[Selection, ...] = ()
    tuning: tuple[Plot, ...] = ()
    candidates: tuple["Result", ...] = ()
    """For Auto: every recipe that it tried, on the same splits, best first."""
    simplest: "Result | None" = None
    """For Auto: the candidate that is easiest to explain among those that do about as well."""
    shuffled_losses: Array | None = None

    def __repr__(self) -> str:
        return f"<Result of {self.recipe}: {self.headline}>"

    @property
    def data(self) -> Dataset:
        return self.labelled.data

    @property
    def plan(self) -> Plan:
        return self.labelled.plan

    @property
    def task(self) -> Goal:
        return self.labelled.target.goal

    @property
    def notes(self) -> tuple[str, ...]:
        """Repairs to the data, then what the validation and the fits had to say."""
        return tuple(dict.fromkeys((*self.data.notes, *self.labelled.notes, *self.run_notes)))

    @cached_property
    def scores(self) -> dict[str, Score]:
        return scores(self.held_out)

    @property
    def metrics(self) -> dict[str, float]:
        return {name: score.value for name, score in self.scores.items()}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: (score.low, score.high) for name, score in self.scores.items()}

    @property
    def chance(self) -> dict[str, float]:
        return {name: score.chance for name, score in self.scores.items()}

    @property
    def loss(self) -> float:
        """The error rate or the mean squared error: what results are ranked by."""
        return float(self.held_out.losses.mean())

    @property
    def p_value(self) -> float | None:
        """How often shuffled targets did as well, if permutations were asked for."""
        if self.shuffled_losses is None:
            return None
        as_good = int(np.count_nonzero(self.shuffled_losses <= self.loss * (1 + 1e-12)))
        return (1 + as_good) / (1 + len(self.shuffled_losses))

    @property
    def headline(self) -> str:
        """Such as '97% correct (94–99%); guessing: 64%'."""
        return headline(self.scores)

    @property
    def verdict(self) -> str:
        """The answer, in plain words."""
        return verdict(self.held_out, self.scores, self.p_value)

    @property
    def selected(self) -> list[float]:
        """The x values that the final fit chose, in order of selection."""
        return self._bare_model.selected

    @property
    def selected_channels(self) -> list[str]:
        return self._bare_model.selected_channels

    @property
    def unlabelled_rows(self) -> Indices:
        """The rows of `data` that have no target value, for `model` to predict."""
        return np.setdiff1d(np.arange(len(self.data)), [*self.labelled.rows, *self.data.excluded])

    @cached_property
    def description(self) -> str:
        """The final model, with the settings that were chosen."""
        return self._bare_model.description

    @cached_property
    def plain_description(self) -> str:
        """Such as '4 points and LDA'."""
        return wording.in_plain_words(self.final_fit.chains, self.data.curves.axes)

    @cached_property
    def model(self) -> Model:
        """The recipe, tuned and fitted on all the training curves."""
        return self.final_fit.model(self.labelled, self.recipe)

    @cached_property
    def coefficients(self) -> Coefficients | None:
        """β(t) and the intercept, if the model is linear in the curve."""
        with one_blas_thread:
            return coefficients_of(self._bare_model)

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """Every view, in reading order. Their `rows` are rows of `data`."""
        with one_blas_thread:
            return sections(self)

    @cached_property
    def methods_text(self) -> str:
        """A paragraph for a paper, citing `references` by number."""
        return wording.methods_text(self)

    @cached_property
    def references(self) -> tuple[str, ...]:
        return wording.references(self.final_fit.chains)

    @cached_property
    def _bare_model(self) -> Model:
        return vars(self).get("model") or self.final_fit.model(
            self.labelled, self.recipe, whole=False
        )
