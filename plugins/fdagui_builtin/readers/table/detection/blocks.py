"""The blocks of numbers in a sheet, and which of them are alike enough to be one table."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fdagui.plugin import Indices, InputError, Mask, Task
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.measures import SAMPLE, sample
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.options import TableOptions, stated_columns
from fdagui_builtin.readers.table.sheet import DATE, EMPTY, GAP, NUMBER, TEXT, Sheet

_MOST_BLOCKS = 50_000
_MOST_SHAPES = 200


@dataclass(frozen=True, eq=False)
class Block:
    """Rows of numbers that follow each other. A header that holds numbers is among them."""

    rows: Indices
    columns: Indices
    """Those that are not blank."""
    numeric: Indices
    """Those that hold mostly numbers."""
    size: int
    """How many numbers it holds."""


@dataclass(frozen=True, eq=False)
class Table:
    """Blocks of one shape."""

    sheet: Sheet
    blocks: tuple[Block, ...]
    options: TableOptions

    @cached_property
    def largest(self) -> Block:
        return max(self.blocks, key=lambda block: block.size)

    @cached_property
    def rows(self) -> Indices:
        return np.concatenate([block.rows for block in self.blocks])

    @cached_property
    def columns(self) -> Indices:
        return np.unique(np.concatenate([block.columns for block in self.blocks]))

    @cached_property
    def numeric(self) -> Indices:
        return np.unique(np.concatenate([block.numeric for block in self.blocks]))

    def but_labels(self, columns: Indices, headers: list[str]) -> Indices:
        stated = stated_columns(self.options.label_columns, headers)
        return columns[~np.isin(columns, stated)] if stated else columns

    @property
    def stated_header(self) -> list[int] | None:
        """The header row that the user gave, as a list of one or none."""
        stated = self.options.header_row
        return None if stated is None else [stated - 1][:stated]


def find_blocks(sheet: Sheet, options: TableOptions, task: Task) -> list[Block]:
    """One pass over the kinds of the cells; all else in detection looks at samples."""
    top = max(options.header_row or 0, (options.first_row or 1) - 1)
    rows = sheet.filled[slice(*sheet.filled.searchsorted([top, options.last_row or np.inf]))]
    if not len(rows):
        raise InputError(f"It has nothing in the rows that were named, from row {top + 1} on.")
    kinds = sheet.kinds if len(rows) == len(sheet.kinds) else sheet.kinds[rows]
    counts = np.einsum("ij->i", (kinds >= GAP) & (kinds <= DATE), dtype=np.intp)
    cuts = np.diff(counts > 0)
    for at in np.flatnonzero((np.diff(rows) > 1) & ~cuts)[:SAMPLE].tolist():
        cuts[at] = shape_changes_at_a_blank_row(kinds[at], kinds[at + 1])
    if options.last_row and (options.header_row or options.first_row):
        ends = [int((counts > 0).argmax()), len(rows)]
    elif len(ends := [0, *(np.flatnonzero(cuts) + 1).tolist(), len(rows)]) > 2 * _MOST_BLOCKS:
        raise InputError(f"It has more than {_MOST_BLOCKS:,} separate blocks of numbers.")
    blocks = []
    for run in (slice(*pair) for pair in pairwise(ends) if counts[pair[0]]):
        task.check()
        blocks += _blocks_in(sheet, rows[run], counts[run])
    return blocks


def _blocks_in(sheet: Sheet, rows: Indices, counts: Indices) -> list[Block]:
    """A run of rows, less those that merely have a number in them, such as 'Scans: 16'."""
    held = np.cumsum(np.bincount(counts) * np.arange(counts.max() + 1))
    typical = int(np.searchsorted(held, held[-1] / 2, side="right"))
    member = counts >= max(min(typical, 2), typical / 2)
    if typical == 1:
        member = np.count_nonzero(sheet.block_kinds(rows) > EMPTY, axis=1) == 1
        member |= member.mean() < 0.5
    kinds = sheet.kinds[seen := sample(rows[member])]
    numbers, texts = ((kinds >= GAP) & (kinds <= DATE)).sum(axis=0), (kinds == TEXT).sum(axis=0)
    numeric = (numbers > texts) & (kinds > GAP).any(axis=0)
    for column in np.flatnonzero((texts >= numbers) & (kinds == NUMBER).any(axis=0)).tolist():
        words = sheet.codes[seen, column][kinds[:, column] == TEXT]
        numeric[column] = one_word_marks_an_overflow(words, numeric[:column])
    if not numeric.any():
        return []
    for at in np.flatnonzero(~member).tolist():
        member[at] = short_row_belongs(sheet, rows[at], numeric)
    blocks = []
    for start, stop in np.flatnonzero(np.diff(member, prepend=False, append=False)).reshape(-1, 2):
        while start < stop and typical > 1 and title_or_units_lead(sheet.kinds[rows[start]]):
            start += 1
        if start < stop:
            own = rows[start:stop]
            columns = np.flatnonzero(np.einsum("ij->j", sheet.block_kinds(own) > GAP))
            found = columns[numeric[columns] | (kinds[:, columns] <= GAP).all(axis=0)]
            found = found[(sheet.kinds[np.ix_(sample(own), found)] != TEXT).any(axis=0)]
            blocks.append(Block(own, columns, found, int(counts[start:stop].sum())))
    return [block for block in blocks if len(block.numeric)]


def find_tables(sheet: Sheet, blocks: list[Block], options: TableOptions) -> list[Table]:
    """The largest first."""
    groups: list[list[Block]] = []
    for block in sorted(blocks, key=lambda block: -block.size):
        if group := next((g for g in groups if blocks_are_alike(g[0], block)), None):
            group.append(block)
        elif len(groups) < _MOST_SHAPES:
            groups.append([block])
    groups.sort(key=lambda group: -sum(block.size for block in group))
    return [Table(sheet, tuple(sorted(g, key=lambda b: int(b.rows[0]))), options) for g in groups]


@Rule
def shape_changes_at_a_blank_row(before: Mask, after: Mask) -> bool:
    sizes = sorted(np.count_nonzero(kinds > EMPTY) for kinds in (before, after))
    return bool(before[0] != after[0] or sizes[0] < 0.7 * sizes[1])


@Rule
def short_row_belongs(sheet: Sheet, row: int, numeric: Mask) -> bool:
    """It is a sparse curve, or has a slip in it, unless a word stands where numbers begin."""
    kinds, first = sheet.kinds[row], int(numeric.argmax())
    if kinds[first] == TEXT:
        complete = np.count_nonzero(kinds > EMPTY) >= max(3, numeric.sum()) and numeric.sum() > 1
        return bool(complete) or names.is_mistyped_number(sheet.text(row, first))
    return bool(np.isin(kinds[numeric], (GAP, NUMBER, DATE)).any())


@Rule
def one_word_marks_an_overflow(words: Indices, numeric_before: Mask) -> bool:
    """A well that is off the scale for most of a run is still a column of numbers."""
    return len(words) > 1 and not np.ptp(words) and bool(numeric_before.any())


@Rule
def title_or_units_lead(kinds: Indices) -> bool:
    """A lone number, or a row whose only marks in the place of numbers are dashes."""
    return (kinds > EMPTY).sum() == 1 or not ((kinds == NUMBER) | (kinds == DATE)).any()


@Rule
def blocks_are_alike(one: Block, other: Block) -> bool:
    if one.columns[0] != other.columns[0] or one.numeric[0] != other.numeric[0]:
        return False
    shared = len(np.intersect1d(one.numeric, other.numeric, assume_unique=True))
    return shared >= 0.6 * max(len(one.numeric), len(other.numeric))
