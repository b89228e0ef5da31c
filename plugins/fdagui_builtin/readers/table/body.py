"""Where the data of a sheet are, between its titles and its footers."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fdagui.plugin import Indices, InputError, Mask, Role, Task, Value, listing, unknown
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import (
    ABSENT,
    DATE,
    EMPTY,
    GAP,
    NUMBER,
    TEXT,
    Sheet,
    letters,
)


class NoCurves(InputError):
    """The sheet holds something else, such as labels or remarks."""


@dataclass
class Body:
    """A sheet's block of data, and a record of what has been made of it so far."""

    sheet: Sheet
    options: TableOptions
    task: Task
    rows: Indices
    """The block's rows, without blank ones. Headers that are numbers are among them."""
    filled: Indices
    """All the rows of the sheet that are not blank."""
    numeric: Mask
    """For each column of the sheet, whether the block has mostly numbers there."""
    notes: list[str] = field(default_factory=list)
    guesses: dict[str, Value] = field(default_factory=dict)
    marks: list[tuple[Indices, Indices, Role]] = field(default_factory=list)

    @cached_property
    def columns(self) -> Indices:
        """The columns that are not blank."""
        return np.flatnonzero((self.sheet.kinds[self.rows] > EMPTY).any(axis=0))

    @cached_property
    def numeric_columns(self) -> Indices:
        return np.flatnonzero(self.numeric)

    def above(self, row: int, most: int) -> list[int]:
        """The rows that are not blank, nearest first."""
        return [int(near) for near in self.filled[self.filled < row][: -most - 1 : -1]]

    def below(self, header: int | None) -> Indices:
        """The rows from a header to the end of the block."""
        top = self.rows[0] if header is None else header + 1
        rows: Indices = self.filled[(self.filled >= top) & (self.filled <= self.rows[-1])]
        return rows

    def stated_header(self) -> list[int] | None:
        """The header row that the user gave, as a list of one or none."""
        stated = self.options.header_row
        return None if stated is None else [stated - 1][:stated]

    def headers(self, row: int | None) -> list[str]:
        width = self.sheet.kinds.shape[1]
        if row is None:
            return [""] * width
        cells = self.sheet.texts(row, np.arange(width))
        return [cells[0].removeprefix("# "), *cells[1:]]

    def column(self, given: str, headers: list[str]) -> int:
        """The column that the user means by a header or by letters."""
        wanted = given.strip().casefold()
        for spellings in (headers, map(letters, range(len(headers)))):
            for column, spelling in enumerate(spellings):
                if spelling.casefold() == wanted:
                    return column
        raise unknown("column", given, filter(None, headers))

    def stated_columns(self, given: str | None, headers: list[str]) -> list[int] | None:
        """None if the user said nothing; empty for 'none'. Takes 'a,b' and 'C:R'."""
        if given is None or given.casefold() == "none":
            return None if given is None else []
        if given in headers:
            return [headers.index(given)]
        columns: list[int] = []
        for part in given.split(","):
            ends = [self.column(end, headers) for end in part.split(":", 1)]
            columns += range(min(ends), max(ends) + 1)
        return list(dict.fromkeys(columns))

    def mark(self, sheet: Sheet, rows: object, columns: object, role: Role) -> None:
        lines = [np.array(line, dtype=np.intp, ndmin=1) for line in (rows, columns)]
        self.marks.append((lines[sheet.turned], lines[not sheet.turned], role))

    def note_outside(self, first: int, last: int) -> None:
        """Say which rows were left out, so that none goes unnoticed."""
        self.guesses["last_row"] = int(last) + 1
        for rows, place in (
            (self.filled[self.filled < first], "Above"),
            (self.filled[self.filled > last], "Below"),
        ):
            if len(rows):
                span = f"rows {rows[0] + 1} to" if len(rows) > 1 else "row"
                self.notes.append(f"{place} the table, and left out: {span} {rows[-1] + 1}.")

    def without_repeats(self, rows: Indices, headers: list[int]) -> Indices:
        """Drop copies of the header rows, as joining files end to end leaves them."""
        sheet, copy = self.sheet, np.zeros(len(rows), dtype=bool)
        for header in headers:
            alike = rows
            for column in np.flatnonzero(sheet.kinds[header] > EMPTY)[:40]:
                alike = alike[sheet.kinds[alike, column] == sheet.kinds[header, column]]
                same = sheet.numbers[alike, column] == sheet.numbers[header, column]
                if sheet.kinds[header, column] != NUMBER:
                    same = sheet.word_codes(alike, column) == sheet.word_codes(header, column)
                alike = alike[same]
            copy |= np.isin(rows, alike)
        if copy.any():
            self.notes.append(
                f"Repeats of the header were left out: row {listing(rows[copy] + 1)}."
            )
        return np.asarray(rows[~copy])

    def without_summaries(self, sheet: Sheet, rows: Indices, columns: Indices) -> Indices:
        """Drop last rows that are called 'Total' or 'Mean' in one of `columns`."""
        left_out = []
        for row in rows[:0:-1][:8]:
            found = [cell for cell in sheet.texts(row, columns[:4]) if names.is_summary(cell)]
            if not found:
                break
            left_out.append(f"'{found[0]}' in {sheet.line(row)}")
        kept = rows[: len(rows) - len(left_out)]
        # Where 'min' or 'mean' recurs it is a label.
        others = {cell for row in kept[-50:] for cell in sheet.texts(row, columns[:4])}
        if not left_out or any(map(names.is_summary, others)):
            return rows
        self.notes.append(f"Left out as a summary of the others: {listing(left_out[::-1])}.")
        return kept

    def check_values(self, rows: Indices, columns: Indices, ragged: bool = True) -> None:
        """Refuse text among the values, and rows that stop short unless many do."""
        kinds = self.sheet.kinds[rows][:, columns]
        if kinds.size and kinds.max() > NUMBER:
            row, column = np.unravel_index(np.argmax(kinds > NUMBER), kinds.shape)
            raise self.not_a_number(rows[row], columns[column])
        short = rows[self.sheet.kinds[rows, columns.max()] == ABSENT]
        if len(short) and (not ragged or len(short) <= max(1, len(rows) // 10)):
            cells = np.count_nonzero(self.sheet.kinds[short[0]])
            cause = "The file may be cut short" if short[0] == rows[-1] else "A cell may be missing"
            raise InputError(
                f"Row {short[0] + 1} stops after column {cells}, but the other rows go on to "
                f"column {columns.max() + 1}. {cause}."
            )

    def check_width(self, rows: Indices, headers: list[str], columns: Indices) -> None:
        """Refuse rows that go on past the header: their cells may all be out of place."""
        last = max((column for column, header in enumerate(headers) if header), default=-1)
        beyond = (self.sheet.kinds[rows, last + 1 :] > EMPTY).any(axis=1)
        if last < 0 or not beyond.any():
            return
        numbers = (self.sheet.kinds[rows, last + 1] == NUMBER).any()
        if numbers and (not beyond.all() or last in columns):
            row = rows[beyond.argmax()]
            cells = np.flatnonzero(self.sheet.kinds[row] > EMPTY)[-1] + 1
            raise InputError(
                f"Row {row + 1} has {cells} cells, but the header has only {last + 1}, "
                "so its values cannot be placed."
            )

    def not_a_number(self, row: int, column: int) -> InputError:
        cell, place = self.sheet.text(row, column)[:60], self.sheet.place(row, column)
        if self.sheet.kinds[row, column] <= GAP:
            return InputError(f"The x value in {place} is missing.")
        return InputError(f"'{cell}' in {place} is not a number. Correct that cell.")


def find_body(sheet: Sheet, options: TableOptions, task: Task) -> Body:
    kinds = sheet.kinds[: options.last_row]
    filled = np.flatnonzero(kinds.max(axis=1, initial=ABSENT) > EMPTY)
    if not len(filled):
        raise NoCurves("It is empty.")
    if options.header_row and options.header_row > filled[-1]:
        raise InputError(f"There is nothing below row {options.header_row}.")
    rows = filled[filled >= (options.header_row or 0)]
    kinds = kinds if len(rows) == len(kinds) else kinds[rows]
    numbers, texts = (kinds >= GAP) & (kinds <= DATE), kinds == TEXT
    counts = np.count_nonzero(numbers, axis=1)
    if not (kinds == NUMBER).any():
        raise NoCurves("It has no numbers, so there are no curves in it.")
    # The row that holds the median number; titles hold few.
    held = np.cumsum(np.bincount(counts) * np.arange(counts.max() + 1))
    typical = int(np.searchsorted(held, held[-1] / 2, side="right"))
    core = counts >= max(min(typical, 2), typical / 2)
    numeric = numbers[core].sum(axis=0) > texts[core].sum(axis=0)
    if not numeric.any():
        raise NoCurves("It has no column of numbers, so there are no curves in it.")
    leads = numbers[:, numeric.argmax()]
    sizes = np.count_nonzero(kinds > EMPTY, axis=1)
    # A missing value leaves a row one cell short.
    complete = sizes >= max(3, np.median(sizes[core]) - 1)
    # Ids such as 101, 102 and 103b make the first column only look like one of numbers.
    skipped = int(numeric.sum() > 2 and texts[core, 0][2:-2].any())
    clean = ~(texts & numeric)[:, skipped:].any(axis=1)
    member = core | leads | (((kinds == NUMBER) & numeric).any(axis=1) & (clean | complete))
    first, last = _span(member, core, counts, typical)
    after_blank = np.r_[False, np.diff(rows) > 1]
    lone = (sizes == 1) & (typical > 1)
    while first < last and not core[first] and (lone[first] or after_blank[first + 1]):
        first += 1
    while last > first and not core[last] and after_blank[last]:
        last -= 1
    if options.last_row:
        last = len(rows) - 1
    return Body(sheet, options, task, rows[first : last + 1], filled, numeric, list(sheet.notes))


def _span(member: Mask, core: Mask, counts: Indices, typical: int) -> tuple[int, int]:
    """From the first to the last stretch of rows that is too substantial to be a title."""
    starts, stops = np.flatnonzero(np.diff(member, prepend=False, append=False)).reshape(-1, 2).T

    def totals(values: Indices | Mask) -> Indices:
        running = np.r_[0, np.cumsum(values)]
        within: Indices = running[stops] - running[starts]
        return within

    weights = totals(counts * core)
    full = totals(core & (counts >= 0.8 * typical))
    substantial = (weights == weights.max()) | (full >= (1 if typical > 5 else 5))
    # One or two rows that a slip of the keyboard has cut off from the rest are still data.
    regular = (totals(counts == typical) == stops - starts) & (typical > 1)
    for step in (1, -1):
        near = np.r_[False, starts[1:] - stops[:-1] == 1]
        beside = np.roll(substantial, step) & (near if step == 1 else np.roll(near, -1))
        between = counts[np.clip(starts - 1 if step == 1 else stops, 0, len(counts) - 1)]
        substantial |= regular & beside & (between == typical - 1)
    return int(starts[substantial][0]), int(stops[substantial][-1]) - 1
