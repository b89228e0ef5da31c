"""Curves among the variables of a MATLAB, NumPy or R file."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fdagui.plugin import (
    Ambiguous,
    Dataset,
    InputError,
    Preview,
    Reader,
    Task,
    check_size,
    check_unpacked,
    gather_points,
    listing,
    option,
    unknown,
)
from fdagui_builtin.readers.spectra import parsing
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.x_values import POSITION_NOTE
from fdagui_builtin.readers.units import axes_from
from fdagui_builtin.readers.variables import Variables, is_axis

Arrays = dict[str, NDArray[Any]]

_MOST_ANNOTATIONS = 20
"""A wider matrix is another set of curves."""


class ArrayReader(Reader):
    variable: str | None = option(None, help="The variable that holds the curves")
    x_variable: str | None = option(None, help="The variable that holds x, or 'none'")
    layout: Literal["rows", "columns"] | None = option(
        None, help="Whether each curve is a row or a column"
    )

    def _load(self, path: Path, variables: Variables) -> None:
        raise NotImplementedError

    def read(self, path: Path, task: Task, /) -> Dataset:
        return self._dataset(self._variables(path))

    def preview(self, path: Path, task: Task, /) -> Preview:
        arrays = self._variables(path).arrays
        numeric = {name: array for name, array in arrays.items() if array.dtype.kind in "iuf"}
        axes = [name for name, array in numeric.items() if array.ndim == 1 or _are_axes(array)]
        return Preview(choices={"variable": list(numeric), "x_variable": [*axes, "none"]})

    def _variables(self, path: Path) -> Variables:
        with parsing(f"in the {self.title} format"):
            self._load(path, variables := Variables())
        return variables

    def _dataset(self, variables: Variables) -> Dataset:
        others = dict(variables.arrays)
        name = self._curves_name(variables)
        values = np.atleast_2d(others.pop(name))
        if (self.layout or name not in variables.stacked) and self._in_columns(values, others):
            values = values.swapaxes(0, 1)
        # What has a value for each row of the same frame or struct array is not x.
        apart = {n: a for n, a in others.items() if a.ndim > 1 or n not in variables.stacked}
        x_name = self._x_name(name, values.shape, apart)
        x = others.pop(x_name) if x_name else None
        points = max(values.shape[1:]) if x is None else x.shape[-1]
        values = values if values.shape[1] == points else values.swapaxes(1, -1)
        columns, unused = _annotations(others, len(values))
        id_name = next(
            (
                n
                for n in columns
                if names.id_rank(_leaf(n)) > 1 and len(set(columns[n])) == len(values)
            ),
            None,
        )
        ids = None if id_name is None else [str(c).removesuffix(".0") for c in columns.pop(id_name)]
        if ids is None:
            texts = (own for own in columns.values() if isinstance(own[0], str) and all(own))
            ids = next((own for own in texts if len(set(own)) == len(own) > 2), None)
        x_label = "" if _leaf(x_name) in ("rows", "columns", "argvals") else _leaf(x_name)
        axes = axes_from("position" if x is None else x_label)
        if x is None or x.ndim == 1:
            data = Dataset.from_arrays(values, x, columns, ids, axes)
        else:
            data = Dataset.from_arrays(values, None, columns, ids, axes)
            seen = ~np.isnan(x)
            layers = data.curves.values.swapaxes(0, 1)[:, seen]
            curves, repairs = gather_points(seen.nonzero()[0], x[seen], layers, data.curves.axes)
            data = replace(data, curves=curves, notes=tuple(repairs))
        notes: list[str] = [POSITION_NOTE] * (x is None)
        if unused:
            notes.insert(0, f"The curves are the variable '{name}'. Not used: {listing(unused)}.")
        if variables.unread:
            notes.append(f"Not read, as they are not plain arrays: {listing(variables.unread)}.")
        return replace(data, notes=(*notes, *data.notes))

    def _curves_name(self, variables: Variables) -> str:
        numeric = {
            name: array
            for name, array in variables.arrays.items()
            if array.dtype.kind in "iuf" and array.ndim < 4 and array.size > 1
        }
        if self.variable:
            if self.variable not in numeric:
                raise unknown("array of numbers", self.variable, numeric)
            return self.variable
        if not numeric:
            objects = f" Only {self.title} can read {listing(variables.unread)}: save a matrix."
            raise InputError("It holds no array of numbers." + objects * bool(variables.unread))
        numeric = {
            name: array
            for name, array in numeric.items()
            if not is_axis(array) and not (_is_x_name(name) and _are_axes(array))
        } or numeric
        best = max(numeric, key=lambda name: numeric[name].size)
        shape = numeric[best].shape
        # The same samples measured again, or a test set beside a training set.
        rivals = [
            name
            for name, array in numeric.items()
            if array.shape == shape or (array.shape[1:] == shape[1:] != () and _is_test_set(name))
        ]
        if len(rivals) > 1:
            raise Ambiguous("Several variables may hold curves.", "variable", rivals)
        return best

    def _in_columns(self, values: NDArray[Any], others: Arrays) -> bool:
        if self.layout or values.ndim != 2 or values.shape[0] == values.shape[1]:
            return self.layout == "columns"
        if self.x_variable in others:
            return len(others[self.x_variable]) == len(values)
        down, across = (
            [_axis_rank(name, array) for name, array in others.items() if len(array) == length]
            for length in values.shape
        )
        if max([*down, *across], default=0) > 1:
            return max(down, default=0) > max(across, default=0)
        if any(across) or not all(down):
            return False
        # Curves change little from one point to the next.
        corner = values[:500, :500].astype(np.float64)
        with np.errstate(all="ignore"):
            bends = [np.nansum(np.abs(np.diff(corner, 2, axis=way))) for way in (0, 1)]
        return bool(bends[0] < bends[1] / 3) and len(values) > 10

    def _x_name(self, curves: str, shape: tuple[int, ...], others: Arrays) -> str:
        fitting = [
            name
            for name, array in others.items()
            if (array.ndim == 1 and len(array) in shape[1:] and array.dtype.kind in "iuf")
            or (array.shape == shape[:2] and _are_axes(array))
        ]
        if self.x_variable == "none":
            return ""
        if self.x_variable:
            if self.x_variable not in fitting:
                raise unknown("vector as long as the curves called", self.x_variable, fitting)
            return self.x_variable
        return max(
            (n for n in fitting if is_axis(others[n]) or (others[n].ndim > 1 and _is_x_name(n))),
            key=lambda n: (
                _axis_rank(n, others[n]),
                n.partition(".")[0] == curves.partition(".")[0],
            ),
            default="",
        )


class NumpyReader(ArrayReader):
    """NumPy arrays."""

    id = "npz"
    title = "NumPy"
    extensions = (".npz", ".npy")

    def _load(self, path: Path, variables: Variables) -> None:
        if not zipfile.is_zipfile(path):
            array = np.load(path, mmap_mode="r")
            check_size(array.size)
            variables.add(path.stem, np.array(array))
            return
        with zipfile.ZipFile(path) as archive:
            check_unpacked(sum(own.file_size for own in archive.infolist()), path.stat().st_size)
            for member in archive.namelist():
                with archive.open(member) as file:
                    if b"'|O'" in file.read(128):
                        raise InputError(
                            f"Its array '{member.removesuffix('.npy')}' holds Python objects, "
                            "which are not safe to load. Save it with .astype(str)."
                        )
                    file.seek(0)
                    variables.add(member.removesuffix(".npy"), np.load(file))


def _annotations(variables: Arrays, count: int) -> tuple[dict[str, list[Any]], list[str]]:
    """The variables that have a value for each curve, and the names of the rest."""
    columns, unused = {}, []
    for name, array in variables.items():
        array = array.T if array.ndim == 2 and len(array) != count else array
        array = np.char.strip(array.astype(str)) if array.dtype.kind in "SU" else array
        narrow = array.ndim < 3 and array.size <= count * _MOST_ANNOTATIONS
        if len(array) != count or not narrow or array.dtype.kind not in "biufU":
            unused.append(name)
        elif array.ndim == 1:
            columns[name] = array.tolist()
        else:
            columns |= {f"{name}{at}": cells for at, cells in enumerate(array.T.tolist(), 1)}
    return columns, unused


def _axis_rank(name: str, array: NDArray[Any]) -> int:
    """0 for what cannot be x, 1 for what only rises or falls, and more with signs that it is x."""
    if not is_axis(array):
        return 0
    steps = np.diff(array.astype(np.float64))
    # Amounts may be sorted, and samples are counted, but only x has other even steps.
    measured = len(array) > 10 and np.allclose(steps, steps[0], rtol=1e-3)
    counts = array[0] in (0, 1) and steps[0] == 1
    return 1 + (measured and not counts) + 2 * names.x_rank(_leaf(name))


def _are_axes(array: NDArray[Any]) -> bool:
    """Whether each row is one curve's own x."""
    numeric = array.ndim == 2 and array.dtype.kind in "iuf"
    return numeric and all(is_axis(row[~np.isnan(row)]) for row in array)


def _is_x_name(name: str) -> bool:
    # A capital X is the usual name of the curves themselves.
    return _leaf(name) != "X" and bool(names.x_rank(_leaf(name)))


def _is_test_set(name: str) -> bool:
    return bool(re.search("test|val(?!u)", name, re.IGNORECASE))


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]
