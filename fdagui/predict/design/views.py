"""Why the design was understood as it was."""

import numpy as np

from fdagui.data import Array, Dataset, Indices, Target
from fdagui.plugin import Image, Plot, Table, View
from fdagui.predict.design import wording
from fdagui.predict.design.groups import count, leaders
from fdagui.predict.design.likeness import trend
from fdagui.predict.design.sketch import principal_scores, sketch
from fdagui.predict.design.structure import Design
from fdagui.recipes.defaults import usable_curves

_MOST_SHOWN = 150
_COMPONENTS = 15


def design_views(data: Dataset, target: Target | None, design: Design) -> list[View]:
    """`target` has a value for every row of the data."""
    plot = likeness_plot(data, target, design)
    return [plot, structure_table(design)] if design.structures else [plot]


def structure_table(design: Design) -> Table:
    return Table(
        "What the curves are grouped by",
        ("Grouping", "Groups", "Likeness", "What was done"),
        tuple(
            (
                wording.source(each),
                count(each.groups),
                round(each.likeness, 2) if each.role != "confounded" else None,
                wording.TREATMENTS[each.role],
            )
            for each in design.structures
        ),
        "Likeness is the correlation between curves of one group, once the target's effect is "
        "removed. It is 0 for independent curves.",
        key="design",
    )


def likeness_plot(data: Dataset, target: Target | None, design: Design) -> Plot:
    """Every curve against every other, in an order that puts each group together."""
    shown = [each for each in design.structures if each.role != "denied" and each.kind != "drift"]
    keys = [leaders(each.groups)[each.groups] for each in shown]
    # The coarsest grouping decides first.
    keys.sort(key=lambda key: -len(np.unique(key)))
    order: Indices = np.lexsort([np.arange(len(design.rows)), *keys])
    # A stretch from the middle crosses a change of class, where the rows are sorted.
    start = max(0, (len(order) - _MOST_SHOWN) // 2)
    order = order[start : start + _MOST_SHOWN]
    values = _directions(data, target, design)[order]
    places = np.arange(start + 1.0, start + len(order) + 1)
    likeness = values @ values.T
    np.fill_diagonal(likeness, 0)
    axis = f"curves, by {wording.source(shown[0])}" if shown else "curves, in the order of the rows"
    removed = f", once the effect of {target.name} is removed" if target else ""
    part = f" {len(order)} of the curves are shown." if len(order) < len(design.rows) else ""
    return Plot(
        "How alike the curves are",
        axis,
        "the same curves",
        (Image(likeness, places, places, "likeness", diverging=True),),
        f"Each curve against every other{removed}. Replicates and batches make squares along the "
        f"diagonal, drift a band, and independent curves only speckle.{part}",
        key="likeness",
    )


def _directions(data: Dataset, target: Target | None, design: Design) -> Array:
    """Unit vectors whose dot products are the likeness of two curves."""
    scores = sketch(usable_curves(data, design.rows))
    if target and scores.shape[1]:
        known = target[design.rows]
        basis = known.matrix if known.classes else trend(known.values)
        basis = np.column_stack([np.ones(len(basis)), basis])
        scores = principal_scores(scores - basis @ np.linalg.lstsq(basis, scores)[0], _COMPONENTS)
    # Half whitened: no one component hides the rest, nor does noise hide a few large groups.
    values = scores / np.sqrt(np.linalg.norm(scores, axis=0))
    unit: Array = values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
    return unit
