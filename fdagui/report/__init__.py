"""Reports, figures and tables as files. Heavy libraries load only when a format needs them."""

from fdagui.report.export import (
    FIGURE_FORMATS,
    report_formats,
    save_figure,
    save_table,
    table_formats,
    write_report,
    write_table,
)
from fdagui.report.reproduce import as_command, as_python

__all__ = [
    "FIGURE_FORMATS",
    "as_command",
    "as_python",
    "report_formats",
    "save_figure",
    "save_table",
    "table_formats",
    "write_report",
    "write_table",
]
