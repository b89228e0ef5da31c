"""The question "Can the curves predict this column?"."""

from dataclasses import replace
from typing import Any

from fdagui.data import Dataset, Goal, InputError, Note, Target
from fdagui.data.cells import cells_with
from fdagui.plugin import Analysis, Context, Result, View, fields, option
from fdagui.plugin.later import Later, now
from fdagui.plugin.result import Request
from fdagui.predict.analyses.none_of_these import gated
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.ranking import ranking
from fdagui.predict.several.overview import overview
from fdagui.predict.several.result import named
from fdagui.predict.validate import validate
from fdagui.predict.validation.balance import Balance
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.text import AUTO, is_auto

GROUP_HELP = "Never split curves with the same value in this column; or 'none'"
TEST_HELP = "A fixed test set instead; kennard-stone:N chooses one of N curves"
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

    target: tuple[str, ...] = fields.column(help="What to predict", place="shared")
    recipe: tuple[str, ...] = fields.recipe((AUTO,), help="Steps that end with a predictor")
    task: Goal | None = option(None, help="Where the target leaves doubt", place="shared")
    cv: str = option(Plan.cv, help="The validation: kfold:5, loo or holdout:N", place="shared")
    repeats: int = option(1, help="How often to repeat it with other splits", place="shared")
    test: str | None = fields.condition(help=TEST_HELP, place="shared")
    group: str | None = option(None, help=GROUP_HELP, place="shared")
    permutations: int = option(0, help="Test against this many shuffles", place="shared")
    also: tuple[str, ...] = fields.column(
        (), help="Further targets", caption="Also predict", place="more"
    )
    covariates: tuple[str, ...] = fields.column(
        (), help="A column that joins the curves as a predictor", flag="covariate", place="more"
    )
    subgroups: tuple[str, ...] = fields.column(
        (), help="Give the scores for each value of this column", flag="subgroup", place="more"
    )
    positive: str | None = fields.target_class(
        help="The class to find", caption="Positive class", place="more"
    )
    sensitivity: float | None = option(
        None,
        help="Set the threshold to find this share of it, as in 0.9",
        gt=0,
        lt=1,
        place="more",
        for_task="classification",
    )
    specificity: float | None = option(
        None,
        help="Or set it to clear this share of the rest",
        gt=0,
        lt=1,
        place="more",
        for_task="classification",
    )
    none_of_these: bool = option(
        False,
        help="Let the model answer 'none of these' for a curve of no known class",
        caption="Allow “none”",
        place="more",
        for_task="classification",
    )
    balance: Balance = option(
        "auto",
        help="Whether classes count equally; auto: if very unequal",
        place="more",
        for_task="classification",
    )
    scheduler: str | None = option(None, help=SCHEDULER_HELP, place="command")
    simplest: bool = option(False, help="Save Auto's simplest model, not its best", place="command")

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.0 if target is None else 0.8

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.target, *self.also)))

    def results(self, data: Dataset, context: Context) -> list[Result]:
        """For each target in turn, one for each recipe."""
        if both := [name for name in self.targets if name in self.covariates]:
            raise InputError(f"'{both[0]}' is a target, so it cannot be a covariate too.")
        plan = Plan(
            self.targets[0],
            self.task,
            self.cv,
            self.repeats,
            context.seed,
            self.test,
            self.group,
            self.permutations,
            self.balance,
            tuple(dict.fromkeys(self.covariates)),
            self.positive,
            self.sensitivity,
            self.specificity,
            tuple(dict.fromkeys(self.subgroups)),
        )
        results = validate(
            data, _plans(plan, self.targets, data), self.recipe, context, self.scheduler
        )
        return [gated(each, context) for each in results] if self.none_of_these else results

    def run(self, data: Dataset, context: Context, /) -> Result:
        if self.simplest and not any(map(is_auto, self.recipe)):
            raise InputError("--simplest chooses among Auto's models: leave --recipe out.")
        results = self.results(data, context)
        notes = [note for result in results for note in result.notes]
        if self.test and (self.cv, self.repeats) != (Plan.cv, 1):
            text = "--test gives a fixed test set, so --cv and --repeats were not used."
            notes.append(Note("unused_options", text))
        if len(self.targets) > 1:
            return self._several(results, notes)
        chosen, model_name = self._chosen(results)
        unlabelled = _predict_unlabelled(chosen, notes)
        alone = results == [chosen]

        def printed(_: object) -> list[View]:
            views = [*now(chosen.printed or ())] if alone else []
            views += [ranking(results)] if len(results) > 1 else []
            title = f"Curves with no {self.targets[0]}"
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

    def _several(self, results: list[Result], notes: list[str]) -> Result:
        by_target = {n: [each for each in results if each.plan.target == n] for n in self.targets}
        chosen = {name: self._chosen(own)[0] for name, own in by_target.items()}
        unlabelled = {name: _predict_unlabelled(each, notes) for name, each in chosen.items()}
        summary = _summary(results, chosen[self.targets[0]], notes, None)
        summary["targets"] = self.targets
        summary["chosen_by_target"] = {
            n: _listed(results).index(each) for n, each in chosen.items()
        }
        summary["unlabelled"] = [
            {"target": name, **record}
            for name, each in unlabelled.items()
            for record in (each.records if each else ())
        ]
        parts = [named(each, each.plan.target, len(self.recipe) > 1) for each in results]
        return replace(overview(chosen, parts), notes=tuple(notes), summary=summary)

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


def _plans(plan: Plan, targets: tuple[str, ...], data: Dataset) -> list[Plan]:
    """The positive class and its threshold are for the targets that have that class."""
    plain = replace(plan, positive=None, sensitivity=None, specificity=None)
    having = (
        [
            name
            for name in targets
            if cells_with(data.target(name, plan.goal).classes, plan.positive or "").any()
        ]
        if plan.positive and len(targets) > 1
        else []
    )
    return [
        replace(plan if name in (having or targets) else plain, target=name) for name in targets
    ]


def _listed(results: list[Result]) -> list[Result]:
    """Candidates come last, so that the first entries always follow the order of the recipes."""
    return [*results, *(candidate for result in results for candidate in result.children)]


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
    listed = _listed(results)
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
