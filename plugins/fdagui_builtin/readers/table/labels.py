"""A sheet as a plain table of labels."""

import numpy as np

from fdagui.plugin import InputError
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.plate_maps import plate_maps
from fdagui_builtin.readers.table.sheet import ABSENT, EMPTY, TEXT, Sheet, letters


def label_table(sheet: Sheet) -> dict[str, list[str]]:
    """Text by column name. The header is the first row that is as full as the rows below it."""
    counts = np.count_nonzero(sheet.kinds > EMPTY, axis=1)
    rows = np.flatnonzero(counts)
    if len(rows) < 2:
        return {}
    if plates := plate_maps(sheet):
        return plates
    everywhere = np.arange(sheet.kinds.shape[1])
    full = rows[counts[rows] >= max(2, np.median(counts[rows]) - 1)][:30].tolist()
    if not full:
        return {}
    known = [
        row for row in full[:8] if any(map(names.is_about_samples, sheet.texts(row, everywhere)))
    ]
    # Details of the export stand apart from the table, above a blank row.
    apart = [row for row in full[:8] if row and not counts[row - 1] and row < rows[len(rows) // 2]]
    wordy = [
        row for row in apart if (sheet.kinds[row] == TEXT).sum() == counts[row] >= counts[full[0]]
    ]
    header = next(
        iter([row for row in known if counts[row] >= np.median(counts[rows])] + wordy + full)
    )
    headers = sheet.texts(header, everywhere)
    rows = rows[rows > header]
    if sheet.kinds[header, -1] == ABSENT:
        long = rows[sheet.kinds[rows, -1] > EMPTY]
        if len(long) == len(rows):
            headers = ["", *headers[:-1]]
        elif len(long):
            raise InputError(f"Row {long[0] + 1} has more cells than the header.")
    table: dict[str, list[str]] = {}
    for column, name in enumerate(headers):
        if (sheet.kinds[rows, column] > EMPTY).any():
            spelled = names.id_rank(name) > 1
            cells = sheet.texts(rows, column) if spelled else sheet.plain_texts(rows, column)
            table[names.unused(name or f"column {letters(column)}", table)] = cells
    return table
