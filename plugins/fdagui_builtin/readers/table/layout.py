"""Where everything is in a sheet. Detection lists layouts, and extraction follows one."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from fdagui.plugin import Indices, InputError, Role
from fdagui_builtin.readers.table.sheet import Sheet

Mark: TypeAlias = tuple[Indices, Indices, Role]
"""Rows, columns, and what their cells are."""


class NoCurves(InputError):
    """The sheet holds something else, such as labels or remarks."""


@dataclass(frozen=True)
class Part:
    """A rectangle of values, as if its curves were in rows: turn the sheet if they are not."""

    curves: Indices
    points: Indices
    x: Indices
    """The line of x values: none, one for all the curves, or one for each."""
    labels: Indices
    """Lines across the curves that name or describe them."""
    title: str = ""


@dataclass(frozen=True)
class Wide:
    """A curve in each row, or in each column."""

    kind: Literal["rows", "columns", "pairs", "channels"]
    parts: tuple[Part, ...]
    names: int | None
    """The line that names the labels: the header row, or the column of x."""
    as_channels: bool = False
    """Whether the parts are channels of the same curves, rather than further curves."""
    id: int | None = None
    channel: int | None = None
    notes: tuple[str, ...] = ()

    def facing(self, sheet: Sheet) -> Sheet:
        return sheet if self.kind == "rows" else sheet.T


@dataclass(frozen=True)
class Long:
    """One point in each row."""

    rows: Indices
    header: Indices
    """The rows of names and units."""
    headers: list[str]
    x: int
    values: tuple[int, ...]
    ids: tuple[int, ...] = ()
    channel: int | None = None
    restarts: bool = False
    """Whether a new curve also begins wherever x starts again."""
    kind: Literal["long"] = "long"


@dataclass(frozen=True)
class Plates:
    """A grid of wells for each point."""

    tops: Indices
    """The first row of each grid."""
    height: int
    columns: Indices
    x: tuple[Indices, int] | None
    """The rows and the column of the grids' x values."""
    kind: Literal["plates"] = "plates"

    @property
    def rows(self) -> Indices:
        return (self.tops[:, None] + np.arange(self.height)).ravel()


Layout: TypeAlias = Wide | Long | Plates


def lines(*numbers: int | None) -> Indices:
    return np.array([number for number in numbers if number is not None], dtype=np.intp)


def marks(layout: Layout) -> list[Mark]:
    """The cells that a layout uses. A later mark overrides an earlier one."""
    if isinstance(layout, Plates):
        x: list[Mark] = [(layout.x[0], lines(layout.x[1]), "x")] if layout.x else []
        return [(layout.rows, layout.columns, "values"), *x]
    if isinstance(layout, Long):
        return [
            (layout.rows, np.arange(len(layout.headers)), "annotation"),
            (layout.rows, lines(*layout.ids, layout.channel), "id"),
            (layout.rows, lines(layout.x), "x"),
            (layout.rows, lines(*layout.values), "values"),
        ]
    found: list[Mark] = []
    for part in layout.parts:
        found += [
            (part.curves, part.labels, "annotation"),
            (part.curves, lines(layout.id, layout.channel), "id"),
            (np.unique(part.x), part.points, "x"),
            (part.curves, part.points, "values"),
        ]
    return found if layout.kind == "rows" else [(b, a, role) for a, b, role in found]
