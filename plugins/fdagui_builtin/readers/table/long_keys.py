"""Whether a table is long, and which of its columns say where each value belongs."""

from dataclasses import dataclass

import numpy as np

from fdagui.plugin import (
    Array,
    Indices,
    Mask,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.body import Body
from fdagui_builtin.readers.table.in_rows import Header
from fdagui_builtin.readers.table.sheet import DATE, NUMBER, Sheet
from fdagui_builtin.readers.table.x_values import XValues, is_counter, is_monotone, read_x

_MOST_COLUMNS = 200
_REPEATS = 0.3
"""If a larger share of the rows repeat an id and x, something else must tell them apart."""


@dataclass(frozen=True)
class Keys:
    """The columns that together say where each row's value belongs."""

    rows: Indices
    headers: list[str]
    x_column: int
    x: XValues
    ids: list[int]
    channel: int | None
    curve: Indices
    """For each row, counting from 0 in order of first appearance."""


def find_keys(body: Body, header: Header) -> Keys | None:
    """How the table is arranged, if it is long."""
    options, sheet = body.options, body.sheet
    stated = options.layout == "long"
    if len(body.columns) > _MOST_COLUMNS and not stated:
        return None
    rows = body.below(header.row)
    numbers = np.isin(sheet.kinds[rows[:5]], (NUMBER, DATE)).any(axis=1)
    units, rows = np.split(rows, [numbers.argmax() if len(rows) else 0])
    headers = _with_units(body, header, units)
    rows = body.without_repeats(rows, [] if header.row is None else [header.row])
    rows = body.without_summaries(sheet, rows, body.columns)
    if len(rows) < 2:
        return None
    for column in _x_candidates(body, headers):
        x = read_x(sheet.T, column, rows)
        named = names.x_rank(headers[column]) > 0 or options.x_column is not None
        if x.found.mean() < 0.7 or x.channels or (x.are_names and not named):
            continue
        body.task.check()
        if named and (keys := _lone_points(body, rows, headers, column, x)):
            return keys
        keys = _keys_for(body, rows, headers, column, x)
        if keys and (stated or _is_convincing(body, keys, named)):
            return keys
        if named and is_monotone(x.x[x.found]) and not stated:
            return None  # One axis runs the whole way down, so the other columns are curves.
    return None


def _with_units(body: Body, header: Header, below: Indices) -> list[str]:
    """The headers, with the units from a row of units below them."""
    units = body.headers(below[0]) if len(below) else body.headers(None)
    return [
        f"{name} ({unit.strip('()[]')})" if name and numeric and unit.strip("-()[]") else name
        for name, unit, numeric in zip(header.cells, units, body.numeric.tolist(), strict=True)
    ]


def _x_candidates(body: Body, headers: list[str]) -> list[int]:
    if (stated := body.stated_columns(body.options.x_column, headers)) is not None:
        return stated[:1]
    columns = [
        column
        for column in body.columns.tolist()
        if names.x_rank(headers[column])
        or (body.numeric[column] and not names.is_about_samples(headers[column]))
        if headers[column] or column or not any(headers)
    ]

    def demerit(column: int) -> tuple[int, bool]:
        steady = (np.diff(body.sheet.numbers[body.rows[:10_000], column]) == 0).sum()
        return -names.x_rank(headers[column]), steady > len(body.rows[:10_000]) / 3

    return sorted(columns, key=demerit)[:4]


def _lone_points(
    body: Body, rows: Indices, headers: list[str], x_column: int, x: XValues
) -> Keys | None:
    """Sparse curves of one point each, such as new patients after their first visit."""
    ids = [column for column, header in enumerate(headers) if names.id_rank(header) == 3][:1]
    if not ids or "value" not in map(str.lower, headers) or _recurs(body.sheet, rows, ids[0]):
        return None
    if is_monotone(x.x) and body.numeric[ids[0]]:
        return None  # The numbered points of one curve.
    return Keys(rows, headers, x_column, x, ids, None, np.arange(len(rows)))


def _keys_for(
    body: Body, rows: Indices, headers: list[str], x_column: int, x: XValues
) -> Keys | None:
    sheet, options = body.sheet, body.options
    point = np.unique(x.x, return_inverse=True)[1]
    others = [c for c in body.columns.tolist() if c != x_column and not names.is_value(headers[c])]
    channel = body.stated_columns(options.channel_column, headers)
    if channel is None:
        named = [c for c in body.columns.tolist() if c != x_column and names.is_channel(headers[c])]
        channel = [c for c in named if _is_channel(body, rows, c)][:1]
    others = [column for column in others if column not in channel]
    ids = body.stated_columns(options.id_column, headers)
    fixed = ids is not None
    if ids is None:
        ranked = sorted(others, key=lambda column: -names.id_rank(headers[column]))
        ids = [c for c in ranked if names.id_rank(headers[c]) and _recurs(sheet, rows, c)][:1]
    # With nothing else to name the curves, 'variable' or 'sensor' does.
    if (
        not ids
        and not fixed
        and options.channel_column is None
        and not _restarts(x.x, rows, sheet, channel).any()
    ):
        others, channel = channel + others, []
    within = _combined([point, *(sheet.levels(rows, column) for column in channel)])
    curve = _combined([np.zeros(len(rows), np.intp), *(_filled_down(sheet, rows, c) for c in ids)])
    if ids and not varies(point, curve).any() and options.layout is None:
        return None
    if not fixed and _repeated(curve, within) > _REPEATS:
        extra = _separating(body, rows, [c for c in others if c not in ids], curve, within)
        if (
            extra is not None
            and ids
            and not channel
            and _names_channels(body, headers, ids[0], extra)
        ):
            channel = [extra]
            within = _combined([point, sheet.levels(rows, extra)])
        elif extra is not None:
            ids = [*ids, extra]
            curve = _combined([curve, _filled_down(sheet, rows, extra)])
        elif not ids:
            curve = np.cumsum(_restarts(x.x, rows, sheet, channel))
            if not curve[-1] or _repeated(curve, within) > 0.05:
                return None
    elif not ids and not fixed:
        curve = np.cumsum(_restarts(x.x, rows, sheet, channel))
    if _repeated(curve, within) > 0.8 and options.layout is None:
        return None
    first = np.unique(curve, return_index=True)[1]
    curve = np.argsort(np.argsort(first))[curve]
    return Keys(rows, headers, x_column, x, ids, next(iter(channel), None), curve)


def _is_channel(body: Body, rows: Indices, column: int) -> bool:
    levels = body.sheet.levels(rows, column)
    if body.numeric[column]:
        # 'signal' may number the channels, which then recur about equally often, or hold counts.
        sizes = np.bincount(levels[levels >= 0], minlength=1)
        if sizes.min() < sizes.max() / 2 or (body.sheet.numbers[rows, column] % 1 > 0).any():
            return False
    return bool(levels.max() < len(rows) / 2)


def _names_channels(body: Body, headers: list[str], id_column: int, column: int) -> bool:
    """Whether a column that subdivides the ids says what was measured, rather than on what."""
    samples = names.id_rank(headers[column]) or names.is_label(headers[column])
    free = body.options.channel_column is None and not body.numeric[column] and not samples
    return bool(free and names.id_rank(headers[id_column]) == 3)


def _recurs(sheet: Sheet, rows: Indices, column: int) -> bool:
    return bool(sheet.levels(rows, column).max() + 1 < len(rows))


def _separating(
    body: Body, rows: Indices, columns: list[int], curve: Indices, within: Indices
) -> int | None:
    """The column that tells apart the rows with the same x."""
    for column in sorted(columns[:30], key=lambda column: bool(body.numeric[column])):
        levels = _filled_down(body.sheet, rows, column)
        both = _combined([curve, levels])
        few = both.max() + 1 <= len(rows) / 2
        # Counts may be distinct by chance, but do not come in blocks or in turns.
        regular = (np.diff(levels) == 0).mean() > 0.4 or np.ptp(np.bincount(both)) == 0
        if few and (regular or not body.numeric[column]) and _repeated(both, within) <= 0.05:
            return column
    return None


def _restarts(x: Array, rows: Indices, sheet: Sheet, channel: list[int]) -> Indices:
    """1 where x jumps back to begin another curve, as in exports stacked one below the other."""
    starts = np.zeros(len(x), np.intp)
    x = np.nan_to_num(x, nan=0.0, posinf=0.0, neginf=0.0)
    steps = np.diff(x)
    if steps.any():
        starts[1:] = steps * np.sign(np.median(steps[steps != 0])) < -0.5 * np.ptp(x)
    for column in channel:
        levels = sheet.levels(rows, column)
        starts[levels != levels[0]] = 0
    return starts


def _is_convincing(body: Body, keys: Keys, named: bool) -> bool:
    sizes = np.bincount(keys.curve)
    if sizes.max() < 2 or (sizes.mean() < 1.2 and not named) or not value_candidates(body, keys):
        return False
    if len(sizes) == 1:
        return bool(keys.ids or keys.channel is not None) and named
    order = np.argsort(keys.curve, kind="stable")
    steps = np.diff(keys.x.x[order])[np.diff(keys.curve[order]) == 0]
    ordered = min((steps < 0).mean(), (steps > 0).mean()) < 0.05 and (steps != 0).mean() > 0.02
    if not keys.ids:
        leading = body.sheet.numbers[keys.rows, body.numeric_columns[0]]
        leading = leading[~np.isnan(leading)]
        if not named and is_monotone(leading) and not is_counter(leading):
            return False
        runs = np.split(keys.x.x, np.flatnonzero(np.diff(keys.curve)) + 1)
        whole = all(is_monotone(run[~np.isnan(run)]) for run in runs[:20])
        return bool(sizes.min() > 3 and (whole or keys.channel is not None))
    titled = any(names.id_rank(keys.headers[column]) for column in keys.ids)
    if named:
        return bool(titled or ordered or len(np.unique(keys.x.x)) <= len(keys.rows) / 2)
    return bool(ordered and sizes.mean() > (1.5 if titled else 2) and len(body.numeric_columns) < 8)


def value_candidates(body: Body, keys: Keys) -> list[int]:
    taken = {keys.x_column, keys.channel, *keys.ids}
    return [column for column in body.numeric_columns.tolist() if column not in taken]


def varies(levels: Indices, curve: Indices) -> Mask:
    """For each curve, whether it has several values."""
    low, high = np.full(curve.max() + 1, len(levels)), np.full(curve.max() + 1, -1)
    np.minimum.at(low, curve, np.where(levels < 0, len(levels), levels))
    np.maximum.at(high, curve, levels)
    return low < high


def _filled_down(sheet: Sheet, rows: Indices, column: int) -> Indices:
    levels = sheet.levels(rows, column)
    return levels.take(np.maximum.accumulate(np.where(levels >= 0, np.arange(len(rows)), 0)))


def _combined(levels: list[Indices]) -> Indices:
    """A number from 0 up for each combination."""
    joint = levels[0]
    for more in levels[1:]:
        joint = np.unique(joint * (more.max() + 2) + more, return_inverse=True)[1]
    return joint


def _repeated(curve: Indices, within: Indices) -> float:
    joint = np.sort(curve * (within.max() + 1) + within)
    return float((joint[1:] == joint[:-1]).sum() / len(joint))
