"""Write a report, a figure or a table in the format that the file's name asks for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from fdagui.data import Dataset, InputError
from fdagui.figures.style import FigureEdits, FigureStyle
from fdagui.files import AnyPath, replacing, suffix_of
from fdagui.plugin import CURVES, Bundle, Plot, Result, Table, Writer
from fdagui.plugin.plot_numbers import VALUES, numbers_behind
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Monitor
from fdagui.recipes.text import validated
from fdagui.report.document import ReportedRun, compose
from fdagui.report.layout import PagedDocument

FIGURE_FORMATS = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
_MOST_VECTOR_VALUES, _MOST_PIXELS = 200_000, 100_000_000


def report_formats() -> dict[str, str]:
    """The installed writers' titles by extension, the default first."""
    return {suffix: writer.name() for suffix, writer in _writers("report").items()}


def table_formats() -> dict[str, str]:
    return {suffix: writer.name() for suffix, writer in _writers("table").items()}


def _writers(what: Literal["report", "table"]) -> dict[str, type[Writer]]:
    writers: dict[str, type[Writer]] = {}
    for writer in registry().of_kind(Writer).values():
        if writer.writes(what):
            writers.setdefault(writer.extension, writer)
    if not writers:
        raise InputError(f"No plugin that writes a {what} is turned on.")
    return writers


def _writer(what: Literal["report", "table"], path: AnyPath) -> Writer:
    writers = _writers(what)
    return writers[suffix_of(path, writers)]()


def write_report(
    results: Result | Sequence[Result],
    path: AnyPath,
    *,
    names: Sequence[str] = (),
    comments: Sequence[str] = (),
    notes: str = "",
    project: AnyPath | None = None,
    style: FigureStyle | None = None,
    monitor: Monitor | None = None,
) -> None:
    """One report on the results, in their order. Of those on the same splits, the best leads.

    `names` and `comments` run beside `results`, and `notes` are the user's own. `project` is where
    the work is saved: the report reproduces edited data from there.
    """
    writer = _writer("report", path)
    listed = [results] if isinstance(results, Result) else list(results)
    if not listed:
        raise InputError("There are no results to report yet. Run an analysis first.")
    blanks = [""] * len(listed)
    entries: list[ReportedRun] = []
    for result, name, comment in zip(listed, names or blanks, comments or blanks, strict=True):
        if not result.stands_in:
            entries.append(ReportedRun(result, name or result.name, comment))
        entries += (
            ReportedRun(part, part.name, comment * result.stands_in) for part in result.parts
        )
    monitor = monitor or Monitor()
    with replacing(path) as file:
        blocks = compose(entries, notes, project, monitor)
        file.write(writer.report(PagedDocument(blocks, monitor, style or FigureStyle())))
        monitor.check()


def save_figure(plot: Plot, path: AnyPath, **settings: Any) -> None:
    """One plot as PNG, SVG or PDF. The settings are those of `figure_bytes`."""
    content = figure_bytes(plot, suffix_of(path, FIGURE_FORMATS)[1:], **settings)
    with replacing(path) as file:
        file.write(content)


def figure_bytes(
    plot: Plot,
    format: str,
    *,
    style: FigureStyle | None = None,
    data_ids: tuple[str, ...] = (),
    **settings: Any,
) -> bytes:
    """`settings` are fields of FigureEdits, or of FigureStyle in place of those of `style`."""
    from fdagui.figures.drawing import exact_size, pictures

    if own := {name: settings.pop(name) for name in FigureStyle.parameters() if name in settings}:
        style = validated(FigureStyle, dict(style or ()) | own)
    style, edits = style or FigureStyle(), validated(FigureEdits, settings)
    size = exact_size(style, _MOST_VECTOR_VALUES)
    if size.width * size.height * size.dpi**2 > _MOST_PIXELS:
        raise InputError("That is over 100 million pixels. Use a smaller size or resolution.")
    return pictures(edits.applied(plot, data_ids), size, [format], style, edits)[0]


def save_table(what: Result | Plot | Table, path: AnyPath, data: Dataset | None = None) -> None:
    """A table, the numbers behind a plot, or a result's value for every curve or point.

    `data` is what a plot was drawn from, which gives its curves their ids.
    """
    if isinstance(what, Result):
        views = (view for section in what.sections for view in section.views)
        tables = [view for view in views if isinstance(view, Table)]
        if not tables:
            raise InputError(f"{what.name} has no table to save.")
        fullest = max(tables, key=lambda table: (table.key == VALUES, len(table.cells)))
        return write_table(fullest, path)
    if isinstance(what, Table):
        return write_table(what, path)
    if data is not None and what.key == CURVES:
        # A result keeps only enough of the curves as read to draw them.
        channels = {layer.channel for layer in what.layers if isinstance(layer, Bundle)}
        whole = (Bundle(data.curves, channel, rows=np.arange(len(data))) for channel in channels)
        what = replace(what, layers=tuple(whole) or what.layers)
    return write_table(numbers_behind(what, () if data is None else data.ids), path)


def write_table(table: Table, path: AnyPath) -> None:
    """One table with its numbers in full."""
    content = _writer("table", path).table(table)
    with replacing(path) as file:
        file.write(content)
