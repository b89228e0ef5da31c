"""Curves that lie in rows or in columns."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Axes,
    Dataset,
    Indices,
    InputError,
    Note,
    gather_curves,
    gather_grid,
    listing,
    tidy_curves,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.extraction.cells import (
    axes_for,
    check_width,
    checked_values,
    dataset_of,
    header_width,
    not_a_number,
)
from fdagui_builtin.readers.table.extraction.naming import Naming, above_columns, beside_rows
from fdagui_builtin.readers.table.layout import Part, Wide
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import GAP, TEXT, Sheet, letters, number_text
from fdagui_builtin.readers.table.x_values import POSITION_NOTE, is_counter, read_x, resolved

Piece = tuple[Array, Array]
"""x, and values as (curves, channels, points)."""


def read_wide(sheet: Sheet, layout: Wide, options: TableOptions, notes: list[str]) -> Dataset:
    notes += layout.notes
    pieces: list[Piece] = []
    namings: list[Naming] = []
    for part in layout.parts:
        read = _read_rows if layout.kind == "rows" else _read_columns
        own, naming, channels = read(sheet, layout, part, options, notes)
        pieces += own
        namings.append(naming)
    titles = [part.title or f"block {at}" for at, part in enumerate(layout.parts, 1)]
    if layout.as_channels:
        notes.append(
            Note("channels_found", f"Its blocks were taken as channels: {listing(titles)}.")
        )
        pieces, naming = [_as_channels(pieces, notes)], namings[0]
        channels = [f"{title} {channel}".strip() for title in titles for channel in channels]
    else:
        naming = _one_after_another(namings, [part.title for part in layout.parts])
    axes = axes_for(sheet, naming.x_label, naming.y_label, channels)
    if all(np.array_equal(x, pieces[0][0]) for x, _ in pieces):
        values = np.concatenate([own for _, own in pieces]) if pieces[1:] else pieces[0][1]
        curves = curves_on(pieces[0][0], values, axes, notes)
    else:
        tidied = [tidy_curves(x, values, axes) for x, values in pieces]
        if len({own.channels for own, _ in tidied}) > 1:
            raise InputError("x turns back in some of its curves but not in all.")
        starts = np.cumsum([0, *(len(values) for _, values in pieces[:-1])])
        called = [naming.ids[start] or f"curve {start + 1}" for start in starts]
        curves, more = gather_curves([own for own, _ in tidied], called, not options.keep_grids)
        notes += [note for _, own in tidied for note in own] + more
    return dataset_of(curves, naming.ids, naming.cells, notes)


def curves_on(x: Array, values: Array, axes: Axes, notes: list[str]) -> AnyCurves:
    curves, more = gather_grid(x, values, axes)
    notes += more
    return curves


def x_along(
    sheet: Sheet,
    line: int | None,
    points: Indices,
    curves: Indices,
    options: TableOptions,
    notes: list[str],
) -> tuple[Indices, Array, str]:
    """The points that have an x value, those values, and what the cells say x is."""
    x = None if line is None else read_x(sheet, line, points)
    if x is None or line is None or not x.found.any():
        notes.append(POSITION_NOTE)
        return points, np.arange(1.0, len(points) + 1), "position"
    for point in points[~x.found].tolist():
        if (sheet.kinds[curves, point] > GAP).any() or sheet.kinds[line, point] == TEXT:
            raise not_a_number(sheet, line, point)
    values, label, more = resolved(x, options.dates)
    notes += more
    if x.are_names and is_counter(values):
        notes.append(
            Note(
                "x_is_position",
                f"x is the position in headers such as '{sheet.text(line, points[0])}'.",
            )
        )
    return points[x.found], values, label


def _read_rows(
    sheet: Sheet, layout: Wide, part: Part, options: TableOptions, notes: list[str]
) -> tuple[list[Piece], Naming, list[str]]:
    line = next(iter(part.x.tolist()), None)
    if line is not None and not options.value_columns:
        check_width(sheet, part.curves, header_width(sheet.row(line)), part.points)
    points, x, label = x_along(sheet, line, part.points, part.curves, options, notes)
    values, channels = checked_values(sheet, part.curves, points, options, notes)[:, None], [""]
    if line is not None and (own := read_x(sheet, line, points).channels):
        channels = list(dict.fromkeys(own))
        layers = np.array([np.flatnonzero(np.array(own) == name) for name in channels])
        x, values = x[layers[0]], values[:, 0, layers]
    if layout.channel is not None:
        rows, values, channels = _stacked(sheet, layout, part.curves, values)
        notes.append(
            Note(
                "channels_found",
                f"The rows of each id were taken as its channels: {listing(channels)}.",
            )
        )
        part = replace(part, curves=rows)
    naming = beside_rows(sheet, layout, part)
    return [(x, values)], replace(naming, x_label=label or naming.x_label), channels


def _read_columns(
    sheet: Sheet, layout: Wide, part: Part, options: TableOptions, notes: list[str]
) -> tuple[list[Piece], Naming, list[str]]:
    last = part.curves.max()
    rare = np.count_nonzero(sheet.kinds[part.points, last]) <= len(part.points) // 10
    if rare and len(part.curves) > 1 and not sheet.kinds[part.labels, last].any():
        check_width(sheet, part.points, last, part.curves)
    pieces = []
    for line in np.unique(part.x).tolist() or [None]:
        curves = part.curves[part.x == line] if len(part.x) > 1 else part.curves
        points, x, label = x_along(sheet.T, line, part.points, curves, options, notes)
        pieces.append((x, checked_values(sheet, points, curves, options, notes).T[:, None]))
    naming = above_columns(sheet, layout, part, options)
    if label and (not naming.x_label or label.startswith("time (")):
        naming.x_label = label
    events = _events(sheet, part, points, x) if len(pieces) == 1 else {}
    if layout.kind != "channels":
        naming.cells |= events if len(part.curves) == 1 else {}
        return pieces, naming, [""]
    channels = [id or letters(c) for id, c in zip(naming.ids, part.curves.tolist(), strict=True)]
    return [(x, pieces[0][1].swapaxes(0, 1))], Naming([""], events, naming.x_label), channels


def _events(sheet: Sheet, part: Part, points: Indices, x: Array) -> dict[str, list[str]]:
    """For each word in a named column that is mostly blank, the x values at which it stands."""
    events: dict[str, list[str]] = {}
    for column in np.setdiff1d(np.arange(sheet.kinds.shape[1]), np.r_[part.curves, part.x])[:20]:
        at = np.flatnonzero(sheet.kinds[points, column] == TEXT)
        header = "".join(sheet.texts(part.labels[:1], column))
        words = np.array(sheet.texts(points[at], column) if len(at) < len(points) / 4 else [])
        for word in dict.fromkeys(words) if header and len(set(words)) <= 20 else []:
            events[f"{header} {word}"] = [" ".join(map(number_text, x[at[words == word]].tolist()))]
    return events


def _stacked(
    sheet: Sheet, layout: Wide, rows: Indices, values: Array
) -> tuple[Indices, Array, list[str]]:
    """Each sample's first row, its values with a channel for each of its rows, and their names."""
    if layout.id is None:
        raise InputError("Channels in rows need a column of ids.")
    ids, own = (sheet.texts(rows, column or 0) for column in (layout.id, layout.channel))
    samples = {name: at for at, name in enumerate(dict.fromkeys(ids))}
    channels = {name: at for at, name in enumerate(dict.fromkeys(own))}
    complete = len(set(zip(ids, own, strict=True))) == len(rows) == len(samples) * len(channels)
    if not complete or values.shape[1] > 1:
        raise InputError(
            f"Each id must have one row for each channel ({listing(channels)}). If these are not "
            "channels, set the option --channel-column to 'none'."
        )
    sample = np.array([samples[name] for name in ids])
    stacked = np.empty((len(samples), len(channels), values.shape[-1]))
    stacked[sample, [channels[name] for name in own]] = values[:, 0]
    return rows[np.unique(sample, return_index=True)[1]], stacked, list(channels)


def _as_channels(pieces: list[Piece], notes: list[str]) -> Piece:
    """Reads that follow each other within a cycle share its x; other blocks keep their own."""
    x = max((own for own, _ in pieces), key=len)
    step = np.abs(np.diff(x)).max(initial=0)
    if all(np.abs(own - x[: len(own)]).max() < step for own, _ in pieces):
        places = [np.arange(len(own)) for own, _ in pieces]
        if any((own != x[: len(own)]).any() for own, _ in pieces):
            notes.append(
                Note(
                    "shared_x",
                    "The blocks' x values differ by less than a step; one block's are used.",
                )
            )
    else:
        x = np.unique(np.concatenate([own for own, _ in pieces]))
        places = [x.searchsorted(own) for own, _ in pieces]
    layers = [np.full((*values.shape[:2], len(x)), np.nan) for _, values in pieces]
    for layer, place, (_, values) in zip(layers, places, pieces, strict=True):
        layer[..., place] = values
    return x, np.concatenate(layers, axis=1)


def _one_after_another(namings: list[Naming], titles: list[str]) -> Naming:
    """A block's title names its only curve, and is an annotation of several."""
    if len(namings) == 1:
        return namings[0]
    cells = {
        name: [cell for own in namings for cell in own.cells.get(name, [""] * len(own.ids))]
        for name in dict.fromkeys(name for own in namings for name in own.cells)
    }
    ids = [id for own in namings for id in own.ids]
    y_labels = [own.y_label for own in namings]
    if len(ids) == len(namings) and not any(ids):
        ids = y_labels if len(set(y_labels)) == len(ids) else titles
    elif any(titles):
        each = [title for title, own in zip(titles, namings, strict=True) for _ in own.ids]
        cells[names.unused("block", cells)] = each
    return Naming(ids, cells, namings[0].x_label, y_labels[0] if len(set(y_labels)) == 1 else "")
