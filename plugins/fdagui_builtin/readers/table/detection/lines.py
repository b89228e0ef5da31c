"""Which lines of a wide table are x, which are curves, and which are neither.

All is said as if the curves were in rows; for curves in columns the sheet is turned.
"""

from collections.abc import Callable, Iterable

import numpy as np

from fdagui.plugin import Array, Indices, Note, listing
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.measures import (
    Axis,
    excerpt,
    mean_size,
    sample,
    typical,
)
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.sheet import DATE, EMPTY, GAP, NUMBER, TEXT, Sheet, number_text
from fdagui_builtin.readers.table.x_values import is_counter, is_monotone

_LEADING, _TRAILING = 10, 6
"""How many of the first and the last lines may be something other than curves."""


def is_ordered(axis: Axis) -> bool:
    """A few values are often in order by chance."""
    enough = len(axis.x) > 5 or axis.even or axis.rank > 0
    return (axis.monotone and enough) or x_sweeps_back(axis)


@Rule
def x_sweeps_back(axis: Axis) -> bool:
    """It moves at a steady rate, and turns now and then without a jump."""
    turns = np.count_nonzero(np.diff(np.sign(axis.steps[axis.steps != 0])))
    steady = axis.even and np.abs(axis.steps).max() < 0.3 * np.ptp(axis.x)
    return bool(steady and 0 < turns < len(axis.x) / 8)


def best_first(axes: Iterable[Axis]) -> list[Axis]:
    return sorted(axes, key=lambda axis: not scale_beats_counter(axis))


@Rule
def scale_beats_counter(axis: Axis) -> bool:
    if axis.counts or names.is_counter(axis.name):
        return axis.rank > 1
    return axis.rank > 0 or (axis.even and not axis.cells.are_names)


def points_of(sheet: Sheet, axis: Axis, places: Indices, curves: Indices) -> Indices:
    """From the first x value to the last, and any slip beside them, for extraction to name."""
    start, stop = places.searchsorted(axis.places[[0, -1]]).tolist()
    if start and x_has_a_slip(sheet, axis.line, curves, places[start - 1 : start + 8]):
        start -= 1
    beyond = places[max(stop - 7, 0) : stop + 2][::-1]
    if stop + 1 < len(places) and x_has_a_slip(sheet, axis.line, curves, beyond):
        stop += 1
    return places[start : stop + 1]


@Rule
def x_has_a_slip(sheet: Sheet, line: int, curves: Indices, places: Indices) -> bool:
    """Whether the first of these places is one more point, whose x is lost or mistyped."""
    kind, values = sheet.kinds[line, places[0]], excerpt(sheet, curves, places)
    if np.isnan(values[:, 0]).mean() > 0.5 or (not places[0] and not sheet.turned):
        return False
    if kind == TEXT:
        cell, near = sheet.text(line, places[0]), sheet.numbers[line, places[1:3]]
        due = len(near) == 2 and number_text(float(2 * near[0] - near[1])) in cell.split()
        return due or names.is_mistyped_number(cell)
    if kind > EMPTY:
        return bool(kind == GAP or np.isinf(sheet.numbers[line, places[0]]))
    further = 2 * places[0] - places[1]
    blank = 0 <= further < sheet.kinds.shape[1] and sheet.kinds[line, further] <= EMPTY
    if blank and sheet.kinds[curves[0], further] == NUMBER:
        return False  # A stretch with no x, such as pixels that are not calibrated.
    steps = np.abs(np.diff(values))
    close = steps[:, 0] <= 2 * steps[:, 1:].max(axis=1, initial=0)
    return bool((values[:, 0] % 1 > 0).any() and close.mean() > 0.9)


def only_curves(
    sheet: Sheet, lines: Indices, points: Indices, name_of: Callable[[int], str], x: Axis | None
) -> tuple[Indices, list[str]]:
    """The lines that are curves, and a note on any summaries among the others."""
    ends = np.union1d(lines[:_LEADING], lines[-_TRAILING:]).tolist()
    seen, called = sample(points), {line: name_of(line) for line in ends}
    others: list[int] = []
    for at, line in enumerate(ends):
        values = sheet.numbers[line, seen]
        values, leads = values[~np.isnan(values)], x is not None and len(others) == at
        rest = [called[other] for other in ends if other != line and other not in others]
        if len(others) < len(lines) - 1 and (
            counter_is_no_curve(called[line], values, leads)
            or second_scale_is_no_curve(called[line], values, sheet.kinds[line, seen], rest)
            or (x and x.rank > 1 and class_codes_are_no_curve(called[line], values))
            or temperature_is_no_well(called[line], rest)
            or (leads and x_in_other_units(sheet, values, lines[at + 1 :], seen))
        ):
            others.append(line)
    lines, summaries = np.setdiff1d(lines, others), list[int]()
    named = [line for line in ends if names.is_summary(called[line]) and line in lines]
    if 0 < len(named) < len(lines) - 1:
        values = sheet.numbers[np.ix_(np.setdiff1d(lines, named), sample(points, 30))]
        own = sheet.numbers[np.ix_(named, sample(points, 30))]
        # A total of the whole column takes in its header.
        head = np.nan_to_num(sheet.numbers[x.line, sample(points, 30)]) if x else 0
        for line, row in zip(named, own, strict=True):
            summaries += [line] * (is_a_summary(row, values) or is_a_summary(row - head, values))
    note = f"Left out as a summary of the others: {listing(map(called.get, summaries))}."
    return np.setdiff1d(lines, summaries), [Note("summary_left_out", note)] if summaries else []


@Rule
def counter_is_no_curve(name: str, values: Array, beside_x: bool) -> bool:
    if names.is_counter(name):
        return not (values % 1).any()
    return (beside_x or not name) and len(values) > 5 and is_counter(values[:200])


@Rule
def second_scale_is_no_curve(name: str, values: Array, kinds: Indices, rest: list[str]) -> bool:
    """Such as the time of day, or the same axis in another unit."""
    if (kinds == DATE).mean() > 0.5:
        return True
    return names.is_scale(name) and not all(map(names.is_scale, rest)) and is_monotone(values)


@Rule
def class_codes_are_no_curve(name: str, values: Array) -> bool:
    return names.is_label(name) and not (values % 1).any()


@Rule
def temperature_is_no_well(name: str, rest: list[str]) -> bool:
    rest = [other for other in rest if other != name and not names.is_counter(other)]
    return names.is_temperature(name) and names.are_wells(rest)


@Rule
def x_in_other_units(sheet: Sheet, own: Array, rest: Indices, points: Indices) -> bool:
    """A row under the header that rises or falls throughout, far from curves that do not."""
    if sheet.turned or len(own) < 6 or len(rest) < 2 or not is_monotone(own):
        return False
    values = excerpt(sheet, rest, points)
    ratio = typical(np.abs(own)) / typical(mean_size(values))
    return not is_monotone(values[0]) and not 0.1 < ratio < 10


@Rule
def is_a_summary(own: Array, values: Array) -> bool:
    """Whether the numbers are a mean, a total or the like of the others, but for rounding."""
    others = np.ma.masked_invalid(values)
    spread = [others.std(axis=0, ddof=ddof) for ddof in (0, 1)]
    usual = [getattr(others, how)(axis=0) for how in ("mean", "sum", "min", "max", "count")]
    digits = next((n for n in range(9) if np.allclose(own, own.round(n), 0, 1e-12, True)), 9)
    median = np.array([typical(column) for column in values.T])
    for summary in (*spread, *usual, median, spread[1] / len(values) ** 0.5):
        apart = np.abs(own - np.ma.filled(summary, np.nan))
        if typical(apart - 0.01 * np.ma.filled(spread[0], 0)) <= 0.6 * 10.0**-digits:
            return True
    return False


def without_padding(sheet: Sheet, points: Indices, curves: Indices) -> Indices:
    """Less the last points if they have no values: a run that is stopped early leaves them."""
    stop = len(points)
    while stop > 1 and point_is_padding(sheet.kinds[curves, points[stop - 1]]):
        stop -= 1
    return points[:stop]


@Rule
def point_is_padding(kinds: Indices) -> bool:
    return bool((kinds <= GAP).all())


def strangers(sheet: Sheet, rows: Indices, columns: Indices) -> int:
    """How many of the first columns are no part of the curves that follow: labels or amounts."""
    if len(columns) < 8:
        return 0
    values = excerpt(sheet, rows, columns[:500])
    jumps = mean_size(np.diff(values).T)
    for count in range(min(8, len(columns) // 3), 0, -1):
        if class_codes_lead(values, count) or values_jump_after_labels(values, jumps, count):
            return count
    return int((sheet.kinds[rows[:200], columns[0]] == TEXT).mean() > 0.5)


@Rule
def class_codes_lead(values: Array, count: int) -> bool:
    whole = (values == values.round()) | np.isnan(values)
    coded = whole[:, :count].all() and whole[:, count : count + 2].mean() < 0.3
    return bool(coded and np.ptp(values[:, count - 1]))


@Rule
def values_jump_after_labels(values: Array, jumps: Array, count: int) -> bool:
    """The curves' own steps are far smaller. Several such columns must be on another scale."""
    own = typical(np.abs(values[:, count] - values[:, count - 1]))
    spread = typical(np.ptp(values[:, count:], axis=1))
    apart = own > 8 * np.nanmax(np.r_[jumps[count : count + 8], 0]) > 0
    apart = apart and own > 4 * typical(jumps[count:]) and (count == 1 or own > spread)
    return bool(apart and (np.ptp(values[:, count - 1]) or count > 1 or not values[0, 0] % 1))
