"""The figures by which a lab signs off a calibration for amounts."""

from dataclasses import astuple

import numpy as np

from fdagui.plugin import Table, View
from fdagui.plugin.views import Cell
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.agreement import Departure, larger_spread
from fdagui.predict.validation.all_scores import all_scores
from fdagui.predict.validation.metrics import HeldOut
from fdagui.predict.validation.verdict import METRIC_NAMES

CALIBRATION, CROSS_VALIDATION, TEST = "Calibration", "Cross-validation", "Test set"
ERROR_NAMES = {CALIBRATION: "RMSEC", CROSS_VALIDATION: "RMSECV", TEST: "RMSEP"}
_FIGURES = ("rmse", "sep", "bias", "slope", "intercept", "r2", "rpd")


def prediction_sets(result: ValidatedRecipe) -> dict[str, HeldOut]:
    """The final model on its own curves, cross-validation, and any test set."""
    plan = result.plan
    tested = bool(plan.test) or plan.scheme()[0] == "holdout"
    sets = {
        CALIBRATION: result.on_training,
        CROSS_VALIDATION: result.checks.training if tested else result.held_out,
        TEST: result.held_out if tested else None,
    }
    return {name: each for name, each in sets.items() if each is not None}


def calibration_views(result: ValidatedRecipe) -> list[View]:
    if result.labelled.target.classes:
        return []
    sets = prediction_sets(result)
    return [_side_by_side(sets), *_tests(result, sets)]


def _side_by_side(sets: dict[str, HeldOut]) -> Table:
    def described(each: HeldOut) -> list[Cell]:
        values = each.truth.values[np.unique(each.rows, return_index=True)[1]]
        spread = float(values.std(ddof=1)) if len(values) > 1 else None
        ends = map(float, (values.min(), values.max(), values.mean()))
        found = all_scores(each)
        # On its own curves, a least-squares model has no bias or intercept but rounding error.
        sizes = {name: score.value for name, score in found.items()}
        sizes |= {
            n: 0.0
            for n in ("bias", "intercept")
            if abs(sizes.get(n, np.inf)) < 1e-6 * sizes["rmse"]
        }
        figures = map(sizes.get, _FIGURES)
        return [len(values), len(np.unique(each.groups)), *ends, spread, *figures]

    names = [
        *("Curves", "Independent samples", "Lowest reference", "Highest reference"),
        *("Mean", "Standard deviation", ", ".join(map(ERROR_NAMES.__getitem__, sets))),
        *(METRIC_NAMES[name] for name in _FIGURES[1:]),
    ]
    caption = (
        "SEP is the standard deviation of the errors, and bias their mean (predicted − reference). "
        "Slope and intercept are those of the reference on the prediction. Calibration figures "
        "come from the model's own curves, and flatter it."
    )
    if CROSS_VALIDATION in sets and TEST in sets:
        caption += " Cross-validation also chose the settings, so it is a little optimistic."
    cells = tuple(zip(names, *map(described, sets.values()), strict=True))
    return Table("Calibration figures", ("Figure", *sets), cells, caption, key="figures")


def _tests(result: ValidatedRecipe, sets: dict[str, HeldOut]) -> list[View]:
    held_out, found = result.held_out, result.scores
    if "slope" not in found:
        return []
    cells: list[tuple[Cell, ...]] = []

    def add(label: str, name: str, test: Departure, finding: str) -> None:
        score, finding = found[name], finding if test.p_value < 0.05 else "no clear difference"
        cells.append((label, score.value, score.low, score.high, *astuple(test), finding))

    for name, ideal, fitted in (("bias", 0, 1), ("slope", 1, 2), ("intercept", 0, 2)):
        test = Departure.of(found[name], ideal, held_out, fitted)
        add(f"{METRIC_NAMES[name]} against {ideal} (t)", name, test, f"differs from {ideal}")
    if TEST in sets and CROSS_VALIDATION in sets:
        test = larger_spread(held_out, sets[CROSS_VALIDATION])
        add("SEP against cross-validation (F)", "sep", test, "larger")
    basis = "the test set" if TEST in sets else "cross-validation"
    return [
        Table(
            "Tests of bias and slope",
            ("Test", "Value", "95% from", "95% to", "Statistic", "Limit", "p", "Finding"),
            tuple(cells),
            f"On {basis}, at the 5% level. Degrees of freedom count independent samples.",
            key="tests",
        )
    ]
