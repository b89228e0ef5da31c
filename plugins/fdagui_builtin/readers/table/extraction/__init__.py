"""From a sheet and a layout to curves. Nothing is guessed here about where things are."""

import numpy as np

from fdagui.plugin import Dataset, Indices, Note, listing
from fdagui_builtin.readers.table.extraction.cells import axes_for, checked_values, dataset_of
from fdagui_builtin.readers.table.extraction.long import read_long
from fdagui_builtin.readers.table.extraction.wide import curves_on, read_wide, x_along
from fdagui_builtin.readers.table.layout import Layout, Long, Plates, lines, marks
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import GAP, Sheet, letters


def extract(sheet: Sheet, layout: Layout, options: TableOptions) -> Dataset:
    notes = [*sheet.notes, *_left_out(sheet, layout)]
    if isinstance(layout, Long):
        return read_long(sheet, layout, options, notes)
    if isinstance(layout, Plates):
        return _read_plates(sheet, layout, options, notes)
    return read_wide(sheet, layout, options, notes)


def _read_plates(sheet: Sheet, layout: Plates, options: TableOptions, notes: list[str]) -> Dataset:
    values = checked_values(sheet, layout.rows, layout.columns, options, notes, whole_rows=False)
    values = values.reshape(len(layout.tops), -1).T
    rows, column = layout.x or (layout.tops, None)
    _, x, label = x_along(sheet.T, column, rows, lines(), options, notes)
    width = len(layout.columns)
    used = np.flatnonzero(~np.isnan(values).all(axis=1))
    wells = [f"{letters(well // width)}{well % width + 1}" for well in used.tolist()]
    curves = curves_on(x, values[used, None], axes_for(sheet, label), notes)
    return dataset_of(curves, wells, {}, notes)


def _left_out(sheet: Sheet, layout: Layout) -> list[str]:
    """Say which rows and columns were not read, so that none goes unnoticed."""
    rows, columns = (np.zeros(size, dtype=bool) for size in sheet.kinds.shape)
    for marked_rows, marked_columns, _ in marks(layout):
        rows[marked_rows], columns[marked_columns] = True, True
    spare = np.flatnonzero(~columns)
    spare = spare[(sheet.kinds[:, spare][rows] > GAP).sum(axis=0) > 0.2 * rows.sum()]
    top = int(rows.argmax())
    if isinstance(layout, Long):
        rows[layout.header] = True
    elif not isinstance(layout, Plates) and layout.kind == "rows":
        rows[lines(layout.names)] = True
    notes: list[str] = []
    if len(unused := sheet.filled[~rows[sheet.filled]]):
        notes.append(
            Note(
                "rows_left_out",
                f"Left out, as no part of the curves: row {_spans(unused, sheet.filled)}.",
            )
        )
    if len(spare) and not isinstance(layout, Plates):
        called = (sheet.text(top, column) or letters(column) for column in spare.tolist())
        notes.append(
            Note(
                "columns_left_out", f"Columns that are not curves were left out: {listing(called)}."
            )
        )
    return notes


def _spans(rows: Indices, filled: Indices) -> str:
    runs = np.split(rows + 1, np.flatnonzero(np.diff(filled.searchsorted(rows)) > 1) + 1)
    return listing(f"{run[0]} to {run[-1]}" if len(run) > 1 else run[0] for run in runs)
