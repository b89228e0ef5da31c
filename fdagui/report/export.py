"""Write a report, a figure or a table in the format that the file's name asks for."""

import csv
import io
from collections.abc import Sequence
from importlib import import_module

from fdagui.data import InputError
from fdagui.files import AnyPath, replacing, suffix_of
from fdagui.plugin import Plot, Table
from fdagui.plugin.task import Monitor
from fdagui.predict.early.decision import EarlyResult
from fdagui.predict.validated import Result
from fdagui.report.document import ReportedRun, compose
from fdagui.report.reproduce import AnyResult

REPORT_FORMATS = {".pdf": "PDF", ".docx": "Word", ".html": "Web page", ".xlsx": "Excel workbook"}
FIGURE_FORMATS = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook"}

_WRITERS = {".pdf": "pdf", ".docx": "word", ".html": "web_page", ".xlsx": "workbook"}


def write_report(
    results: AnyResult | Sequence[AnyResult],
    path: AnyPath,
    *,
    names: Sequence[str] = (),
    comments: Sequence[str] = (),
    notes: str = "",
    project: AnyPath | None = None,
    monitor: Monitor | None = None,
) -> None:
    """Page one is about the first result, or the best that was tested on the same splits.

    `names` and `comments` run beside `results`, and `notes` are the user's own. `project` is where
    the work is saved: the report reproduces edited data from there.
    """
    writer = import_module(f"fdagui.report.{_WRITERS[suffix_of(path, REPORT_FORMATS)]}")
    listed = [results] if isinstance(results, Result | EarlyResult) else list(results)
    if not listed:
        raise InputError("There are no results to report yet. Run an analysis first.")
    blanks = [""] * len(listed)
    entries = [
        ReportedRun(result, name or result.recipe, comment)
        for result, name, comment in zip(listed, names or blanks, comments or blanks, strict=True)
    ]
    monitor = monitor or Monitor()
    with replacing(path) as file:
        file.write(writer.render(compose(entries, notes, project, monitor), monitor))
        monitor.check()


def save_figure(plot: Plot, path: AnyPath) -> None:
    """One plot with its title, as PNG (300 dots an inch), SVG or PDF."""
    from fdagui.figures.drawing import Size, pictures

    suffix = suffix_of(path, FIGURE_FORMATS)
    with replacing(path) as file:
        file.write(pictures(plot, Size(6.5, 4.0, 300, 200_000), [suffix[1:]], titled=True)[0])


def write_table(table: Table, path: AnyPath) -> None:
    """One table with its numbers in full, as CSV or XLSX."""
    if suffix_of(path, TABLE_FORMATS) == ".csv":
        content = _as_csv(table)
    else:
        from fdagui.report.workbook import render_table

        content = render_table(table)
    with replacing(path) as file:
        file.write(content)


def _as_csv(table: Table) -> bytes:
    stream = io.StringIO()
    rows = ([None if cell != cell else cell for cell in row] for row in table.cells)
    csv.writer(stream).writerows([table.header, *rows])
    text = stream.getvalue()
    # Excel needs the mark to read UTF-8, while scripts are better off without it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")
