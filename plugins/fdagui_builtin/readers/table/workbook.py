"""The sheets of Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import chain, islice
from pathlib import Path

from fdagui.plugin import InputError, Task, check_size, unknown
from fdagui_builtin.readers.table.notation import detect_notation
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import Sheet, SheetBuilder
from fdagui_builtin.readers.table.strays import without_strays

_CELLS_AT_A_TIME = 30_000


def is_workbook(head: bytes) -> bool:
    """By content, as instruments often give text files the extension .xls."""
    return head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(path: Path, options: TableOptions, task: Task) -> tuple[list[Sheet], list[str]]:
    """The chosen sheet, or else all the visible ones; and the names of all."""
    import python_calamine as calamine

    sheets = []
    file, notes = without_strays(path)
    try:
        with file, calamine.load_workbook(file) as book:
            every = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            titles = [sheet.name for sheet in every]
            visible = [s.name for s in every if s.visible == calamine.SheetVisibleEnum.Visible]
            for title in [_chosen(options.sheet, titles)] if options.sheet else visible:
                task.check()
                try:
                    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
                    merged = sheet.merged_cell_ranges or []
                except calamine.MergedCellsNotSupported:
                    sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
                if sheet.start is not None:
                    check_size(sheet.height * sheet.width)
                    margin: list[str | float] = [""] * sheet.start[1]
                    rows = (margin + [_cell(cell) for cell in row] for row in sheet.iter_rows())
                    builder, more = _built(_unmerged(rows, merged), sheet.width, options, task)
                    sheets.append(builder.finish(notes + more, title))
    except calamine.PasswordError:
        raise InputError("It is protected by a password. Save a copy without one.") from None
    except calamine.CalamineError as error:
        raise InputError(f"It is damaged, or not a workbook ({error}).") from error
    return sheets, titles


def _chosen(wanted: str, titles: list[str]) -> str:
    by_name = {str(at): title for at, title in enumerate(titles, 1)}
    by_name |= {title.strip().casefold(): title for title in titles}
    if found := by_name.get(wanted.strip().casefold()):
        return found
    raise unknown("sheet", wanted, titles)


def _cell(cell: object) -> str | float:
    if type(cell) is float:
        return cell
    if type(cell) is int:
        return float(cell)
    # A time of 24 hours or more, formatted as a clock, comes as a day in January 1900.
    if isinstance(cell, date) and cell.year == 1900 and cell.month == 1:
        cell = datetime.fromisoformat(cell.isoformat()) - datetime(1899, 12, 31)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(cell).upper() if type(cell) is bool else str(cell)


def _unmerged(
    rows: Iterator[list[str | float]], merged: list[tuple[tuple[int, int], tuple[int, int]]]
) -> Iterator[list[str | float]]:
    """A label that is merged over several rows or columns belongs to each of them."""
    across: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in merged:
        if top == bottom and left:  # From the first column, it is a title.
            across.setdefault(top, []).append((left, right))
    ends = {start: end[0] for start, end in merged if start[1] == end[1]}
    columns = {column for _, column in ends}
    carried: dict[int, tuple[str | float, int]] = {}
    for at, row in enumerate(rows):
        for column in (column for column in columns if column < len(row)):
            if (at, column) in ends:
                carried[column] = row[column], ends[at, column]
            elif column in carried and at <= carried[column][1]:
                row[column] = carried[column][0]
        for left, right in across.get(at, []):
            for column in range(left + 1, min(right + 1, len(row))):
                row[column] = row[left]
        yield row


def _built(
    rows: Iterator[list[str | float]], width: int, options: TableOptions, task: Task
) -> tuple[SheetBuilder, list[str]]:
    head = list(islice(rows, 60))
    typed = ([cell if type(cell) is str else "" for cell in row[:200]] for row in head)
    notation, notes = detect_notation(typed, "", options.decimal)
    builder, rows = SheetBuilder(notation), chain(head, rows)
    while block := list(islice(rows, 1 + _CELLS_AT_A_TIME // width)):
        task.check()
        builder.add_rows(block)
    return builder, notes
