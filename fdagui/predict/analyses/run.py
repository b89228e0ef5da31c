"""The question "Can the curves predict this column?"."""

from dataclasses import replace
from typing import Any

from fdagui.data import Dataset, Goal, InputError, Note, Target
from fdagui.plugin import Analysis, Context, Result, View, fields, option
from fdagui.plugin.later import Later, now
from fdagui.plugin.result import Request
from fdagui.predict.analyses.none_of_these import gated
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.ranking import ranking
from fdagui.predict.validate import validate
from fdagui.predict.validation.balance import Balance
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.text import AUTO, is_auto

GROUP_HELP = "Never split curves with the same value in this column; or 'none'"
SCHEDULER_HELP = "Run on the Dask cluster at this address"


class Validate(Analysis):
    """Finds whether the curves predict a column, how well, and from which parts.

    It validates recipes on the same splits, or with none, finds the best model.
    Every score comes from curves that the model had not seen.
    """

    id = "run"
    title = "Predict a column"
    action = "Find best model"
    makes_model = True

    target: str = fields.column(help="What to predict", place="shared")
    recipe: tuple[str, ...] = fields.recipe((AUTO,), help="Steps that end with a predictor")
    task: Goal | None = option(None, help="Where the target leaves doubt", place="shared")
    cv: str = option(Plan.cv, help="The validation: kfold:5, loo or holdout:N", place="shared")
    repeats: int = option(1, help="How often to repeat it with other splits", place="shared")
    test: str | None = fields.condition(help="A fixed test set instead", place="shared")
    group: str | None = option(None, help=GROUP_HELP, place="shared")
    permutations: int = option(0, help="Test against this many shuffles", place="shared")
    none_of_these: bool = option(
        False,
        help="Let the model answer 'none of these' for a curve of no known class",
        place="more",
    )
    balance: Balance = option(
        "auto", help="Whether classes count equally; auto: if very unequal", place="more"
    )
    scheduler: str | None = option(None, help=SCHEDULER_HELP, place="command")
    simplest: bool = option(False, help="Save Auto's simplest model, not its best", place="command")

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.0 if target is None else 0.8

    def results(self, data: Dataset, context: Context) -> list[Result]:
        """One for each recipe."""
        plan = Plan(
            self.target,
            self.task,
            self.cv,
            self.repeats,
            context.seed,
            self.test,
            self.group,
            self.permutations,
            self.balance,
        )
        results = validate(data, plan, self.recipe, context, self.scheduler)
        return [gated(each, context) for each in results] if self.none_of_these else results

    def run(self, data: Dataset, context: Context, /) -> Result:
        if self.simplest and not any(map(is_auto, self.recipe)):
            raise InputError("--simplest chooses among Auto's models: leave --recipe out.")
        results = self.results(data, context)
        chosen, model_name = self._chosen(results)
        notes = [note for result in results for note in result.notes]
        if self.test and (self.cv, self.repeats) != (Plan.cv, 1):
            text = "--test gives a fixed test set, so --cv and --repeats were not used."
            notes.append(Note("unused_options", text))
        unlabelled = _predict_unlabelled(chosen, notes)
        alone = results == [chosen]

        def printed(_: object) -> list[View]:
            views = [*now(chosen.printed or ())] if alone else []
            views += [ranking(results)] if len(results) > 1 else []
            title = f"Curves with no {self.target}"
            return [*views, replace(unlabelled.table, title=title)] if unlabelled else views

        return replace(
            chosen,
            notes=tuple(notes),
            summary=_summary(results, chosen, notes, unlabelled),
            models={model_name: next(iter(chosen.models.values()))},
            parts=() if alone else tuple(results),
            printed=Later(printed),
            request=chosen.request if alone else Request(),
        )

    def _chosen(self, results: list[Result]) -> tuple[Result, str]:
        """The result whose model is saved, and its name for the user."""
        if self.simplest:
            chosen = next((each.simplest for each in results if each.simplest), None)
            if chosen is None:
                raise InputError("Too few curves to compare Auto's models: leave --simplest out.")
            return chosen, f"Auto's simplest model ({chosen.description})"
        best = min(results, key=lambda result: result.loss)
        if len(results) == 1:
            return best, "the model"
        return best, f"the best of the {len(results)} recipes ({best.recipe})"


def _predict_unlabelled(result: Result, notes: list[str]) -> Prediction | None:
    if not len(rows := result.unlabelled_rows):
        return None
    try:
        prediction: Prediction = result.model.assess(result.data.take(rows))
    except InputError as error:
        text = f"The curves with no target value could not be predicted. {error}"
        notes.append(Note("unlabelled_refused", text))
        return None
    return prediction


def _summary(
    results: list[Result], chosen: Result, notes: list[str], unlabelled: Prediction | None
) -> dict[str, Any]:
    # Candidates come last, so that the first entries always follow the order of the recipes.
    listed = [*results, *(candidate for result in results for candidate in result.children)]
    return {
        "task": chosen.task,
        "target": chosen.labelled.target.name,
        "validation": chosen.labelled.validation,
        "checksum": chosen.data.checksum,
        "notes": list(dict.fromkeys(notes)),
        "results": [result.summary for result in listed],
        "chosen": listed.index(chosen),
        "unlabelled": unlabelled.records if unlabelled else [],
    }
