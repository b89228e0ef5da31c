"""Which curves must stay on the same side of every split."""

import re

import numpy as np

from fdagui.data import AnyCurves, Curves, Dataset, Indices, Target, counted
from fdagui.data.columns import Column, is_missing, is_numeric
from fdagui.predict.design.groups import groups_per_class, merged, renumbered
from fdagui.predict.validation.near_twins import near_twins

FEWEST_GROUPS = 5
KEPT_TOGETHER = (
    "They were kept together in every split ('Same sample: none' or --group none undoes this)."
)

_REPLICATE_NAME = re.compile(
    r"(sample|specimen|subject|speaker|patient|participant|person|individual|donor|animal|mouse"
    r"|rat|plant|volunteer|probe|id)s?[\W_]*(id|no|nr|num|number|name|code|label)?[\W_]*",
    re.IGNORECASE,
)


def replicate_column(data: Dataset, rows: Indices, target: Target) -> str | None:
    """The annotation that evidently marks replicates among `rows`, if there is one.

    Either its name says so, or it has many repeated values that each go with one target value.
    """
    found = []
    for name in dict.fromkeys(("id", *data.columns)):
        column = data.column(name)[rows]
        groups = by_column(column)
        count = int(groups.max()) + 1
        if name == target.name or count == len(rows) or count < FEWEST_GROUPS:
            continue
        if target.classes and np.median(groups_per_class(target, groups)) < 2:
            continue  # Another name for the classes.
        named = bool(_REPLICATE_NAME.fullmatch(name.strip()))
        measured = is_numeric(column) and bool((column[~is_missing(column)] % 1).any())
        if named or (not measured and count <= len(rows) / 1.5 and _nested(groups, target)):
            found.append((not named, count, name))
    return min(found)[2] if found else None


def _nested(groups: Indices, target: Target) -> bool:
    """Whether each group has one target value, beyond what a dominant value would explain."""
    values = by_column(target.values)
    count = int(groups.max()) + 1
    if len(np.unique(groups * len(values) + values)) > count:
        return False
    commonest_share = np.bincount(values).max() / len(values)
    return bool(commonest_share ** (len(values) - count) < 0.01)


def by_column(column: Column) -> Indices:
    """One group for each value, whatever its letter case. A curve with none is on its own."""
    folded = column if is_numeric(column) else np.strings.lower(np.strings.strip(column))
    groups = np.unique(folded, return_inverse=True)[1]
    return renumbered(np.where(is_missing(column), len(column) + np.arange(len(column)), groups))


def identical(curves: AnyCurves) -> Indices:
    """One group for each distinct curve, in order of first appearance."""
    suspects = leaders = np.arange(len(curves))
    if isinstance(curves, Curves):
        # Most curves differ at any one point, which spares reading the rest.
        alike = by_column(curves.values[:, 0, len(curves.x) // 2])
        suspects = np.flatnonzero(np.bincount(alike)[alike] > 1)
    first: dict[int, int] = {}
    for row in suspects.tolist():
        x, values = curves.curve(row)
        # Adding zero makes -0.0 equal to 0.0.
        key = (values + 0.0).tobytes() + (b"" if isinstance(curves, Curves) else x.tobytes())
        leaders[row] = first.setdefault(hash(key), row)
    return renumbered(leaders)


def find_groups(
    curves: AnyCurves, target: Target, column: Column | None, look_for_twins: bool
) -> tuple[Indices, list[str]]:
    """Groups from a column, identical curves and near-identical ones, with a note on each."""
    groups = copies = identical(curves)
    notes = []
    if repeats := len(groups) - int(groups.max()) - 1:
        notes.append(
            f"{counted(repeats, 'curve repeats', 'curves repeat')} another exactly. "
            "Identical curves were kept together in every split."
        )
    if look_for_twins and isinstance(curves, Curves):
        distinct = np.unique(groups, return_index=True)[1]
        alone = len(distinct) == len(groups)
        for twins in near_twins(curves if alone else curves[distinct], target[distinct]):
            groups = merged(groups, twins[copies])
        sizes = np.bincount(groups[distinct])
        if (sizes > 1).any():
            notes.append(
                f"{counted(int(sizes[sizes > 1].sum()), 'curve')} are so alike that they appear to "
                f"be replicates of {counted(int((sizes > 1).sum()), 'sample')}. {KEPT_TOGETHER}"
            )
    return (groups if column is None else merged(groups, by_column(column))), notes
