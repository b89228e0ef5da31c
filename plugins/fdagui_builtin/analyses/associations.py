"""Which annotations go with what an analysis has found in the curves."""

import numpy as np

from fdagui.plugin import Array, Dataset, Indices, Target
from fdagui_builtin.analyses.averages import group_means, renumbered

ROW_ORDER = "order in the file"


def annotations(data: Dataset, rows: Indices) -> dict[str, Target]:
    """The columns that vary among these rows, less those that only name them."""
    found = {}
    for name in data.columns:
        target = data.target(name)[rows]
        levels = len(np.unique(target.values[target.known]))
        if levels > 1 and not (target.classes and levels > target.known.sum() / 2):
            found[name] = target
    return found


def explained_by(target: Target, variables: Array) -> tuple[Array, Array]:
    """For each of (rows, variables): the adjusted R² of the target, and its p-value."""
    from scipy.special import fdtrc

    known, values = variables[target.known], target.values[target.known]
    centred = known - known.mean(axis=0)
    if target.classes:
        groups = renumbered(values)
        fitted, spent = np.bincount(groups) @ group_means(centred, groups) ** 2, int(groups.max())
    else:
        amounts = values - values.mean()
        fitted, spent = (amounts @ centred) ** 2 / (amounts @ amounts), 1
    free = len(values) - 1 - spent
    if free < 1:
        return np.zeros(len(fitted)), np.ones(len(fitted))
    totals = (centred**2).sum(axis=0)
    share = np.minimum(fitted / np.where(totals > 0, totals, 1.0), 1 - 1e-15)
    adjusted = np.maximum(1 - (1 - share) * (len(values) - 1) / free, 0)
    return adjusted, fdtrc(spent, free, share / (1 - share) * free / spent)
