"""What the user may say about a table, in place of a guess."""

from typing import Literal

from fdagui.plugin import Reader, option


class TableOptions(Reader):
    layout: Literal["rows", "columns", "pairs", "long", "channels"] | None = option(
        None,
        help="A curve in each row; one in each column; x,y column pairs; one value in each row "
        "(long); or one sample whose channels are in columns",
    )
    sheet: str | None = option(None, help="The name or number of the sheet")
    separator: Literal["comma", "semicolon", "tab", "space", "bar"] | None = option(
        None, help="What stands between the cells of a text file"
    )
    decimal: Literal["point", "comma", ".", ","] | None = option(
        None, help="The decimal mark: 1.5 or 1,5"
    )
    header_row: int | None = option(
        None, ge=0, help="The row that holds the headers, or 0 if there is none"
    )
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
    channel_column: str | None = option(
        None, help="The column that names the channel: its header or letter, or 'none'"
    )
    keep_grids: bool = option(False, help="Leave x,y pairs that are on different grids as they are")
    dates: Literal["day-first", "month-first"] | None = option(
        None, help="Whether 01/02/2026 is in February (day-first) or January (month-first)"
    )
