"""The ways in which sheets can be read, best first, and whether the best is beyond doubt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fdagui.plugin import InputError, Task, Value, counted
from fdagui_builtin.readers.table.detection import in_columns, in_rows, long, plates
from fdagui_builtin.readers.table.detection.blocks import Block, Table, find_blocks, find_tables
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.evidence import SMOOTH, score
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.layout import NoCurves
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import NUMBER, Sheet

_SURE, _LEAD = 3, 2
"""The points that a reading needs to open unasked, and by how many it must beat every rival."""
_MINOR = 0.04
"""A table with a smaller share of the numbers is not looked at."""
_UNUSUAL = ("none", "alone")
_MOST_TABLES, _MOST_ALONE = 8, 4


@dataclass(frozen=True)
class Detected:
    candidates: list[Candidate]
    """Best first. The options of each are just those that tell it from the others."""
    doubt: str
    """Why the user must choose; empty if the first will do."""
    guesses: dict[str, Value]
    """All the options of the first."""


def detect(sheets: list[Sheet], options: TableOptions, task: Task) -> Detected:
    if not (sheets := [sheet for sheet in sheets if len(sheet.filled)]):
        raise NoCurves("It is empty.")
    blocks = [find_blocks(sheet, options, task) for sheet in sheets]
    if not (total := sum(block.size for own in blocks for block in own)):
        raise NoCurves("It has no numbers, so there are no curves in it.")
    found, faults = [], list[InputError]()
    for sheet, own in zip(sheets, blocks, strict=True):
        for candidate in _candidates(sheet, own, options, total, faults):
            task.check()
            candidate.score = score(candidate)
            if options.layout in (None, candidate.layout.kind):
                candidate.options = (
                    {"sheet": sheet.title} if sheet.title else {}
                ) | candidate.options
                found.append(candidate)
    stated = options.layout or options.x_column or options.value_columns
    every, found = (
        found,
        [c for c in found if stated or c.score > 0 or large_table_is_worth_asking_about(c)],
    )
    if not (main := [candidate for candidate in found if not candidate.variant]):
        raise faults[0] if faults else _no_curves(options)
    best = max(main, key=lambda candidate: candidate.score + np.log2(candidate.size))
    rivals = [c for c in main if c is not best and _is_a_rival(best, c, options)]
    # After the rivals come other uses of the same cells, and then the rest.
    found.sort(
        key=lambda c: (c is not best, c not in rivals, c.variant and c.score < best.score, -c.score)
    )
    doubt = (
        "It can be read in several ways."
        if rivals
        else ""
        if stated
        else _doubt(best, total, options)
    )
    found = [c for c in found if doubt or c.score >= min(_SURE, best.score)]
    return Detected([_told_apart(c, found, every) for c in found], doubt, best.options)


def _candidates(
    sheet: Sheet, blocks: list[Block], options: TableOptions, total: int, faults: list[InputError]
) -> Iterator[Candidate]:
    # Sections are counted without the odd numbers among the settings, which come and go.
    sections = [block for block in blocks if block.size > (8 if len(block.rows) > 2 else 40)]
    tables = find_tables(sheet, blocks, options)
    if options.section:
        if options.section > len(sections):
            faults.append(InputError(f"It has only {counted(len(sections), 'section')}."))
            return
        chosen = sections[options.section - 1]
        tables = [table for table in tables if chosen in table.blocks]
    elif options.header_row or options.first_row:
        tables = [table for table in tables if blocks[0] in table.blocks]
    else:
        tables = [t for t in tables if sum(block.size for block in t.blocks) >= _MINOR * total]
    for table in tables[:_MOST_TABLES]:
        own = [block for block in table.blocks if block in sections[:1000]] or [table.largest]
        if options.blocks == "alone":
            ways = [replace(table, blocks=(chosen if options.section else own[0],))]
        else:
            largest = sorted(own, key=lambda block: -block.size)[: _MOST_ALONE * (len(own) > 1)]
            ways = [table, *(replace(table, blocks=(b,)) for b in largest if not options.blocks)]
        read: set[Block] = set()
        for way in ways:
            for candidate in _in_table(way, blocks if way is table else [], faults):
                first = next((b for b in candidate.blocks if b in sections[:1000]), None)
                place: dict[str, Value] = {"section": sections.index(first) + 1} if first else {}
                if way is table and not candidate.variant and score(candidate) >= _SURE:
                    read.update(candidate.blocks)
                elif way is not table:
                    place["blocks"] = "alone"
                    candidate.variant |= way.largest in read
                candidate.options |= place
                yield candidate


def _in_table(table: Table, blocks: list[Block], faults: list[InputError]) -> Iterator[Candidate]:
    finders: dict[str, Callable[[Table], Iterator[Candidate]]] = {
        "plates": partial(plates.candidates, blocks=blocks),
        "rows": in_rows.candidates,
        "long": long.candidates,
        "columns pairs channels": in_columns.candidates,
    }
    options = table.options
    for kinds, find in finders.items():
        idle = (options.x_column and kinds == "rows") or (
            options.channel_column and "pairs" in kinds
        )
        if options.layout in kinds.split() or not (options.layout or idle):
            try:
                yield from find(table)
            except InputError as fault:
                faults.append(fault)


def _no_curves(options: TableOptions) -> InputError:
    if options.layout:
        return NoCurves(f"No curves were found in the layout '{options.layout}'.")
    return NoCurves(
        "It has no curves: no values stand beside a row or column of x, and none follow each other "
        "in order. A table of labels goes with the curves as --labels."
    )


def _is_a_rival(best: Candidate, other: Candidate, options: TableOptions) -> bool:
    if set(other.blocks) & set(best.blocks):
        return not options.layout and scores_are_close(best, other)
    return other_numbers_look_like_curves(best, other)


@Rule
def large_table_is_worth_asking_about(candidate: Candidate) -> bool:
    """Noisy curves with no headers earn no points either way."""
    return candidate.score == 0 and min(candidate.curves, candidate.points) >= 12


@Rule
def scores_are_close(best: Candidate, other: Candidate) -> bool:
    return other.score > best.score - _LEAD


@Rule
def other_numbers_look_like_curves(best: Candidate, other: Candidate) -> bool:
    smooth = other.along < SMOOTH and other.ordered
    close = smooth or other.score > best.score - _LEAD
    return other.points > 5 and other.size > _MINOR * best.size and close and other.score > 0


def _doubt(best: Candidate, total: int, options: TableOptions) -> str:
    chosen = options.section or options.blocks or options.header_row or options.first_row
    if not chosen and most_numbers_are_left_out(best, total):
        return "Most of its numbers would be left out."
    if values_do_not_look_like_curves(best) and options.header_row is None:
        return "Its numbers do not clearly look like curves."
    if settings_stand_above_a_lone_column(best):
        return "It has one column of values, and no x."
    return best.doubt


@Rule
def most_numbers_are_left_out(best: Candidate, total: int) -> bool:
    return best.size < total / 3 and total - best.size > 200


@Rule
def values_do_not_look_like_curves(best: Candidate) -> bool:
    unordered = best.axis is None and (not best.along < 0.75 or best.across < best.along / 2)
    return (best.score < _SURE or unordered) and not long_signal_may_be_noisy(best)


@Rule
def long_signal_may_be_noisy(best: Candidate) -> bool:
    return best.axis is None and best.points > 100 * best.curves


@Rule
def settings_stand_above_a_lone_column(best: Candidate) -> bool:
    """They may give its x values, or say that it holds several curves."""
    above = best.table.sheet.kinds[: best.blocks[0].rows[0]] == NUMBER
    return best.axis is None and best.curves == 1 and bool(above.sum() > 4)


def _told_apart(candidate: Candidate, listed: list[Candidate], every: list[Candidate]) -> Candidate:
    """With as few options as will do, so that they also suit other files of its shape."""
    own = candidate.options
    needed = {"layout", *(name for name in ("x_column", "blocks") if own.get(name) in _UNUSUAL)}
    needed |= {"x_column"} if candidate.variant else set()
    for name in ("sheet", "section", "blocks", "x_column", "header_row", "value_columns"):
        alike = [c for c in listed if all(c.options.get(n) == own.get(n) for n in needed)]
        if name in ("sheet", "section"):
            alike = every
        elif alike[0] is candidate and not candidate.variant:
            break
        if name in own and any(other.options.get(name) != own[name] for other in alike):
            needed.add(name)
    return replace(candidate, options={name: own[name] for name in own if name in needed})
