"""The question "How soon does a curve give its class away?"."""

from dataclasses import replace
from typing import Any, ClassVar

from fdagui.data import Dataset, InputError, Target
from fdagui.plugin import Analysis, Context, Result, fields, option
from fdagui.plugin.registry import registry
from fdagui.predict.analyses.run import GROUP_HELP, SCHEDULER_HELP
from fdagui.predict.early.rules import Rule
from fdagui.predict.early.search import decide_early, resampled
from fdagui.predict.validation.settings import Plan
from fdagui.recipes.text import checked_recipe
from fdagui.resources import workers


class Early(Analysis):
    """Finds how soon a curve gives its class away.

    Models that see only the start of each curve are compared with one that sees it all.
    """

    id = "early"
    title = "Decide early"
    action = "Find the earliest time"
    makes_model = True
    example: ClassVar[dict[str, Any]] = {"repeats": 3}

    target: str = fields.column(help="The classes to tell apart", place="shared")
    recipe: str | None = fields.recipe(None, help="What to fit at each time")
    rule: Rule = option(
        "margin",
        help="Stop once little is lost (margin), or once a Wilcoxon test finds no loss",
        place="more",
        caption="Stop by",
    )
    margin: float = option(
        0.05, help="The loss of AUC to accept", only_if={"rule": ("margin",)}, caption="Loss of AUC"
    )
    cv: str | None = option(
        None,
        help="kfold:N or holdout:N; by default a third is held out",
        place="more",
        caption="Validation",
    )
    repeats: int | None = option(
        None,
        help="How many resamples judge each time; by default 10 to 50",
        place="more",
        caption="Resamples",
    )
    group: str | None = option(None, help=GROUP_HELP, place="shared")
    scheduler: str | None = option(None, help=SCHEDULER_HELP, place="command")
    stopping: bool = option(False, help="Save the model that stops for each curve", place="command")

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.2 if target is not None and target.goal == "classification" else 0.0

    def run(self, data: Dataset, context: Context, /) -> Result:
        if not 0 < self.margin < 0.5:
            raise InputError(
                "The margin is a loss of AUC: give one between 0 and 0.5, such as 0.05."
            )
        recipe = checked_recipe(self.recipe or registry().defaults().early)
        if recipe is None or "classification" not in recipe.goals:
            raise InputError("Early prediction needs a recipe that ends with a classifier.")
        plan = Plan(self.target, seed=context.seed, group=self.group)
        with workers(context.monitor, self.scheduler) as pool:
            labelled = resampled(data, plan, self.cv, self.repeats)
            result = decide_early(labelled, recipe, self.rule, self.margin, pool).as_result()
        if self.stopping:
            return replace(result, models=dict(reversed(result.models.items())))
        return result
