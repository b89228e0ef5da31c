"""Reports, figures and tables as files. Heavy libraries load only when a format needs them."""

from fdagui.figures.style import FigureStyle
from fdagui.report.export import (
    FIGURE_FORMATS,
    figure_bytes,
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
    "FigureStyle",
    "as_command",
    "as_python",
    "figure_bytes",
    "report_formats",
    "save_figure",
    "save_table",
    "table_formats",
    "write_report",
    "write_table",
]
