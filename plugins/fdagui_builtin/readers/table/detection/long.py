"""Layouts with one point in each row: id, x, value, and perhaps channel."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fdagui.plugin import Array, Indices, Value
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.blocks import Table
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.evidence import score
from fdagui_builtin.readers.table.detection.headings import column_names, header_rows
from fdagui_builtin.readers.table.detection.joining import varying_text
from fdagui_builtin.readers.table.detection.measures import Axis, roughness
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.keys import combined, curve_of, filled_down, varies
from fdagui_builtin.readers.table.layout import Long, lines
from fdagui_builtin.readers.table.options import column_name, stated_columns
from fdagui_builtin.readers.table.sheet import DATE, NUMBER, Sheet, ranks
from fdagui_builtin.readers.table.x_values import read_x

_MOST_COLUMNS = 200
_MOST_ROWS = 30_000
_REPEATS = 0.05
"""If a larger share of the rows repeat an id and x, something else must tell them apart."""


def candidates(table: Table) -> Iterator[Candidate]:
    options, sheet = table.options, table.sheet
    if len(table.columns) > _MOST_COLUMNS and not options.layout:
        return
    header, headers = header_rows(table), column_names(table)
    # Settings above the header may have the shape of the table.
    blocks = tuple(b for b in table.blocks if b.rows[-1] > max(header, default=-1))
    rows = np.concatenate([lines(), *(block.rows for block in blocks)])
    rows = rows[rows.searchsorted(max(header, default=-1), "right") :]
    while len(rows) > 2 and total_ends_a_long_table(sheet, rows):
        rows = rows[:-1]
    if not len(rows):
        return
    seen = _sample(table, rows, headers)
    levels = {
        column: sheet.levels(seen, column) for column in table.columns[:_MOST_COLUMNS].tolist()
    }
    found = []
    for column in _x_columns(table, headers, levels):
        x = read_x(sheet.T, column, seen)
        named = names.x_rank(headers[column]) or options.x_column
        if x.found.mean() < 0.7 or x.channels or (x.are_names and not named):
            continue
        layout = Long(rows, lines(*header), headers, column, ())
        if candidate := _candidate(table, layout, seen, levels, x.x):
            found.append((names.x_rank(headers[column]), candidate))
    found.sort(key=lambda pair: (-pair[0], -score(pair[1])))
    for at, (rank, candidate) in enumerate(found):
        # Another x for the same curves is no rival; nor is a worse name for x.
        variant = any(rank < best or c.labels == candidate.labels for best, c in found[:at])
        yield replace(candidate, blocks=blocks, variant=variant)


@Rule
def total_ends_a_long_table(sheet: Sheet, rows: Indices) -> bool:
    last, before = (sheet.kinds[row] for row in (rows[-1], rows[0]))
    return (last != before).any() and any(map(names.is_summary, sheet.row(rows[-1])[:4]))


def _sample(table: Table, rows: Indices, headers: list[str]) -> Indices:
    """All the rows of the first few ids, wherever they are."""
    column = max(table.columns.tolist(), key=lambda column: names.id_rank(headers[column]))
    if len(rows) > _MOST_ROWS and names.id_rank(headers[column]):
        levels = filled_down(table.sheet.levels(rows, column))
        second = int(levels[np.argmax(levels != levels[0])])
        ids = lines(*dict.fromkeys([*levels[:_MOST_ROWS].tolist(), second]))
        within = np.bincount(levels)[ids].cumsum() <= _MOST_ROWS
        return rows[np.isin(levels, ids[: max(2, within.sum())])][: 10 * _MOST_ROWS]
    return rows[: _MOST_ROWS if len(table.columns) > 8 else 4 * _MOST_ROWS]


def _x_columns(table: Table, headers: list[str], levels: dict[int, Indices]) -> list[int]:
    if (stated := stated_columns(table.options.x_column, headers)) is not None:
        return stated[:1]
    columns = [
        column
        for column in levels
        if names.x_rank(headers[column])
        or (column in table.numeric and not names.is_about_samples(headers[column]))
        if headers[column] or column or not any(headers)
    ]
    # What stays the same for many rows is more likely to name the curves.
    steady = {
        column: (np.diff(levels[column]) == 0).sum() > len(levels[column]) / 3 for column in columns
    }
    return sorted(columns, key=lambda column: (-names.x_rank(headers[column]), steady[column]))[:3]


def _candidate(
    table: Table, layout: Long, rows: Indices, levels: dict[int, Indices], x: Array
) -> Candidate | None:
    sheet, headers, stated = table.sheet, layout.headers, table.options.layout == "long"
    layout, repeats = _with_keys(table, layout, rows, levels, x)
    curve = curve_of(sheet, layout, rows, x)
    values = stated_columns(table.options.value_columns, headers) or _values(
        table, layout, levels, curve
    )
    sizes = np.bincount(curve)
    keyed = bool(layout.ids) or layout.channel is not None
    if not values or not (stated or len(sizes) > 1 or (keyed and names.x_rank(headers[layout.x]))):
        return None
    layout = replace(layout, values=tuple(values))
    if (
        not stated
        and not keyed
        and (len(table.blocks) > 1 or sub_frames_are_no_x(headers[layout.x]))
    ):
        return None  # Blocks of columns.
    if not stated and sizes.mean() < (1.3 if layout.ids else 4) and not one_visit_each(layout, x):
        return None
    channel = [] if layout.channel is None else [levels[layout.channel]]
    series = combined(len(rows), [curve, *channel])
    longest = rows[series == np.bincount(series).argmax()]
    axis = Axis.of(sheet.T, layout.x, longest, headers[layout.x])
    order = np.argsort(series, kind="stable")
    steps = np.diff(x[order])[np.diff(series[order]) == 0]
    turns = int(np.count_nonzero(np.diff(np.sign(steps[steps != 0]))))
    ordered = bool(turns < 0.1 * np.count_nonzero(steps) and repeats < 0.6)
    if not stated and unnamed_x_is_in_no_order(table, layout, ordered, repeats, sizes):
        return None
    settings: dict[str, Value] = {
        "layout": "long",
        "id_column": ",".join(column_name(column, headers) for column in layout.ids) or "none",
        "x_column": column_name(layout.x, headers),
        "channel_column": column_name(layout.channel, headers),
        "value_columns": ",".join(column_name(column, headers) for column in values),
    }
    in_order = longest[np.argsort(x[rows.searchsorted(longest)], kind="stable")]
    return Candidate(
        layout,
        table,
        table.blocks,
        settings,
        axis,
        ordered=ordered,
        curves=len(sizes),
        points=len(longest),
        along=roughness(sheet.T, lines(*values), in_order),
        labels=[headers[column] for column in layout.ids],
        names=[headers[column] for column in values],
        words=varying_text(sheet, rows, lines(*layout.ids)),
        doubt="Many rows have the same id and x."
        if many_rows_repeat(repeats, turns, steps)
        else "",
    )


@Rule
def unnamed_x_is_in_no_order(
    table: Table, layout: Long, ordered: bool, repeats: float, sizes: Indices
) -> bool:
    """Any column may seem to be x for the rows that chance to share some other value."""
    numbered = bool(layout.ids) and layout.ids[0] in table.numeric
    if names.x_rank(layout.headers[layout.x]) > numbered:
        return False
    if any(names.id_rank(layout.headers[column]) for column in layout.ids):
        points = table.sheet.levels(layout.rows[:_MOST_ROWS], layout.x)
        return not (
            ordered or names.x_rank(layout.headers[layout.x]) or points.max() < 0.6 * len(points)
        )
    return not (ordered and np.median(sizes) > 2 and repeats < 0.3)


@Rule
def sub_frames_are_no_x(header: str) -> bool:
    return names.is_counter(header) and not names.x_rank(header)


@Rule
def many_rows_repeat(share: float, turns: int, steps: Array) -> bool:
    """And not because x sweeps back."""
    return share > 0.3 and len(steps) > 10 and not 0 < turns < len(steps) / 8


@Rule
def one_visit_each(layout: Long, x: Array) -> bool:
    """Such as new patients, in a table that says outright what its columns are."""
    ids = [layout.headers[column] for column in layout.ids]
    values = [layout.headers[column].lower() for column in layout.values]
    named = values == ["value"] and names.x_rank(layout.headers[layout.x]) > 0
    return named and any(names.id_rank(header) == 3 for header in ids)


def _with_keys(
    table: Table, layout: Long, rows: Indices, levels: dict[int, Indices], x: Array
) -> tuple[Long, float]:
    """With the fewest columns that tell apart the rows of one x, and the share that they do not."""
    options, headers, point = table.options, layout.headers, ranks(np.nan_to_num(x))
    ids, channel = (stated_columns(s, headers) for s in (options.id_column, options.channel_column))

    def repeats(columns: list[int], *more: Indices) -> float:
        own = [filled_down(table.sheet.levels(rows, column)) for column in columns]
        return float(1 - (combined(len(rows), [point, *own, *more]).max() + 1) / len(rows))

    free = [c for c in levels if c != layout.x and c not in (channel or [])]
    free = [c for c in free if may_be_a_key(table.sheet, rows, c, levels[c], headers[c])]
    if len(values := np.setdiff1d(table.numeric, layout.x)) == 1:
        free = [column for column in free if column != values[0]]
    free.sort(key=lambda column: (-names.id_rank(headers[column]), column in table.numeric))
    named = [
        c for c in free if names.id_rank(headers[c]) and id_is_no_amount(table, rows, c, headers[c])
    ][:1]
    kept = [*(named if ids is None else ids), *(channel or [])]
    keys, share = kept, repeats(kept)
    for column in free[:12]:
        wanted = share > _REPEATS and (ids is None or names.is_channel(headers[column]))
        if wanted and (fewer := repeats([*keys, column])) < share - 0.01:
            keys, share = [*keys, column], fewer
    for column in keys[len(kept) :]:
        if repeats(rest := [key for key in keys if key != column]) <= share:
            keys = rest
    if channel is None:
        found = (c for c in keys if c not in kept and key_is_the_channel(table, headers, keys, c))
        channel = list(found)[:1]
    keys = [key for key in keys if key not in channel]
    if ids is None and len(keys) > 1 and not named and np.isin(keys, table.numeric).all():
        keys, share = [], 1  # The coordinates of a map make poor names.
    layout = replace(layout, ids=tuple(keys), channel=[*channel, None][0])
    if share > _REPEATS:
        again = replace(layout, restarts=True)
        fewer = repeats(channel, curve_of(table.sheet, again, rows, x))
        if x_starts_again(fewer):
            return again, fewer
    return layout, share


@Rule
def may_be_a_key(sheet: Sheet, rows: Indices, column: int, levels: Indices, header: str) -> object:
    """Counts may recur by chance, but do not come in runs or in turns."""
    if names.id_rank(header) == 3:
        return True
    sizes = np.bincount(filled_down(levels))
    sizes = sizes[sizes > 0]
    if len(sizes) > 0.75 * len(rows) or (names.is_counter(header) and not names.id_rank(header)):
        return False
    if (sheet.kinds[rows, column] > DATE).any() or names.id_rank(header):
        return True
    runs = np.count_nonzero(np.diff(filled_down(levels))) < 0.6 * len(rows)
    return (
        bool(runs or (np.ptp(sizes) <= 1 and not names.is_value(header))) and np.median(sizes) > 1
    )


@Rule
def id_is_no_amount(table: Table, rows: Indices, column: int, header: str) -> bool:
    """'Sample' may head the sample's temperature."""
    return names.id_rank(header) == 3 or (table.sheet.numbers[rows, column] % 1 > 0).mean() < 0.5


@Rule
def key_is_the_channel(table: Table, headers: list[str], keys: list[int], column: int) -> bool:
    """It says what was measured, where another column says on what."""
    if names.is_channel(headers[column]):
        return len(keys) > 1
    samples = names.id_rank(headers[column]) or names.is_label(headers[column])
    return not samples and column not in table.numeric and names.id_rank(headers[keys[0]]) == 3


@Rule
def x_starts_again(repeats: float) -> bool:
    return repeats <= _REPEATS


def _values(table: Table, layout: Long, levels: dict[int, Indices], curve: Indices) -> list[int]:
    headers, taken = layout.headers, {layout.x, layout.channel, *layout.ids}
    kinds = table.sheet.kinds[layout.rows[:1000]]
    numeric = [
        c for c in levels if c in table.numeric and c not in taken and DATE not in kinds[:, c]
    ]
    numeric = table.but_labels(lines(*numeric), headers).tolist()
    several = np.bincount(curve) > 1
    changing = [c for c in numeric if varies(levels[c], curve).sum() > several.sum() / 2]
    usual = [c for c in changing if not only_counts_rows(table, layout, c)]
    named = [column for column in usual or numeric if names.is_value(headers[column])]
    exact = [column for column in named if headers[column].lower() in ("value", "values")]
    if not usual:
        return (exact or named or [c for c in numeric if NUMBER in kinds[:, c]][-1:])[:1]
    return exact[:1] or (named[:1] if layout.channel is not None else []) or usual


@Rule
def only_counts_rows(table: Table, layout: Long, column: int) -> bool:
    """Or is x once more, or the temperature of a plate."""
    header, numbers = layout.headers[column], table.sheet.numbers[layout.rows[:1000], column]
    counts = names.is_counter(header) or (not header and any(layout.headers))
    wells = any(layout.headers[key].lower() == "well" for key in layout.ids)
    if wells and names.is_temperature(header):
        return True
    return names.is_scale(header) or (counts and not (numbers % 1).any())
