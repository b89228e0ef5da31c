"""How a model is tested, and how an early decision is looked for."""

from PySide6.QtWidgets import QWidget

from fdagui.data import InputError
from fdagui.gui.dialogs.form import FormDialog, count_field, number_in, text_field
from fdagui.gui.widgets import Choice, form, holding
from fdagui.plugin.registry import registry
from fdagui.predict.early.search import DEFAULT_MARGIN
from fdagui.predict.validation.settings import MOST_PERMUTATIONS, MOST_REPEATS, Plan
from fdagui.recipes.building import obstacle
from fdagui.workspace.run_queue import RunQueue
from fdagui.workspace.workspace import Workspace

_SCHEMES = (
    ("Cross-validation in folds", "kfold"),
    ("Leave one sample out", "loo"),
    ("Random test sets", "holdout"),
    ("A fixed test set", "test"),
)


def validation_name(plan: Plan) -> str:
    scheme, size = plan.scheme()
    repeated = f", {plan.repeats} times" * (plan.repeats > 1)
    names = {
        "kfold": f"{size}-fold{repeated}",
        "loo": "Leave one out",
        "holdout": f"Hold out {size}{repeated}",
    }
    shuffles = f" + {plan.permutations} shuffles" * bool(plan.permutations)
    return (f"Test on {plan.test}" if plan.test else names[scheme]) + shuffles


def ask_validation(parent: QWidget, workspace: Workspace) -> None:
    plan, count = workspace.plan, len(workspace.data)
    kind, size = plan.scheme()
    scheme = Choice("Method", lambda _: show_rows())
    scheme.offer(_SCHEMES, "test" if plan.test else kind)
    folds = count_field("Folds", size if kind == "kfold" else 5, 2, max(count, 5))
    tested = count_field("Test curves", size if kind == "holdout" else count // 3, 1, count)
    repeats = count_field(
        "Repeats", plan.repeats, 1, MOST_REPEATS, "Each time with another random split"
    )
    test = text_field("Test curves have", plan.test or "", "column=value, such as split=test")
    shuffles = count_field(
        "Permutations",
        plan.permutations,
        0,
        MOST_PERMUTATIONS,
        "Repeat everything with shuffled labels, for a p-value. 99 or 999 are usual.",
    )
    shuffles.setSpecialValueText("none")
    seed = count_field(
        "Random seed", plan.seed, 0, 2**31 - 1, "The same seed gives the same result"
    )
    layout = form(scheme, folds, tested, repeats, test, shuffles, seed)
    fields = holding(layout)
    uses = {"kfold": (folds, repeats), "loo": (), "holdout": (tested, repeats), "test": (test,)}

    def show_rows() -> None:
        for field in (folds, tested, repeats, test):
            layout.setRowVisible(field, field in uses[scheme.currentData()])

    def apply() -> None:
        chosen, condition = scheme.currentData(), test.text().strip()
        if chosen == "test":
            workspace.data.matching(condition)
        cv = {
            "kfold": f"kfold:{folds.value()}",
            "loo": "loo",
            "holdout": f"holdout:{tested.value()}",
        }
        workspace.set_plan(
            cv=cv.get(chosen, Plan.cv),
            repeats=repeats.value() if repeats in uses[chosen] else 1,
            test=condition if chosen == "test" else None,
            permutations=shuffles.value(),
            seed=seed.value(),
        )

    explanation = (
        "Every score comes from curves that were held out while the model was fitted and tuned."
    )
    show_rows()
    FormDialog(parent, "Validation", explanation, fields, None, on_accept=apply)


def ask_early(parent: QWidget, workspace: Workspace, runner: RunQueue) -> None:
    target = workspace.target
    if not target or not target.classes:
        raise InputError(
            "An early decision is a choice between classes. Choose a column of classes under "
            "Predict, or make one with Edit ▸ Cut a number into classes."
        )
    own = (
        []
        if workspace.recipe_fault or obstacle(workspace.recipe, "classification")
        else [str(workspace.recipe)]
    )
    recipe = Choice("Recipe", lambda _: None, "It is fitted afresh on each start of the curve.")
    default = registry().defaults().early
    recipe.offer([*((f"yours: {text}", text) for text in own), (f"the usual: {default}", default)])
    rule = Choice("Stop when", lambda name: layout.setRowVisible(margin, name == "margin"))
    rule.offer(
        [
            ("little is lost against the whole curve", "margin"),
            ("a Wilcoxon test finds no loss", "wilcoxon"),
        ]
    )
    margin = text_field("Largest loss of AUC", f"{DEFAULT_MARGIN:g}")
    repeats = count_field(
        "Resamples", 0, 0, MOST_REPEATS, "How many random test sets judge each time"
    )
    repeats.setSpecialValueText("automatic")
    layout = form(recipe, rule, margin, repeats)

    def run() -> None:
        loss = (
            number_in(margin.text(), "The loss")
            if rule.currentData() == "margin"
            else DEFAULT_MARGIN
        )
        runner.find_earliest(
            recipe.currentData(),
            rule=rule.currentData(),
            margin=loss,
            repeats=repeats.value() or None,
        )

    explanation = (
        f"How soon can “{target.name}” be told? Models that see only the start of each curve are "
        "compared with one that sees it all."
    )
    FormDialog(
        parent, "Decide early", explanation, layout, None, verb="Run", on_accept=run, width=500
    )
