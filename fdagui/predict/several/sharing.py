"""What several targets have in common: their splits, and the work on each curve."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from fdagui.data import Curves, Indices, InputError, Note, Target
from fdagui.predict.design.groups import count, merged, renumbered
from fdagui.predict.tuning.shared_grids import SharedGrids
from fdagui.predict.validation.labelled import LabelledCurves


def on_shared_splits(targets: Sequence[LabelledCurves]) -> list[LabelledCurves]:
    """One deal of all their curves into folds, which keeps the groups of every target whole."""
    if len(targets) == 1 or targets[0].plan.test:
        return list(targets)
    rows = _all_rows(targets)

    def spread(each: LabelledCurves, values: Indices, missing: Indices) -> Indices:
        missing[np.searchsorted(rows, each.rows)] = values
        return renumbered(missing)

    alone = len(rows) + np.arange(len(rows))
    groups = reduce(merged, (spread(each, each.groups, alone.copy()) for each in targets))
    # Folds keep the first classes in proportion; among amounts, they share out the gaps evenly.
    if first := next((each for each in targets if each.target.classes), None):
        strata = spread(first, first.target.values, np.full(len(rows), len(first.target.classes)))
    else:
        sparsest = min(targets, key=lambda each: len(each.rows))
        strata = spread(sparsest, 0 * sparsest.rows, np.ones(len(rows), dtype=np.intp))
    target = Target("", strata, tuple(map(str, range(count(strata)))))
    dealt = replace(targets[0], rows=rows, groups=groups, target=target)
    tests = tuple(rows[split.test] for split in dealt.splits()) if count(groups) > 1 else ()

    def shared(each: LabelledCurves) -> LabelledCurves:
        joined = replace(each, shared_tests=tests)
        sizes = [len(split.train) for split in joined.splits()] if tests else []
        if sizes and min(sizes) >= 0.6 * min(len(split.train) for split in each.splits()):
            return joined
        text = f"{each.target.name} has its own splits: shared ones left too little to learn from."
        return replace(each, notes=(*each.notes, Note("own_splits", text)))

    return list(map(shared, targets))


def shared_grids(targets: Sequence[LabelledCurves]) -> list[SharedGrids | None]:
    """None for a target whose curves differ from the others', as where its gaps cut them short."""
    if len(targets) == 1:
        return [None]
    rows = _all_rows(targets)
    try:
        curves = replace(targets[0], lengths=None).curves_at(rows)
    except InputError:
        return [None] * len(targets)
    whole = SharedGrids(curves, rows)

    def own(each: LabelledCurves) -> SharedGrids | None:
        on_one_grid = isinstance(curves, Curves) and isinstance(each.curves, Curves)
        if (on_one_grid or len(each.rows) == len(rows)) and np.array_equal(each.curves.x, curves.x):
            return replace(whole, positions=np.searchsorted(rows, each.rows))
        return None

    return list(map(own, targets))


def _all_rows(targets: Sequence[LabelledCurves]) -> Indices:
    return np.unique(np.concatenate([each.rows for each in targets]))
