"""Results side by side, with the differences that are within noise."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdagui.plugin import Result, Table
from fdagui.plugin.views import Cell
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.metrics import HeldOut
from fdagui.predict.validation.verdict import METRIC_NAMES


def is_ranked(result: Result) -> bool:
    """Whether it has held-out predictions by which to compare it with others."""
    return isinstance(result.details, ValidatedRecipe)


def comparable(one: Result, other: Result) -> bool:
    """Whether both were tested on the same curves and target, split for split."""
    if not (is_ranked(one) and is_ranked(other)):
        return False
    first, second = one.held_out, other.held_out
    return (
        (one.data.curves is other.data.curves or one.data.checksum == other.data.checksum)
        and first.truth.name == second.truth.name
        and np.array_equal(first.rows, second.rows)
        and np.array_equal(first.truth.values, second.truth.values)
    )


def within_noise(first: HeldOut, second: HeldOut) -> bool:
    """Whether the 95% interval of the paired difference in loss includes zero."""
    differences = first.weighted_losses - second.weighted_losses
    # As in McNemar's test, half an error's allowance keeps a handful of curves from deciding.
    allowance = 1 / first.samples() if first.truth.classes else 0
    return bool(abs(differences.mean()) <= first.margin(differences) + allowance / 2)


def standing(result: Result, best: Result) -> str:
    if result is best:
        return "best"
    if not comparable(result, best):
        return "other splits"
    pair = result.ranked_on, best.ranked_on
    if not np.array_equal(pair[0].rows, pair[1].rows):
        pair = result.held_out, best.held_out
    return "within noise of the best" if within_noise(*pair) else "worse"


def ranking(results: Sequence[Result], names: Sequence[str] = ()) -> Table:
    """Best first. The results must share a task; `names` stand in for their recipes."""
    labels = names or [result.recipe for result in results]
    ranked = sorted(zip(results, labels, strict=True), key=lambda pair: pair[0].loss)
    best = ranked[0][0]
    main, second = ("accuracy", "auc") if best.task == "classification" else ("rmse", "r2")
    main = "balanced_accuracy" if best.held_out.balanced else main
    caption = (
        "Differences are judged curve by curve on shared splits. The top score of many is "
        "somewhat lucky, so do not quote it as that recipe's own."
    )
    if best.checks.training:
        caption = (
            f"These {len(results)} recipes are ranked by folds of the training curves, so that the "
            "test set has no part in the choice. The scores are those on the test set."
        )
    cells: list[tuple[Cell, ...]] = [
        (
            label,
            result.metrics[main],
            *result.intervals[main],
            result.metrics.get(second),
            standing(result, best),
        )
        for result, label in ranked
    ]
    return Table(
        "Comparison",
        ("Recipe", METRIC_NAMES[main], "95% from", "95% to", METRIC_NAMES[second], "Standing"),
        tuple(cells),
        caption,
        key="ranking",
    )


def rival_groups(results: Sequence[Result]) -> list[list[int]]:
    """Positions of the results that were tested on the same splits, together and best first."""
    groups: list[list[int]] = []
    for position, result in enumerate(results):
        if group := next((each for each in groups if comparable(results[each[0]], result)), None):
            group.append(position)
            group.sort(key=lambda each: results[each].loss)
        else:
            groups.append([position])
    return groups


def compared(results: Sequence[Result], names: Sequence[str]) -> list[Table]:
    """Any results side by side, with a ranking of those that predict the same column."""
    by_target: dict[tuple[str, str], list[int]] = {}
    for position, result in enumerate(results):
        if is_ranked(result):
            by_target.setdefault((result.plan.target, result.task), []).append(position)
    tables = [
        replace(
            ranking([results[k] for k in group], [names[k] for k in group]),
            title=f"Ranking for {target}",
        )
        for (target, _), group in by_target.items()
        if len(group) > 1
    ]
    if len(tables) == 1 and len(tables[0].cells) == len(results):
        return tables
    cells = tuple((n, each.title, each.headline) for n, each in zip(names, results, strict=True))
    caption = "Scores can be compared only where the target, curves and splits are the same."
    return [Table("All runs", ("Run", "Question", "Answer"), cells, caption, key="runs"), *tables]
