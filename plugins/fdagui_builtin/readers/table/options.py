"""What the user may say about a table, in place of a guess."""

from typing import Literal

import numpy as np

from fdagui.plugin import Indices, Reader, option, unknown
from fdagui_builtin.readers.table.sheet import letters


class TableOptions(Reader):
    layout: Literal["rows", "columns", "pairs", "long", "channels", "plates"] | None = option(
        None,
        help="A curve in each row; one in each column; x,y column pairs; one value in each row "
        "(long); one sample whose channels are in columns; or a grid of wells for each point",
    )
    sheet: str | None = option(None, help="The name or number of the sheet")
    section: int | None = option(
        None, ge=1, help="Which of several blocks of numbers to read, counting from the top"
    )
    blocks: Literal["channels", "curves", "alone"] | None = option(
        None, help="Whether blocks that are alike are channels or further curves; or read one alone"
    )
    encoding: str | None = option(None, help="The encoding of a text file, such as cp1251")
    separator: Literal["comma", "semicolon", "tab", "space", "bar"] | None = option(
        None, help="What stands between the cells of a text file"
    )
    decimal: Literal["point", "comma", ".", ","] | None = option(
        None, help="The decimal mark: 1.5 or 1,5"
    )
    header_row: int | None = option(
        None, ge=0, help="The row that holds the headers, or 0 if there is none"
    )
    first_row: int | None = option(None, ge=1, help="The first row of data")
    last_row: int | None = option(None, ge=1, help="The last row of data")
    id_column: str | None = option(
        None, help="The column that names the curves: its header or letter, or 'none'"
    )
    x_column: str | None = option(
        None, help="The column of x values: its header or letter, or 'none'"
    )
    value_columns: str | None = option(
        None, help="The columns of curve values: a range such as C:R, or headers with commas"
    )
    label_columns: str | None = option(
        None, help="Columns of numbers that describe the curves, and are no part of them"
    )
    channel_column: str | None = option(
        None, help="The column that names the channel: its header or letter, or 'none'"
    )
    missing: str | None = option(None, help="A word among the values that marks a gap")
    keep_grids: bool = option(False, help="Leave x,y pairs that are on different grids as they are")
    dates: Literal["day-first", "month-first"] | None = option(
        None, help="Whether 01/02/2026 is in February (day-first) or January (month-first)"
    )


def stated_columns(given: str | None, headers: list[str]) -> list[int] | None:
    """None if the user said nothing; empty for 'none'. Takes 'a,b' and 'C:R'."""
    if given is None or given.casefold() == "none":
        return None if given is None else []
    if given in headers:
        return [headers.index(given)]
    columns: list[int] = []
    for part in given.split(","):
        ends = [
            _column(end, headers) for end in ([part] if part in headers else part.split(":", 1))
        ]
        columns += range(min(ends), max(ends) + 1)
    return list(dict.fromkeys(columns))


def _column(given: str, headers: list[str]) -> int:
    wanted = given.strip().casefold()
    # As in a spreadsheet, $C is the third column, even where another is headed C.
    places = [letters(column) for column in range(len(headers))]
    for spellings in (headers, places, [f"${place}" for place in places]):
        for column, spelling in enumerate(spellings):
            if spelling.casefold() == wanted:
                return column
    raise unknown("column", given, filter(None, headers))


def column_name(column: int | None, headers: list[str]) -> str:
    """What `stated_columns` takes for this column: its header if that is safe, or its letters."""
    if column is None:
        return "none"
    header = headers[column]
    safe = header.casefold() not in ("", "none") and headers.index(header) == column
    return header if safe and "," not in header else _place(column, headers)


def column_ranges(columns: Indices, headers: list[str]) -> str:
    """Such as 'C:R,T'."""
    runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
    return ",".join(
        ":".join(dict.fromkeys(_place(c, headers) for c in run[[0, -1]])) for run in runs
    )


def _place(column: int, headers: list[str]) -> str:
    place = letters(column)
    return "$" * (place in headers or place.lower() in headers) + place
