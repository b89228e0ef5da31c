"""How a model is tested."""

from PySide6.QtWidgets import QWidget

from fdagui.gui.dialogs.form import FormDialog, count_field, text_field
from fdagui.gui.widgets import Choice, form, holding
from fdagui.predict.validation.fixed_sets import KENNARD_STONE, is_kennard_stone
from fdagui.predict.validation.settings import MOST_PERMUTATIONS, MOST_REPEATS, Plan
from fdagui.workspace.workspace import Workspace

_SCHEMES = (
    ("Cross-validation in folds", "kfold"),
    ("Leave one sample out", "loo"),
    ("Random test sets", "holdout"),
    ("A fixed test set", "test"),
    ("A test set by Kennard–Stone", KENNARD_STONE),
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
    if plan.test and is_kennard_stone(plan.test):
        return f"Kennard–Stone, test {plan.test.partition(':')[2] or '25%'}{shuffles}"
    return (f"Test on {plan.test}" if plan.test else names[scheme]) + shuffles


def ask_validation(parent: QWidget, workspace: Workspace) -> None:
    plan, count = workspace.plan, len(workspace.data)
    kind, size = plan.scheme()
    scheme = Choice("Method", lambda _: show_rows())
    chosen_for_you = is_kennard_stone(plan.test)
    scheme.offer(_SCHEMES, KENNARD_STONE if chosen_for_you else "test" if plan.test else kind)
    typed = (plan.test or "").partition(":")[2]
    left_over = int(typed) if chosen_for_you and typed.isdecimal() else count // 3
    folds = count_field("Folds", size if kind == "kfold" else 5, 2, max(count, 5))
    tested = count_field("Test curves", size if kind == "holdout" else left_over, 1, count)
    repeats = count_field(
        "Repeats", plan.repeats, 1, MOST_REPEATS, "Each time with another random split"
    )
    condition = "" if chosen_for_you else plan.test or ""
    test = text_field("Test curves have", condition, "column=value, such as split=test")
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
    uses[KENNARD_STONE] = (tested,)

    def show_rows() -> None:
        for field in (folds, tested, repeats, test):
            layout.setRowVisible(field, field in uses[scheme.currentData()])

    def apply() -> None:
        chosen, condition = scheme.currentData(), test.text().strip()
        if chosen == "test":
            workspace.data.matching(condition)
        tests = {"test": condition, KENNARD_STONE: f"{KENNARD_STONE}:{tested.value()}"}
        cv = {
            "kfold": f"kfold:{folds.value()}",
            "loo": "loo",
            "holdout": f"holdout:{tested.value()}",
        }
        workspace.set_plan(
            cv=cv.get(chosen, Plan.cv),
            repeats=repeats.value() if repeats in uses[chosen] else 1,
            test=tests.get(chosen),
            permutations=shuffles.value(),
            seed=seed.value(),
        )

    explanation = (
        "Every score comes from curves that were held out while the model was fitted and tuned."
    )
    show_rows()
    FormDialog(parent, "Validation", explanation, fields, None, on_accept=apply)
