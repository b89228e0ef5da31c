"""A report's numbers as an Excel workbook: a sheet of words, then one for each table and figure."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import xlsxwriter

from fdagui.plugin import (
    Bundle,
    Image,
    InputError,
    Layer,
    Plot,
    Table,
)
from fdagui.plugin.plot_numbers import numbers_behind
from fdagui.plugin.views import printable
from fdagui.plugin.writer import Document, Exhibit

# Excel's own limits.
_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _LONGEST_NAME = 1_048_575, 16_384, 32_767, 31
# Larger sets of curves are a sample of the data, which the user has in full.
_MOST_CURVE_VALUES, _MOST_IMAGE_VALUES = 5_000, 20_000


def render(document: Document) -> bytes:
    blocks, monitor = document.blocks, document.monitor
    stream = io.BytesIO()
    monitor.expect(len(blocks))
    with _workbook(stream) as book:
        summary = book.add_worksheet("Summary")
        summary.set_column(0, 0, 120)
        summary.hide_gridlines(2)
        plain, bold, large = (
            book.add_format({"text_wrap": True, "valign": "top", **extra})
            for extra in ({}, {"bold": True}, {"bold": True, "font_size": 14})
        )
        looks = {"title": large, "chapter": large, "headline": bold, "section": bold, "label": bold}
        row = 0
        for block in blocks:
            monitor.advance(1, "Writing the workbook")
            if isinstance(block, Exhibit):
                title = printable(f"{block.label}. {block.view.title}")
                table, caption = _numbers(block.view), printable(block.view.caption)
                if table.header:
                    name = _add_sheet(book, f"{block.label} {table.title}", table)
                    summary.write_url(row, 0, f"internal:'{name}'!A1", string=title)
                else:
                    summary.write_string(row, 0, title)
                row += 1
                text, look = f"{caption} {table.caption}".strip(), plain
            else:
                row += block.style == "chapter"
                text, look = block.text, looks.get(block.style, plain)
            for start in range(0, len(text), _MOST_CHARACTERS):
                summary.write_string(row, 0, text[start : start + _MOST_CHARACTERS], look)
                row += 1
    return stream.getvalue()


def render_table(table: Table) -> bytes:
    stream = io.BytesIO()
    with _workbook(stream) as book:
        _add_sheet(book, table.title, table)
    return stream.getvalue()


@contextmanager
def _workbook(stream: io.BytesIO) -> Iterator[Any]:
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    yield book
    book.close()


def _add_sheet(book: Any, title: str, table: Table) -> str:
    """Text is always written as text, so that an id such as =1+1 never becomes a formula."""
    if len(table.cells) > _MOST_ROWS or len(table.header) > _MOST_COLUMNS:
        raise InputError(f"'{table.title}' is too large for Excel. Save it as CSV.")
    name = " ".join(re.sub(r"[\[\]:*?/\\']", " ", printable(title)).split())
    sheet = book.add_worksheet(name[:_LONGEST_NAME].strip() or "Table")
    sheet.freeze_panes(1, 0)
    heading = book.add_format({"bold": True, "bottom": 1})
    for column, text in enumerate(table.header):
        sheet.write_string(0, column, printable(text), heading)
        words = (row[column] for row in table.cells[:100] if column < len(row))
        longest = max(len(word) for word in (text, *words) if isinstance(word, str))
        sheet.set_column(column, column, min(max(longest + 2, 12), 70))
    for row, cells in enumerate(table.cells, 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                sheet.write_string(row, column, printable(cell))
            elif cell is not None and math.isfinite(cell):
                sheet.write_number(row, column, cell)
            elif cell is not None and math.isinf(cell):
                sheet.write_string(row, column, str(cell))
    return str(sheet.name)


def _numbers(view: Plot | Table) -> Table:
    """What a view shows, with a caption only where something was left out."""
    if isinstance(view, Table):
        return Table(view.title, view.header, view.cells)
    kept = [layer for layer in view.layers if not _is_bulk(layer)]
    remark = "" if len(kept) == len(view.layers) else "Its curves or image are too large to list."
    return replace(numbers_behind(replace(view, layers=tuple(kept))), caption=remark)


def _is_bulk(layer: Layer) -> bool:
    if isinstance(layer, Bundle):
        return layer.curves.values.size > _MOST_CURVE_VALUES * layer.curves.channels
    return isinstance(layer, Image) and layer.values.size > _MOST_IMAGE_VALUES
