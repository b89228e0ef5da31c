"""What several blocks of one table are to each other: channels, or further curves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from fdagui.plugin import Indices
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.measures import Axis, sample, typical
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.layout import Part, Wide, lines
from fdagui_builtin.readers.table.sheet import EMPTY, TEXT, Sheet


def joined(
    candidate: Candidate, axes: Sequence[Axis | None], ids: list[list[str]]
) -> Iterator[Candidate]:
    """The candidate with its parts joined in each way that they allow. Both lists are by part."""
    layout, stated = candidate.layout, candidate.table.options.blocks
    if not isinstance(layout, Wide) or len(layout.parts) == 1:
        yield candidate
        return
    alike = all(grids_are_alike(axes[0], axis) for axis in axes[1:])
    if not alike and not stated:
        candidate = replace(candidate, doubt="Its blocks have different x values.")
    kind = candidate.table.options.layout or layout.kind
    fit = (
        alike
        and kind not in ("pairs", "channels")
        and len({len(part.curves) for part in layout.parts}) == 1
    )
    usual = fit and same_names_are_channels(ids)
    if usual and not stated and few_names_may_be_sensors(ids[0], len(ids)):
        candidate = replace(candidate, doubt="Its blocks may be channels, or samples.")
    for channels in dict.fromkeys([usual, fit and not usual]):
        way: Literal["channels", "curves"] = "channels" if channels else "curves"
        if stated in (None, "alone", way):
            yield replace(
                candidate,
                layout=replace(layout, as_channels=channels),
                options=candidate.options | {"blocks": way},
                variant=candidate.variant or (channels != usual and not stated),
            )


@Rule
def grids_are_alike(one: Axis | None, other: Axis | None) -> bool:
    if one is None or other is None:
        return one is other
    shared = min(one.x.max(), other.x.max()) - max(one.x.min(), other.x.min())
    spans = np.ptp(one.x), np.ptp(other.x)
    rates = sorted(abs(typical(axis.steps)) for axis in (one, other))
    return not rates[0] < 0.7 * rates[1] and bool(
        (min(spans) if one.cells.dates else shared) >= 0.7 * max(spans)
    )


@Rule
def same_names_are_channels(ids: list[list[str]]) -> bool:
    return (
        len(set(ids[0])) == len(ids[0]) > 1
        and len({tuple(map(str.lower, own)) for own in ids}) == 1
    )


@Rule
def few_names_may_be_sensors(ids: list[str], blocks: int) -> bool:
    """As where each block is a trial with 'knee' and 'hip'."""
    return len(ids) <= max(4, blocks) and not names.are_wells(ids)


def titled(sheet: Sheet, parts: list[Part], tops: list[int]) -> tuple[Part, ...]:
    """Each with the nearest short line above its first row that tells it from the others."""
    if len(parts) == 1 or len(parts) != len(tops):
        return tuple(parts)
    above = [sheet.above(top, 12) for top in tops]
    for rows in zip(*above, strict=False):
        if all(np.count_nonzero(sheet.kinds[row] > EMPTY) <= 2 for row in rows):
            titles = [" ".join(filter(None, sheet.row(row))) for row in rows]
            if len(set(titles)) == len(parts):
                return tuple(replace(p, title=t) for p, t in zip(parts, titles, strict=True))
    return tuple(parts)


def varying_text(sheet: Sheet, rows: Indices, columns: Indices) -> Indices:
    """The columns whose words tell the rows apart."""
    rows, columns = sample(rows), columns[:40]
    wordy = columns[(sheet.kinds[np.ix_(rows, columns)] == TEXT).mean(axis=0) > 0.5]
    return lines(*(column for column in wordy.tolist() if sheet.levels(rows, column).max() > 0))
