"""A short cut through folders: a file that is laid out like the one before needs no detection."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fdagui.plugin import Curves, Dataset, tidy_curves
from fdagui_builtin.readers.table.delimited import BLOCK
from fdagui_builtin.readers.table.dialect import Dialect
from fdagui_builtin.readers.table.layout import Layout, Wide
from fdagui_builtin.readers.table.sheet import Sheet
from fdagui_builtin.readers.table.x_values import is_monotone
from fdagui_builtin.readers.text import decoded, lines_of
from fdagui_builtin.readers.units import declared_labels

_POINT = re.compile(r"\s*[-+.\d][-+.,\deE]*[\s,;|]+[-+.,\d]")


@dataclass(frozen=True)
class TwoColumns:
    """The form of a file that holds one curve as x, value."""

    dialect: Dialect
    above: list[str]
    below: list[str]
    first: Dataset
    notes: tuple[str, ...]
    """Those of the first file that are about its form."""
    whole: bool
    """Whether the first file had only whole numbers, and so left the decimal mark open."""

    @classmethod
    def of(
        cls, path: Path, dialect: Dialect, sheet: Sheet, layout: Layout, data: Dataset
    ) -> "TwoColumns | None":
        if not isinstance(layout, Wide) or layout.kind != "columns" or data.ids != ("1",):
            return None
        if data.columns or sheet.notes or path.stat().st_size > BLOCK:
            return None
        rows = layout.parts[0].points
        lines = _lines(path)
        above, below = lines[: rows[0]], lines[rows[-1] + 1 :]
        points = dialect.parse(lines[len(above) : len(lines) - len(below)])
        if points is None or points.shape[1] != 2 or not isinstance(data.curves, Curves):
            return None
        curves, notes = tidy_curves(points[:, 0], points[None, None, :, 1], data.curves.axes)
        if not np.array_equal(curves.values, data.curves.values):
            return None
        own = tuple(note for note in data.notes if note not in notes)
        return cls(dialect, above, below, data, own, bool((points == points.round()).all()))

    def read(self, path: Path) -> Dataset | None:
        """None if the file differs in form."""
        lines = _lines(path)
        top, end = len(self.above), len(lines) - len(self.below)
        if end - top < 3 or not self._fits(lines[:top], lines[end:]):
            return None
        points = self.dialect.parse(lines[top:end] if top or self.below else lines)
        if points is None or points.shape[1] != 2:
            return None
        x, first = points[:, 0], self.first.curves.x
        same = len(x) == len(first) and ((x == first).all() or (x[::-1] == first).all())
        if not (same or is_monotone(x)) or (self.whole and (points != points.round()).any()):
            return None
        curves, notes = tidy_curves(x, points[None, None, :, 1], self.first.curves.axes)
        return Dataset(curves, self.first.ids, {}, (*self.notes, *notes))

    def _fits(self, above: list[str], below: list[str]) -> bool:
        if above == self.above and below == self.below:
            return True
        own = set(above + below) - set(self.above + self.below)
        if any(_POINT.match(line) for line in own):
            return False
        labels = [declared_labels("\n".join(lines)) for lines in (above, self.above)]
        has_header = self.first.curves.axes.x_name != "x" and not any(labels[1])
        return labels[0] == labels[1] and not (has_header and above[-2:] != self.above[-2:])


def _lines(path: Path) -> list[str]:
    with path.open("rb", buffering=0) as file:
        raw = file.read(BLOCK + 1)
    return lines_of(decoded(raw)) if len(raw) <= BLOCK else []
