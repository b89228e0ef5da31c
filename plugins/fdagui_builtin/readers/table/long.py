"""One observation in each row: id, x, value, and perhaps channel."""

from dataclasses import dataclass

import numpy as np

from fdagui.plugin import (
    Array,
    Dataset,
    Indices,
    InputError,
    check_size,
    gather_points,
    listing,
    spelling_key,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.annotations import dataset_of, unused_name
from fdagui_builtin.readers.table.body import Body
from fdagui_builtin.readers.table.in_rows import Header, column_name
from fdagui_builtin.readers.table.sheet import EMPTY, GAP, NUMBER, TEXT, Sheet
from fdagui_builtin.readers.table.x_values import XValues, is_monotone, read_x, resolved
from fdagui_builtin.readers.units import axes_from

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
    numbers = (sheet.kinds[rows[:5]] == NUMBER).any(axis=1)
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
        if (
            named
            and not is_monotone(x.x)
            and (keys := _lone_points(body, rows, headers, column, x))
        ):
            return keys
        keys = _keys_for(body, rows, headers, column, x)
        if keys and (stated or _is_convincing(body, keys, named)):
            return keys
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
    if ids and not _varies(point, curve).any() and options.layout is None:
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
    numbers = body.sheet.numbers[rows, column]
    return bool(levels.max() < len(rows) / 2 and not (np.abs(numbers - numbers.round()) > 0).any())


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
    if sizes.max() < 2 or (sizes.mean() < 1.2 and not named) or not _value_candidates(body, keys):
        return False
    if len(sizes) == 1:
        return bool(keys.ids or keys.channel is not None) and named
    order = np.argsort(keys.curve, kind="stable")
    steps = np.diff(keys.x.x[order])[np.diff(keys.curve[order]) == 0]
    ordered = min((steps < 0).mean(), (steps > 0).mean()) < 0.05 and (steps != 0).mean() > 0.02
    if not keys.ids:
        runs = np.split(keys.x.x, np.flatnonzero(np.diff(keys.curve)) + 1)
        whole = all(is_monotone(run[~np.isnan(run)]) for run in runs[:20])
        return bool(sizes.min() > 3 and (whole or keys.channel is not None))
    titled = any(names.id_rank(keys.headers[column]) for column in keys.ids)
    if named:
        return bool(titled or ordered or len(np.unique(keys.x.x)) <= len(keys.rows) / 2)
    return bool(ordered and sizes.mean() > (1.5 if titled else 2) and len(body.numeric_columns) < 8)


def _value_candidates(body: Body, keys: Keys) -> list[int]:
    taken = {keys.x_column, keys.channel, *keys.ids}
    return [column for column in body.numeric_columns.tolist() if column not in taken]


def read_long(body: Body, header: Header, keys: Keys) -> Dataset:
    sheet, rows, headers = body.sheet, keys.rows, keys.headers
    columns = _value_columns(body, keys)
    body.guesses |= {
        "layout": "long",
        "header_row": 0 if header.row is None else header.row + 1,
        "id_column": ",".join(column_name(c, header.cells) for c in keys.ids) or "none",
        "x_column": column_name(keys.x_column, header.cells),
        "channel_column": column_name(keys.channel, header.cells),
        "value_columns": ",".join(column_name(column, header.cells) for column in columns),
    }
    body.mark(sheet, rows, keys.ids, "id")
    body.mark(sheet, rows, keys.x_column, "x")
    body.mark(sheet, rows, columns, "values")
    body.check_width(rows, header.cells, np.array([], np.intp))
    if not keys.x.found.all():
        raise body.not_a_number(rows[keys.x.found.argmin()], keys.x_column)
    body.check_values(rows, np.array(columns), ragged=False)
    body.note_outside(rows[0] if header.row is None else header.row, body.rows[-1])
    values, channels = _channels(body, keys, columns)
    x, label, notes = resolved(keys.x, body.options.dates, keys.curve)
    y_label = headers[columns[0]] if len(columns) == 1 else ""
    axes = axes_from(label or headers[keys.x_column], y_label, channels)
    cells = _annotations(body, keys, columns)
    first = rows[np.unique(keys.curve, return_index=True)[1]]
    ids = [
        " ".join(parts) for parts in zip(*(_names(body, keys, c) for c in keys.ids), strict=True)
    ]
    if not keys.ids and len(first) > 1:
        notes.append("There is no column of ids, so a new curve begins wherever x starts again.")
    body.task.check()
    curves, more = gather_points(keys.curve, x, values, axes)
    body.notes += notes + more
    return dataset_of(body, curves, ids or [""] * len(first), cells)


def _value_columns(body: Body, keys: Keys) -> list[int]:
    if stated := body.stated_columns(body.options.value_columns, keys.headers):
        return stated
    candidates = _value_candidates(body, keys)
    if not candidates:
        raise InputError("A long table needs a column of values beside its x values.")
    named = [column for column in candidates if names.is_value(keys.headers[column])]
    varying = [
        column
        for column in candidates
        if _varies(body.sheet.levels(keys.rows, column), keys.curve).any()
        and not (np.diff(body.sheet.numbers[keys.rows, column]) == 1).all()
        and names.x_rank(keys.headers[column]) < 2
    ]
    usual = [c for c in varying if _is_measured(body.sheet.levels(keys.rows, c), keys.curve)]
    exact = [column for column in named if keys.headers[column].lower() in ("value", "values")]
    if exact or (named and (keys.channel is not None or len(usual) < 2)):
        return (exact or [c for c in named if c in usual] or named)[:1]
    if set(named) & set(usual) and not any(keys.headers[c].lower() == "y" for c in named):
        return [column for column in named if column in usual]
    return usual or varying[:1] or candidates[-1:]


def _channels(body: Body, keys: Keys, columns: list[int]) -> tuple[Array, list[str]]:
    """(channels, rows), and the channels' names."""
    values = body.sheet.numbers.T[np.array(columns)[:, None], keys.rows]
    own = [column_name(column, keys.headers) for column in columns] if len(columns) > 1 else [""]
    if len(columns) > 1:
        body.notes.append(f"These columns were taken as channels: {listing(own)}.")
    if keys.channel is None:
        return values, own
    body.mark(body.sheet, keys.rows, keys.channel, "id")
    levels = body.sheet.levels(keys.rows, keys.channel)
    if (levels < 0).any():
        place = body.sheet.place(keys.rows[levels.argmin()], keys.channel)
        raise InputError(f"The channel in {place} is missing.")
    first = np.sort(np.unique(levels, return_index=True)[1])
    check_size(len(first) * values.size // 4)
    layers = [np.where(levels == levels[row], values, np.nan) for row in first]
    named = body.sheet.texts(keys.rows[first], keys.channel)
    return np.concatenate(layers), [f"{name} {more}".strip() for name in named for more in own]


def _names(body: Body, keys: Keys, column: int) -> list[str]:
    filled = body.sheet.kinds[keys.rows, column] > EMPTY
    if not filled.all():
        body.notes.append(f"Rows with no '{keys.headers[column]}' continue the curve above them.")
    source = np.maximum.accumulate(np.where(filled, np.arange(len(filled)), 0))
    first = np.unique(keys.curve, return_index=True)[1]
    return body.sheet.texts(keys.rows[source[first]], column)


def _annotations(body: Body, keys: Keys, values: list[int]) -> dict[str, list[str]]:
    """The columns that have one value for each curve."""
    sheet, left_out = body.sheet, []
    cells: dict[str, list[str]] = {}
    single = keys.ids if len(keys.ids) == 1 else []
    for column in np.setdiff1d(body.columns, [keys.x_column, *values, *single]).tolist():
        if column == keys.channel:
            continue
        name, levels = column_name(column, keys.headers), _spellings(sheet, keys.rows, column)
        if (varies := _varies(levels, keys.curve)).any():
            if names.is_label(name) and not _is_measured(levels, keys.curve):
                rows = keys.rows[(keys.curve == varies.argmax()) & (levels >= 0)]
                texts = sheet.texts(rows, column)
                at = next(
                    at
                    for at, text in enumerate(texts)
                    if spelling_key(text) != spelling_key(texts[0])
                )
                raise InputError(
                    f"One curve has two values of '{name}': '{texts[0]}' in row {rows[0] + 1} "
                    f"and '{texts[at]}' in row {rows[at] + 1}."
                )
            left_out.append(name)
            continue
        # Each curve's first row that has a value, or else its first row.
        order = np.lexsort((levels < 0, keys.curve))
        first = order[np.unique(keys.curve[order], return_index=True)[1]]
        cells[unused_name(name, cells)] = sheet.plain_texts(keys.rows[first], column)
        body.mark(sheet, keys.rows, column, "annotation")
    if left_out:
        body.notes.append(f"Left out, as they change along a curve: {listing(left_out)}.")
    return cells


def _spellings(sheet: Sheet, rows: Indices, column: int) -> Indices:
    """Levels that are equal for all spellings of a label, and -1 where it is missing."""
    levels, kinds = sheet.levels(rows, column), sheet.kinds[rows, column]
    if (kinds == TEXT).any():
        first = np.unique(levels, return_index=True)[1]
        spellings = [spelling_key(text) for text in sheet.texts(rows[first], column)]
        levels = np.unique(spellings, return_inverse=True)[1][levels - levels.min()]
    missing = kinds < (NUMBER if (kinds > GAP).any() else GAP)
    return np.where(missing, -1, levels)


def _varies(levels: Indices, curve: Indices) -> np.ndarray:
    """For each curve, whether it has several values."""
    low, high = np.full(curve.max() + 1, len(levels)), np.full(curve.max() + 1, -1)
    np.minimum.at(low, curve, np.where(levels < 0, len(levels), levels))
    np.maximum.at(high, curve, levels)
    return low < high


def _is_measured(levels: Indices, curve: Indices) -> bool:
    """Whether a column changes along many curves, rather than by a slip in one or two."""
    several = np.bincount(curve) > 1
    return bool(_varies(levels, curve).sum() > several.sum() / 2)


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
