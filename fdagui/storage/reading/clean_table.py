"""Writing a Dataset as a table that any program can open."""

import csv
import re
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from typing import BinaryIO

import numpy as np

from fdagui.data import Curves, Dataset, InputError
from fdagui.data.columns import cell_text
from fdagui.data.formulas import escape_formula
from fdagui.files import AnyPath, replacing, suffix_of
from fdagui.plugin.task import Monitor

Row = list[str | float]

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_PLAIN_X_NAMES = ("t", "time", "wavelength", "wavenumber", "frequency")
"""Any other is written as x, so that the column is known again."""
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384


def write_clean_table(data: Dataset, path: AnyPath, monitor: Monitor | None = None) -> None:
    """id, the annotations, then ascending x with its unit. Long form for own x or channels.

    The file is .csv, .tsv, .txt or .xlsx. An existing one is replaced only once all is written.
    """
    suffix, monitor = suffix_of(path, SUFFIXES), monitor or Monitor()
    monitor.expect(len(data))
    wide = isinstance(data.curves, Curves) and data.curves.channels == 1 and len(data.curves.x) > 1
    rows = (_wide_rows if wide else _long_rows)(data, monitor)
    with replacing(path) as draft:
        if suffix == ".xlsx":
            _write_workbook(rows, draft)
        else:
            _write_text(rows, draft, "," if suffix == ".csv" else "\t", _is_ascii(data))


def _annotations(data: Dataset, taken: list[str]) -> tuple[Row, list[Row]]:
    """Headers that cannot be taken for x or for one of `taken`, and each curve's cells."""
    folded = [name.casefold() for name in taken]
    headers: Row = [
        f"{name} (annotation)"
        if name.casefold() in folded or re.fullmatch(r"[-+.,\deE]*\d[-+.,\deE]*", name)
        else name
        for name in data.columns
    ]
    columns = [column.tolist() for column in data.columns.values()]
    return headers, [[column[row] for column in columns] for row in range(len(data))]


def _wide_rows(data: Dataset, monitor: Monitor) -> Iterator[Row]:
    headers, cells = _annotations(data, ["id"])
    unit = data.curves.axes.x_unit
    yield ["id", *headers, *(f"{cell_text(x)} {unit}" if unit else x for x in data.x.tolist())]
    for id, own, values in zip(data.ids, cells, data.values, strict=True):
        monitor.advance(1, "Writing the table")
        yield [id, *own, *values.tolist()]


def _long_rows(data: Dataset, monitor: Monitor) -> Iterator[Row]:
    axes = data.curves.axes
    x_name = axes.x_name if axes.x_name in _PLAIN_X_NAMES else "x"
    x_header = replace(axes, x_name=x_name).x_label
    keys = ["channel"] * (len(axes.channels) > 1) + [x_header, "value"]
    headers, cells = _annotations(data, ["id", "channel", x_name, *keys])
    yield ["id", *headers, *keys]
    seen: Counter[str] = Counter()
    for row, id in enumerate(data.ids):
        monitor.advance(1, "Writing the table")
        # In long form, curves with one id would become one curve.
        seen[id] += 1
        start = [id if seen[id] == 1 else f"{id} ({seen[id]})", *cells[row]]
        x, layers = data.curves.curve(row)
        for channel, values in zip(axes.channels, layers, strict=True):
            own = [*start, channel] if len(layers) > 1 else start
            yield from ([*own, *point] for point in zip(x.tolist(), values.tolist(), strict=True))


def _is_ascii(data: Dataset) -> bool:
    axes = data.curves.axes
    cells = (cell for c in data.columns.values() if c.dtype.kind == "U" for cell in c.tolist())
    return all(map(str.isascii, (*data.ids, *data.columns, *axes.channels, axes.x_unit, *cells)))


def _write_text(rows: Iterator[Row], file: BinaryIO, separator: str, ascii: bool) -> None:
    # Without a byte order mark, Excel garbles accents.
    text = TextIOWrapper(file, "utf-8" if ascii else "utf-8-sig", newline="")
    try:
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        writer.writerows(map(_as_text, row) for row in rows)
    finally:
        text.detach()


def _as_text(cell: str | float) -> str:
    return escape_formula(cell) if isinstance(cell, str) else cell_text(cell)


def _write_workbook(rows: Iterator[Row], file: BinaryIO) -> None:
    from xlsxwriter.exceptions import FileCreateError

    # A zip that fails on the disk would complain again when it is freed.
    packed = BytesIO()
    try:
        _fill_workbook(rows, packed)
    except FileCreateError as error:
        # Let the library's unfinished zip be freed while its stream is still open.
        traceback.clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    file.write(packed.getbuffer())


def _fill_workbook(rows: Iterator[Row], file: BinaryIO) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Curves")
        for at, row in enumerate(rows):
            if at >= _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
                raise InputError("The table is too large for an Excel sheet. Save it as .csv.")
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(at, column, cell)
                elif np.isfinite(cell):
                    sheet.write_number(at, column, cell)
