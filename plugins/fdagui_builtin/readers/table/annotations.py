"""Ids and annotation columns from the cells beside the curves."""

import numpy as np

from fdagui.plugin import AnyCurves, Dataset, Indices, column_from_text, listing
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.body import Body
from fdagui_builtin.readers.table.sheet import DATE, GAP, NUMBER, Sheet, letters
from fdagui_builtin.readers.table.x_values import is_counter


def find_id(sheet: Sheet, rows: Indices, headers: dict[int, str]) -> int | None:
    """The column that names the curves."""

    def distinct(column: int) -> bool:
        levels = sheet.levels(rows, column)
        return bool(len(np.unique(levels[levels >= 0])) == (levels >= 0).sum() > 0.9 * len(rows))

    for column in sorted(headers, key=lambda column: -names.id_rank(headers[column])):
        rank = names.id_rank(headers[column])
        if rank == 3 or (rank and distinct(column)):
            return column
    leading = [column for column in list(headers)[:2] if not names.is_label(headers[column])]
    for column in leading:
        text = (sheet.kinds[rows, column] >= DATE).any()
        if text and distinct(column) and (len(rows) > 3 or not headers[column]):
            return column
    for column in leading[:1]:
        # With no headers at all, a first column of numbers may well be what is to be predicted.
        unnamed = not any(headers.values()) and not is_counter(sheet.numbers[rows, column])
        spelled = any(cell.startswith("00") for cell in sheet.texts(rows[:100], column))
        if names.is_index(headers[column]) and distinct(column) and (spelled or not unnamed):
            return column
    return None


def annotated(
    body: Body,
    sheet: Sheet,
    curves: AnyCurves,
    rows: Indices,
    headers: dict[int, str],
    id_column: int | None,
) -> Dataset:
    """`curves`, with a row of the sheet for each and an annotation for each of `headers`."""
    cells: dict[str, list[str]] = {}
    for column, header in headers.items():
        role = "id" if column == id_column else "annotation"
        if role == "annotation" and _is_noise(sheet, rows, column, header):
            continue
        body.mark(sheet, rows, column, "id" if column == id_column else "annotation")
        if role == "annotation":
            name = header or (f"row {column + 1}" if sheet.turned else f"column {letters(column)}")
            cells[unused_name(name, cells)] = sheet.plain_texts(rows, column)
    ids = [""] * len(rows) if id_column is None else sheet.texts(rows, id_column)
    return dataset_of(body, curves, ids, cells)


def dataset_of(
    body: Body, curves: AnyCurves, ids: list[str], cells: dict[str, list[str]]
) -> Dataset:
    if any(ids) and not all(ids):
        body.notes.append("Curves that have no id are named by their position.")
    ids = [cell or str(row) for row, cell in enumerate(ids, 1)]
    columns = {name: column_from_text(texts) for name, texts in cells.items()}
    for name, column in columns.items():
        if column.dtype.kind == "U" and (marks := set(np.array(cells[name])[column == ""]) - {""}):
            body.notes.append(f"In '{name}', {listing(sorted(marks))} was read as missing.")
    return Dataset(curves, tuple(ids), columns, tuple(body.notes))


def unused_name(name: str, taken: dict[str, list[str]]) -> str:
    copies = (name if copy == 1 else f"{name} ({copy})" for copy in range(1, len(taken) + 2))
    return next(copy for copy in copies if copy not in taken)


def _is_noise(sheet: Sheet, rows: Indices, column: int, header: str) -> bool:
    """Blank columns with no header, and the row numbers that pandas and R add."""
    kinds = sheet.kinds[rows, column]
    if header and not header.lower().startswith("unnamed"):
        return False
    if (kinds <= GAP).all():
        return True
    numbers = sheet.numbers[rows, column]
    whole = (kinds == NUMBER).all() and (numbers == numbers.round()).all()
    return bool((column == 0 or header) and whole and len(set(numbers)) == len(rows) > 2)
