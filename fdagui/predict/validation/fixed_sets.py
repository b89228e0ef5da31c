"""Fixed test sets: the curves that meet a condition, or those that Kennard–Stone leaves over."""

import re

import numpy as np

from fdagui.data import Array, Dataset, Indices, InputError, Mask, Target
from fdagui.predict.design.groups import leaders, means, renumbered
from fdagui.predict.design.measure import design_of
from fdagui.recipes.defaults import usable_curves

KENNARD_STONE = "kennard-stone"
_PATTERN = re.compile(r"kennard[-–_ ]?stone\s*(?::\s*(.*))?", re.IGNORECASE)
_USUAL_SHARE = 0.25


def is_kennard_stone(test: str | None) -> bool:
    return bool(test and "=" not in test and _PATTERN.fullmatch(test.strip()))


def rows_to_test(data: Dataset, test: str, group: str | None, target: Target) -> Mask:
    """`test` is COLUMN=VALUE, or kennard-stone with perhaps :N curves or :N% to leave over.

    Kennard–Stone works within each class of `target`, which has a value for every row.
    """
    if not is_kennard_stone(test):
        return data.matching(test)
    included = ~np.isin(np.arange(len(data)), data.excluded)
    design = design_of(data, None, group, included)
    first = next(iter(design.having("held_out")), None)
    groups = renumbered(design.samples if first and first.are_replicates else design.copies)
    wanted = _size(test, len(groups))
    values = usable_curves(data, design.rows).values
    if values.ndim < 3:
        raise InputError("Kennard–Stone needs curves that share one grid of x values.")
    if values.shape[1] > 1:
        values = values / np.maximum(values.std(axis=0).mean(axis=1, keepdims=True), 1e-300)
    points = means(values.reshape(len(values), -1), groups)
    strata = target.values[design.rows[leaders(groups)]] if target.classes else 0 * points[:, 0]
    place = np.empty(len(points))
    for members in (np.flatnonzero(strata == each) for each in np.unique(strata)):
        place[members[kennard_stone(points[members])]] = np.arange(len(members)) / len(members)
    order = np.argsort(place, kind="stable")
    left = len(groups) - np.cumsum(np.bincount(groups)[order])[:-1]
    if not len(left):
        raise InputError("All the curves are identical or in one group, so none can be held out.")
    tested = np.zeros(len(data), dtype=bool)
    tested[design.rows] = ~np.isin(groups, order[: 1 + np.abs(left - wanted).argmin()])
    return tested


def kennard_stone(points: Array) -> Indices:
    """The two points furthest apart; then, again and again, the one furthest from all so far."""
    points = points - points.mean(axis=0)
    squares = np.einsum("ij,ij->i", points, points)

    def distances(rows: slice) -> Array:
        return np.asarray(squares[rows, None] + squares - 2 * points[rows] @ points.T)

    blocks = (slice(start, start + 500) for start in range(0, len(points), 500))
    order = [int(np.concatenate([distances(block).max(axis=1) for block in blocks]).argmax())]
    nearest = np.full(len(points), np.inf)
    while len(order) < len(points):
        nearest = np.minimum(nearest, distances(slice(order[-1], order[-1] + 1))[0])
        nearest[order[-1]] = -np.inf
        order.append(int(nearest.argmax()))
    return np.array(order)


def _size(test: str, curves: int) -> int:
    typed = test.partition(":")[2].replace(" ", "")
    if not typed:
        return max(1, round(_USUAL_SHARE * curves))
    digits = typed.removesuffix("%")
    size = int(digits) if digits.isdecimal() else 0
    size = round(size * curves / 100) if typed != digits else size
    if not 1 <= size <= curves - 3:
        raise InputError(
            f"Cannot make the test set '{test}' from {curves} curves. Give a number of test "
            f"curves from 1 to {max(curves - 3, 1)}, or a share, as in {KENNARD_STONE}:25%."
        )
    return size
