"""Ids, annotations and the names of axes, from the lines across the curves."""

import re
from dataclasses import dataclass, field

import numpy as np

from fdagui.plugin import Indices
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.layout import Part, Wide, lines
from fdagui_builtin.readers.table.options import TableOptions
from fdagui_builtin.readers.table.sheet import GAP, NUMBER, Sheet, letters
from fdagui_builtin.readers.units import x_unit

_Y_SUFFIX = re.compile(r"[\s_.:-]+(?:y|abs|absorbance|intensity|signal|value)$", re.IGNORECASE)


@dataclass
class Naming:
    ids: list[str]
    cells: dict[str, list[str]] = field(default_factory=dict)
    x_label: str = ""
    y_label: str = ""


def beside_rows(sheet: Sheet, layout: Wide, part: Part) -> Naming:
    headers, rows = sheet.row(layout.names), part.curves
    naming = Naming([""] * len(rows) if layout.id is None else sheet.texts(rows, layout.id))
    for column in np.setdiff1d(part.labels, lines(layout.id, layout.channel)).tolist():
        header = "" if not column and headers[0] == "0" else headers[column]
        if not _is_noise(sheet, rows, column, header):
            name = names.unused(header or f"column {letters(column)}", naming.cells)
            naming.cells[name] = sheet.plain_texts(rows, column)
    if len(part.x):
        units = (sheet.text(row, part.points[0]) for row in sheet.above(rows[0], 3))
        corner = headers[0] if part.points[0] == 1 and sheet.kinds[rows[0], 0] != NUMBER else ""
        naming.x_label = next(filter(x_unit, units), corner if names.x_rank(corner) > 1 else "")
    return naming


def _is_noise(sheet: Sheet, rows: Indices, column: int, header: str) -> bool:
    """Blank columns with no header, and the row numbers that pandas and R add."""
    if header and not header.lower().startswith("unnamed"):
        return False
    kinds, numbers = sheet.kinds[rows, column], sheet.numbers[rows, column]
    whole = (kinds == NUMBER).all() and (numbers == numbers.round()).all()
    numbering = (column == 0 or header) and whole and len(set(numbers)) == len(rows) > 2
    return bool(numbering or (kinds <= GAP).all())


def above_columns(sheet: Sheet, layout: Wide, part: Part, options: TableOptions) -> Naming:
    naming, columns = Naming([]), part.curves
    x_labels, y_labels = list[str](), list[str]()
    corners = {
        row: "" if layout.names is None else sheet.text(row, layout.names)
        for row in part.labels.tolist()
    }
    for row in sorted(corners, key=lambda row: -names.id_rank(corners[row])):
        texts, corner = sheet.texts(row, columns), corners[row]
        if len(part.x) > 1:
            texts, corner = _pair_names(sheet.texts(row, part.x), texts)
        unit = x_unit(corner.strip("()[]").rpartition(" ")[2])
        about_x = bool(unit or (not x_labels and names.x_rank(corner)))
        lone = len(columns) == 1 and not names.is_about_samples(corner)
        if about_x or lone:
            x_labels.append(corner)
        if len(set(texts)) == 1 and (about_x or lone or not corner):
            y_labels.append(texts[0])
        elif not naming.ids and options.id_column != "none" and _are_ids(texts, corner):
            naming.ids = texts
        else:
            cells = texts if len(part.x) > 1 else sheet.T.plain_texts(columns, row)
            name = names.unused("label" if about_x or not corner else corner, naming.cells)
            naming.cells[name] = _spread(cells, corner)
    # 'HEEL' over 'X, Y, Z' names each curve by both.
    own = [cells for name, cells in naming.cells.items() if name.startswith("label")][:2]
    both = [" ".join(parts) for parts in zip(*own, strict=True)]
    if not naming.ids and len(own) == 2 and len(set(both)) == len(columns):
        naming.ids = both
    naming.ids = naming.ids or [""] * len(columns)
    naming.x_label, naming.y_label = with_unit(x_labels) if len(part.x) else "", with_unit(y_labels)
    return naming


def _are_ids(texts: list[str], corner: str) -> bool:
    return len(set(filter(None, texts))) > 0.8 * len(texts) and not names.is_label(corner)


def _pair_names(over_x: list[str], over_y: list[str]) -> tuple[list[str], str]:
    """What a row says of each pair, and what it calls x. A name may stand over either column."""
    if not any(over_y) or (len(set(over_y)) == 1 and len(set(over_x)) > 1):
        return over_x, ""
    corner = over_x[0] if len(set(over_x)) == 1 else ""
    return [_Y_SUFFIX.sub("", text) for text in over_y], corner


def with_unit(labels: list[str]) -> str:
    """A name, with the unit from the row below it."""
    name, unit, *_ = [*filter(None, labels), "", ""]
    return f"{name} ({unit.strip('()[]')})" if unit.strip("-()[]") and "(" not in name else name


def _spread(cells: list[str], corner: str) -> list[str]:
    """Merged cells hold their text in the first cell alone. Under a name, blanks may be gaps."""
    starts = np.flatnonzero(cells)
    even = len(starts) and len(set(np.diff(np.r_[starts, len(cells)]))) == 1
    if not corner or (even and len(set(cells)) > len(starts)):
        for at in range(1, len(cells)):
            cells[at] = cells[at] or cells[at - 1]
    return cells
