"""A reading in a sentence, and a sheet as the import dialog shows it."""

import hashlib
import re

import numpy as np

from fdagui.plugin import Curves, Dataset, Indices, Preview, Role, Task, counted, listing
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.blocks import find_blocks, find_tables
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.headings import column_names
from fdagui_builtin.readers.table.layout import Layout, Long, Wide, marks
from fdagui_builtin.readers.table.options import TableOptions, column_name, column_ranges
from fdagui_builtin.readers.table.sheet import Sheet, letters

_WAYS = {
    "rows": "A curve in each row",
    "columns": "A curve in each column",
    "pairs": "Curves in columns, beside their own x",
    "channels": "A channel in each column",
    "long": "A point in each row",
    "plates": "A plate for each point",
}
_POINTS = re.compile(r"time|wavelength|wavenumber")


def sentence(candidate: Candidate, data: Dataset) -> str:
    """Such as '96 wells × 97 times, in 2 blocks. A curve in each column; x is Time.'"""
    layout, curves, axes = candidate.layout, data.curves, data.curves.axes
    noun = "well" if names.are_wells(data.ids) else "curve"
    point = match[0] if (match := _POINTS.search(axes.x_name.lower())) else "point"
    size = (
        f"× {counted(len(curves.x), point)}" if isinstance(curves, Curves) else "with their own x"
    )
    size += f" × {curves.channels} channels" * (curves.channels > 1)
    if isinstance(layout, Wide) and len(layout.parts) > 1:
        size += f", in {len(layout.parts)} blocks"
    way = _WAYS[layout.kind]
    if isinstance(layout, Long) and layout.ids:
        way += f", for each {listing(column_name(c, layout.headers) for c in layout.ids)}"
    elif isinstance(layout, Wide) and layout.kind == "rows":
        points, headers = layout.parts[0].points, candidate.table.sheet.row(layout.names)
        way += f", in columns {column_ranges(points, [])[:30]}"
        if not candidate.axis and headers[points[0]]:
            way += f", from '{headers[points[0]][:30]}'"
    x = f"x is {axes.x_name}, " if axes.x_name != "x" else "x is "
    place = [f"sheet '{candidate.options['sheet']}'"] if "sheet" in candidate.options else []
    if "section" in candidate.options:
        place += [f"rows {candidate.blocks[0].rows[0] + 1} to {candidate.blocks[-1].rows[-1] + 1}"]
    where = f" From {', '.join(place)}." if place else ""
    return f"{counted(len(data), noun)} {size}. {way}; {x}{axes.between(*curves.span)}.{where}"


def shape_of(sheet: Sheet, task: Task) -> str:
    """The same for files that one program wrote in one way, whatever their numbers."""
    plain = TableOptions(last_row=int(sheet.filled[0]) + max(200, 100_000 // sheet.kinds.shape[1]))
    if not (tables := find_tables(sheet, find_blocks(sheet, plain, task), plain)):
        return ""
    table = tables[0]
    words = dict.fromkeys(re.sub(r"[-+.,\d]+", "0", name) for name in column_names(table)[:400])
    traits = list(words), table.columns[-1], table.largest.numeric[0]
    return hashlib.sha256(" ".join(map(str, traits)).encode()).hexdigest()[:16]


def show_cells(preview: Preview, sheet: Sheet, layout: Layout | None) -> None:
    """The top rows and those where the curves begin, the first columns, and the last of both."""
    height, width = sheet.kinds.shape
    marked = marks(layout) if layout else []
    start = min((own[0] for own, _, _ in marked if len(own)), default=0)
    rows = _within(height, np.r_[:120, start - 10 : start + 60, height - 15 : height])
    columns = _within(width, np.r_[:40, width - 10 : width])
    roles: list[list[Role]] = [["unused"] * len(columns) for _ in rows]
    for marked_rows, marked_columns, role in marked[:2000]:
        across = np.flatnonzero(np.isin(columns, marked_columns))
        for row in np.flatnonzero(np.isin(rows, marked_rows)):
            for column in across:
                roles[row][column] = role
    preview.cells = [
        list(zip(sheet.texts(row, columns), own, strict=True))
        for row, own in zip(rows.tolist(), roles, strict=True)
    ]
    preview.row_names = [str(row + 1) for row in rows.tolist()]
    preview.column_names = [letters(column) for column in columns.tolist()]


def _within(count: int, lines: Indices) -> Indices:
    return np.unique(lines[(lines >= 0) & (lines < count)])
