"""A short cut through folders: a file that is laid out like the one before needs no detection."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fdagui.plugin import Array, Curves, Dataset, tidy_curves
from fdagui_builtin.readers.table.delimited import BLOCK
from fdagui_builtin.readers.table.dialect import Dialect
from fdagui_builtin.readers.table.layout import Layout, Part, Wide
from fdagui_builtin.readers.table.sheet import Sheet
from fdagui_builtin.readers.table.x_values import is_monotone
from fdagui_builtin.readers.text import decoded, lines_of
from fdagui_builtin.readers.units import declared_labels

_POINT = re.compile(r"\s*[-+.\d][-+.,\deE]*[\s,;|]+[-+.,\d]")


@dataclass(frozen=True)
class Form:
    """That of a file with a column of x and curves beside it, and nothing but numbers there."""

    dialect: Dialect
    above: list[str]
    below: list[str]
    part: Part
    width: int
    first: Dataset
    notes: tuple[str, ...]
    """Those of the first file that are about its form."""
    whole: bool
    """Whether the first file had only whole numbers, and so left the decimal mark open."""

    @classmethod
    def of(
        cls, path: Path, dialect: Dialect, sheet: Sheet, layout: Layout, data: Dataset
    ) -> "Form | None":
        if not isinstance(layout, Wide) or layout.kind != "columns" or layout.parts[1:]:
            return None
        part, lines = layout.parts[0], [] if sheet.notes else _lines(path)
        if not len(part.x) or not is_monotone(sheet.numbers[part.points, part.x[0]]):
            return None
        if len(lines) != len(sheet.kinds) or (part.labels > part.points[0]).any():
            return None
        above, below = lines[: part.points[0]], lines[part.points[-1] + 1 :]
        cells = dialect.parse(lines[len(above) : len(lines) - len(below)])
        if cells is None or not np.array_equal(cells, sheet.numbers[part.points, : cells.shape[1]]):
            return None
        notes = _curves(cells, part, data)[1]
        own = tuple(note for note in data.notes if note not in notes)
        whole = bool((cells == cells.round()).all())
        return cls(dialect, above, below, part, cells.shape[1], data, own, whole)

    def read(self, path: Path) -> Dataset | None:
        """None if the file differs in form."""
        lines = _lines(path)
        top, end = len(self.above), len(lines) - len(self.below)
        if end - top < 3 or not self._fits(lines[:top], lines[end:]):
            return None
        cells = self.dialect.parse(lines[top:end] if top or self.below else lines)
        if cells is None or cells.shape[1] != self.width or np.isnan(cells[-1]).any():
            return None
        x, first = cells[:, self.part.x[0]], self.first.curves.x
        same = len(x) == len(first) and ((x == first).all() or (x[::-1] == first).all())
        if not (same or is_monotone(x)) or (self.whole and (cells != cells.round()).any()):
            return None
        curves, notes = _curves(cells, self.part, self.first)
        return replace(self.first, curves=curves, notes=(*self.notes, *notes))

    def _fits(self, above: list[str], below: list[str]) -> bool:
        if above == self.above and below == self.below:
            return True
        own = set(above + below) - set(self.above + self.below)
        if any(_POINT.match(line) for line in own):
            return False
        labels = [declared_labels("\n".join(lines)) for lines in (above, self.above)]
        return labels[0] == labels[1] and all(above[r] == self.above[r] for r in self.part.labels)


def _curves(cells: Array, part: Part, like: Dataset) -> tuple[Curves, list[str]]:
    return tidy_curves(cells[:, part.x[0]], cells.T[part.curves, None], like.curves.axes)


def _lines(path: Path) -> list[str]:
    with path.open("rb", buffering=0) as file:
        raw = file.read(BLOCK + 1)
    return lines_of(decoded(raw)) if len(raw) <= BLOCK else []
