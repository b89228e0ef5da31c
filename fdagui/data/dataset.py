"""Curves with their ids, annotations and history."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdagui.data import frames
from fdagui.data.amounts import read_amounts
from fdagui.data.cells import cells_with
from fdagui.data.columns import Column, as_column, is_numeric, texts
from fdagui.data.curves import AnyCurves, Axes, Curves
from fdagui.data.errors import InputError, counted, listing, unknown
from fdagui.data.record import Array, Indices, Mask, Record
from fdagui.data.remarks import coded
from fdagui.data.target import Goal, Target, as_target, evident_goal
from fdagui.data.tidy import tidy_curves

QUESTIONS = ("id", "runs", "clusters", "drift", "length", "excluded", "limit")
"""What can be answered about a design, besides columns."""


class Source(Record):
    """The call `read(*paths, **options)` that gives a Dataset again."""

    paths: tuple[str, ...]
    options: dict[str, Any] = field(default_factory=dict)


class Dataset(Record):
    """Immutable: every change gives a new Dataset that shares what did not change."""

    curves: AnyCurves
    ids: tuple[str, ...]
    columns: dict[str, Column] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """Every repair and edit, in order, each a Note. They reach the report."""
    name: str = "curves"
    excluded: tuple[int, ...] = ()
    """Rows that analyses leave out."""
    source: Source | None = None
    """None once the data can no longer be had by reading files."""
    answers: dict[str, bool] = field(default_factory=dict)
    """What the user has said about the experiment's design: see `answering`."""
    reading: dict[str, Any] = field(default_factory=dict)
    """How the files were laid out, so that `read(like=...)` reads further files in the same way."""
    colours: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a column, the colours that the user has given its classes, as #rrggbb."""
    read_from: tuple[str, ...] = ()
    """The files that it came from, which no output may replace. It outlasts edits."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", coded(self.notes, "repair"))

    @classmethod
    def from_arrays(
        cls,
        values: ArrayLike,
        x: ArrayLike | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
        ids: Iterable[object] | None = None,
        axes: Axes | None = None,
    ) -> "Dataset":
        """`values` is curves × points, with a last axis for channels where there are several."""
        try:
            array = np.asarray(values, dtype=np.float64)
            grid = None if x is None else np.array(x, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"x and the values must be arrays of numbers: {error}") from error
        if array.ndim not in (2, 3):
            raise InputError(f"The values must be curves × points, not of shape {array.shape}.")
        array = np.atleast_3d(array).transpose(0, 2, 1).copy()
        count, channels, points = array.shape
        grid = np.arange(1.0, points + 1) if grid is None else grid
        if grid.shape != (points,):
            raise InputError(f"x has {grid.size} values, but each curve has {points} points.")
        axes = axes or Axes()
        if len(axes.channels) != channels:
            axes = replace(axes, channels=tuple(f"channel {i + 1}" for i in range(channels)))
        names = tuple(map(str, range(1, count + 1) if ids is None else ids))
        annotations = {str(name): as_column(cells) for name, cells in (columns or {}).items()}
        for name, shape in [
            ("ids", (len(names),)),
            *((n, c.shape) for n, c in annotations.items()),
        ]:
            if shape != (count,):
                raise InputError(f"'{name}' must have one value for each of the {count} curves.")
        curves, notes = tidy_curves(grid, array, axes)
        return cls(curves, names, annotations, tuple(notes))

    @classmethod
    def from_pandas(
        cls,
        frame: frames.Frame,
        *,
        id: str = "id",
        x: str | None = None,
        channels: Sequence[str] | None = None,
    ) -> "Dataset":
        """A row for each curve, with x as headings; or, if `x` names a column, for each point."""
        parts = (
            frames.from_wide(frame, id) if x is None else frames.from_long(frame, id, x, channels)
        )
        return cls(*parts)

    def to_pandas(self) -> frames.Frame:
        """A row for each curve; for several channels or irregular curves, a row for each point."""
        return frames.to_frame(self.curves, self.ids, self.columns)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self.summary}>"

    @property
    def summary(self) -> str:
        """Such as '215 curves of 100 points, 850 to 1050 nm'."""
        curves = self.curves
        size = counted(len(curves.x), "point") if isinstance(curves, Curves) else "their own x"
        channels = f" in {curves.channels} channels" if curves.channels > 1 else ""
        joint = "of" if isinstance(curves, Curves) else "with"
        extent = curves.axes.between(*curves.span)
        return f"{counted(len(self), 'curve')} {joint} {size}{channels}, {extent}"

    @property
    def x(self) -> Array:
        return _read_only(self._on_grid().x)

    @property
    def values(self) -> Array:
        """Curves × points, with a last axis for channels where there are several."""
        return _as_users_see_it(self._on_grid().values)

    def curve(self, row: int) -> tuple[Array, Array]:
        """One curve's own x and values."""
        x, values = self.curves.curve(range(len(self))[row])
        return _read_only(x), _as_users_see_it(values)

    def column_name(self, name: str) -> str:
        """The column that `name` means, whatever its letter case."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if column.casefold() == name.strip().casefold()]
        if len(alike) != 1:
            raise unknown("column", name, self.columns)
        return alike[0]

    def column(self, name: str) -> Column:
        """An annotation, or the ids for 'id'."""
        if name.casefold() == "id" and name not in self.columns:
            return np.array(self.ids)
        return self.columns[self.column_name(name)]

    def target(self, name: str, goal: Goal | None = None) -> Target:
        """A column as classes or numbers; its values decide where `goal` does not."""
        name = self.column_name(name)
        column = self.columns[name]
        goal = goal or evident_goal(column)
        if goal == "regression" and not is_numeric(column):
            return self._amounts(name)
        return as_target(name, column, goal)

    def matching(self, condition: str) -> Mask:
        """The rows that meet a condition such as 'class=Good,Bad'."""
        name, equals, wanted = condition.partition("=")
        if not equals:
            raise InputError(f"Write '{condition}' as COLUMN=VALUE, such as split=test.")
        cells = texts(self.column(name.strip()))
        chosen = np.zeros(len(self), dtype=bool)
        for value in [wanted] if cells_with(cells, wanted).any() else wanted.split(","):
            hits = cells_with(cells, value.strip())
            if not hits.any():
                raise unknown(f"{name.strip()} value", value.strip(), filter(None, cells))
            chosen |= hits
        return chosen

    def where(self, condition: str) -> "Dataset":
        """Only the rows that meet the condition, with a note that says so."""
        kept = np.flatnonzero(self.matching(condition))
        note = f"Kept the {len(kept):,} of {counted(len(self), 'curve')} where {condition}."
        return self.take(kept).noting(note)

    def take(self, rows: Indices | Sequence[int]) -> "Dataset":
        """These rows, in this order."""
        kept = np.arange(len(self))[np.asarray(rows)] if len(rows) else np.arange(0)
        return replace(
            self,
            curves=self.curves[kept],
            ids=tuple(self.ids[row] for row in kept),
            columns={name: column[kept] for name, column in self.columns.items()},
            excluded=tuple(np.flatnonzero(np.isin(kept, self.excluded)).tolist()),
            source=None,
        )

    def noting(self, *notes: str) -> "Dataset":
        return replace(self, notes=(*self.notes, *notes))

    def answering(self, answers: Mapping[str, bool | None]) -> "Dataset":
        """With more said about the design. None takes an answer back.

        A column's name, with True, says that curves with the same value are one sample or batch;
        with False, that it means nothing of the kind. The other names are in QUESTIONS.
        """
        said: dict[str, bool | None] = dict(self.answers)
        for name, answer in answers.items():
            if name not in QUESTIONS and name.strip().casefold() not in map(
                str.casefold, self.columns
            ):
                raise unknown("column or question", name, [*self.columns, *QUESTIONS])
            if answer not in (True, False, None):
                raise InputError(f"The answer for '{name}' must be True, False or None.")
            said[name if name in QUESTIONS else self.column_name(name)] = answer
        return replace(self, answers={k: bool(v) for k, v in said.items() if v is not None})

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of x, the values, the ids and the annotations."""
        digest = hashlib.sha256()
        digest.update(np.ascontiguousarray(self.curves.x).data)
        digest.update(np.ascontiguousarray(self.curves.values).data)
        digest.update(repr([self.ids, {n: texts(c) for n, c in self.columns.items()}]).encode())
        return digest.hexdigest()

    def _amounts(self, name: str) -> Target:
        """Values beyond a detection limit are missing, unless the user counts the low ones as 0."""
        amounts = read_amounts(self.columns[name])
        if amounts.unread.any():
            row = int(amounts.unread.argmax())
            found = f"curve {self.ids[row]} has '{self.columns[name][row]}'"
            unit = f", all in {amounts.unit}" * bool(re.match(r"\s*[\d.]", self.columns[name][row]))
            raise InputError(f"Regression needs numbers in '{name}'{unit}, but {found}.")
        zeros = amounts.below & self.answers.get("limit", False)
        return Target(name, np.where(zeros, 0, amounts.values), unit=amounts.unit)

    def _on_grid(self) -> Curves:
        if not isinstance(self.curves, Curves):
            raise InputError("These curves each have their own x values: use curve(i).")
        return self.curves

    def named(self, rows: Iterable[int], most: int = 8) -> str:
        """The ids of some rows, for a message."""
        return listing((self.ids[row] for row in rows), most)


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def _as_users_see_it(values: Array) -> Array:
    """From (…, channels, points) to (…, points), or (…, points, channels) for several."""
    return _read_only(values[..., 0, :] if values.shape[-2] == 1 else values.swapaxes(-1, -2))
