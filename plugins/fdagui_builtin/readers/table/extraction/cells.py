"""Values, axes and annotations from cells, with a refusal that names any cell at fault."""

from collections.abc import Iterable

import numpy as np

from fdagui.plugin import (
    Ambiguous,
    AnyCurves,
    Array,
    Axes,
    Dataset,
    Indices,
    InputError,
    Note,
    column_from_text,
    counted,
    listing,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import ABSENT, EMPTY, GAP, NUMBER, Sheet
from fdagui_builtin.readers.units import axes_from, declared_labels


def checked_values(
    sheet: Sheet,
    rows: Indices,
    columns: Indices,
    options: TableOptions,
    notes: list[str],
    whole_rows: bool = True,
) -> Array:
    """As (rows, columns) of the file. Refuses text, and rows that stop short unless many do."""
    kinds = sheet.block_kinds(rows, columns)
    if kinds.size and kinds.max() > NUMBER:
        down, across = np.nonzero(kinds > NUMBER)
        words = sheet.texts(rows[down], columns[across])
        gaps = {word.strip().casefold() for word in (options.missing or "").split(",")}
        if (at := next((at for at, w in enumerate(words) if w.casefold() not in gaps), -1)) >= 0:
            fault = not_a_number(sheet, rows[down[at]], columns[across[at]])
            marks = list(dict.fromkeys(words))
            if len(words) < 2 * len(marks) or any(map(names.is_mistyped_number, marks[:20])):
                raise fault
            raise Ambiguous(f"{fault} Or take it as a gap.", "missing", [",".join(marks[:20])])
        notes.append(
            Note(
                "marked_gaps",
                f"Taken as gaps: {counted(len(words), 'cell')} with {listing(set(words))}.",
            )
        )
    short = np.flatnonzero(kinds[:, columns.argmax()] == ABSENT) if whole_rows else rows[:0]
    ragged = len(short) > 1 and short[0] + len(short) == len(rows) and len(columns) > 1
    if 0 < len(short) <= max(1, len(rows) // 10) and not ragged:
        row = rows[short[0]]
        cause = "The file may be cut short" if row == rows[-1] else "A cell may be missing"
        raise InputError(
            f"Row {row + 1} stops after column {np.count_nonzero(sheet.kinds[row])}, but the other "
            f"rows go on to column {columns.max() + 1}. {cause}."
        )
    return sheet.block(rows, columns)


def check_width(sheet: Sheet, rows: Indices, width: int, values: Indices) -> None:
    """Refuse rows that go on past the others: their cells may all be out of place."""
    if not 0 < width < sheet.kinds.shape[1]:
        return
    beyond = sheet.kinds[rows, width] == NUMBER
    if beyond.any() and (not beyond.all() or width - 1 in values):
        row = rows[beyond.argmax()]
        cells = np.flatnonzero(sheet.kinds[row] > EMPTY)[-1] + 1
        raise InputError(
            f"Row {row + 1} has {cells} cells, but the table has only {width} columns, "
            "so its values cannot be placed."
        )


def header_width(headers: list[str]) -> int:
    return max((column for column, header in enumerate(headers, 1) if header), default=0)


def not_a_number(sheet: Sheet, row: int, column: int) -> InputError:
    cell, place = sheet.text(row, column)[:60], sheet.place(row, column)
    if sheet.kinds[row, column] <= GAP:
        return InputError(f"The x value in {place} is missing.")
    return InputError(f"'{cell}' in {place} is not a number. Correct that cell.")


def axes_for(sheet: Sheet, x: str, y: str = "", channels: Iterable[str] = ("",)) -> Axes:
    """Where the table does not label its axes, the lines above it may."""
    wordy = np.flatnonzero(sheet.kinds[:300, 0] > NUMBER)
    first = np.arange(min(2, sheet.kinds.shape[1]))
    above = (" ".join(sheet.texts(row, first)) for row in range(wordy.max(initial=-1) + 1))
    declared = ("", "") if x and y else declared_labels("\n".join(above))
    return axes_from(x or declared[0], y or declared[1], channels)


def dataset_of(
    curves: AnyCurves, ids: list[str], cells: dict[str, list[str]], notes: list[str]
) -> Dataset:
    if any(ids) and not all(ids):
        notes.append(Note("unnamed_curves", "Curves that have no id are named by their position."))
    ids = [cell or str(row) for row, cell in enumerate(ids, 1)]
    columns = {name: column_from_text(texts) for name, texts in cells.items()}
    for name, column in columns.items():
        if column.dtype.kind == "U" and (marks := set(np.array(cells[name])[column == ""]) - {""}):
            notes.append(
                Note(
                    "missing_labels", f"In '{name}', {listing(sorted(marks))} was read as missing."
                )
            )
    return Dataset(curves, tuple(ids), columns, tuple(dict.fromkeys(notes)))
