"""Curves among the variables of a MATLAB or NumPy file."""

import re
import warnings
import zipfile
from collections.abc import Iterator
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
    listing,
    option,
    unknown,
)
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.in_rows import POSITION_NOTE
from fdagui_builtin.readers.table.x_values import is_counter, is_monotone
from fdagui_builtin.readers.units import axes_from

Variables = dict[str, NDArray[Any]]

_MOST_ANNOTATIONS = 20
"""A wider matrix is another set of curves."""


class _ArrayReader(Reader):
    variable: str | None = option(None, help="The variable that holds the curves")
    x_variable: str | None = option(None, help="The variable that holds x, or 'none'")
    layout: Literal["rows", "columns"] | None = option(
        None, help="Whether each curve is a row or a column"
    )

    def _load(self, path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
        raise NotImplementedError

    def read(self, path: Path, task: Task, /) -> Dataset:
        variables = self._variables(path)
        name = self._curves_name(variables)
        values = np.atleast_2d(variables.pop(name))
        if self._in_columns(values, variables):
            values = values.swapaxes(0, 1)
        x_name = self._x_name(variables, values.shape[1:])
        x = variables.pop(x_name) if x_name else None
        points = max(values.shape[1:]) if x is None else len(x)
        values = values if values.shape[1] == points else values.swapaxes(1, -1)
        columns, unused = _annotations(variables, len(values))
        id_name = next(
            (
                n
                for n in columns
                if names.id_rank(_leaf(n)) > 1 and len(set(columns[n])) == len(values)
            ),
            None,
        )
        ids = None if id_name is None else [str(c).removesuffix(".0") for c in columns.pop(id_name)]
        axes = axes_from("position" if x is None else _leaf(x_name))
        data = Dataset.from_arrays(values, x, columns, ids, axes)
        notes = [f"The curves are the variable '{name}'. Not used: {listing(unused)}."] * bool(
            unused
        )
        return replace(data, notes=(*notes, *[POSITION_NOTE] * (x is None), *data.notes))

    def preview(self, path: Path, task: Task, /) -> Preview:
        variables = self._variables(path)
        numeric = {name: array for name, array in variables.items() if array.dtype.kind in "iuf"}
        vectors = [name for name, array in numeric.items() if array.ndim == 1]
        return Preview(choices={"variable": list(numeric), "x_variable": [*vectors, "none"]})

    def _variables(self, path: Path) -> Variables:
        try:
            with warnings.catch_warnings(action="ignore"):
                loaded = dict(self._load(path))
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(f"It is damaged, or not a {self.title} file ({error}).") from error
        return {
            name: np.atleast_1d(array.squeeze()) for name, array in loaded.items() if array.size
        }

    def _curves_name(self, variables: Variables) -> str:
        numeric = {
            name: array
            for name, array in variables.items()
            if array.dtype.kind in "iuf" and array.ndim < 4 and array.size > 1
        }
        if self.variable:
            if self.variable not in numeric:
                raise unknown("array of numbers", self.variable, numeric)
            return self.variable
        if not numeric:
            raise InputError("It holds no array of numbers.")
        numeric = {name: array for name, array in numeric.items() if not _is_axis(array)} or numeric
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

    def _in_columns(self, values: NDArray[Any], others: Variables) -> bool:
        if self.layout or values.ndim != 2 or values.shape[0] == values.shape[1]:
            return self.layout == "columns"
        if self.x_variable in others:
            return len(others[self.x_variable]) == len(values)
        axis = {name: _is_axis(array) for name, array in others.items()}
        down = [name for name, array in others.items() if len(array) == values.shape[0]]
        across = [name for name, array in others.items() if len(array) == values.shape[1]]
        if any(axis[name] and names.x_rank(_leaf(name)) for name in across):
            return False
        if any(axis[name] and names.x_rank(_leaf(name)) for name in down):
            return True
        if any(axis[name] for name in across) or not all(axis[name] for name in down):
            return False
        # Curves change little from one point to the next.
        corner = values[:500, :500].astype(np.float64)
        with np.errstate(all="ignore"):
            bends = [np.nansum(np.abs(np.diff(corner, 2, axis=way))) for way in (0, 1)]
        return bool(bends[0] < bends[1] / 3) and len(values) > 10

    def _x_name(self, variables: Variables, lengths: tuple[int, ...]) -> str:
        fitting = [n for n, array in variables.items() if array.ndim == 1 and len(array) in lengths]
        if self.x_variable == "none":
            return ""
        if self.x_variable:
            if self.x_variable not in fitting:
                raise unknown("vector as long as the curves called", self.x_variable, fitting)
            return self.x_variable
        return max(
            (name for name in fitting if _is_axis(variables[name])),
            key=lambda name: (names.x_rank(_leaf(name)), not is_counter(variables[name])),
            default="",
        )


class MatReader(_ArrayReader):
    """MATLAB files, up to version 7."""

    id = "mat"
    title = "MATLAB"
    extensions = (".mat",)

    def _load(self, path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
        from scipy.io import loadmat, whosmat
        from scipy.io.matlab import matfile_version

        with path.open("rb") as file:
            if matfile_version(file)[0] == 2:
                raise InputError(
                    "It is a MATLAB 7.3 file. Save it again in MATLAB with save(name, '-v7')."
                )
            check_size(sum(int(np.prod(shape, dtype=float)) for _, shape, _ in whosmat(file)))
            for name, value in loadmat(file).items():
                if not name.startswith("__"):
                    yield from _flattened(name, value)


class NumpyReader(_ArrayReader):
    """NumPy arrays."""

    id = "npz"
    title = "NumPy"
    extensions = (".npz", ".npy")

    def _load(self, path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
        if not zipfile.is_zipfile(path):
            array = np.load(path, mmap_mode="r")
            check_size(array.size)
            yield path.stem, np.array(array)
            return
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()) // 8)
            for member in archive.namelist():
                with archive.open(member) as file:
                    if b"'|O'" in file.read(128):
                        raise InputError(
                            f"Its array '{member.removesuffix('.npy')}' holds Python objects, "
                            "which are not safe to load. Save it with .astype(str)."
                        )
                    file.seek(0)
                    yield member.removesuffix(".npy"), np.load(file)


def _flattened(name: str, value: object) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays inside structs and cells, under names such as 'set.data'."""
    if not isinstance(value, np.ndarray) or not value.size:
        return
    if value.dtype.names:
        for field in value.dtype.names if value.size == 1 else ():
            yield from _flattened(f"{name}.{field}", value[field].item())
    elif value.dtype.kind != "O":
        yield name, value
    elif all(np.size(cell) <= 1 for cell in value.flat):
        cells = [cell.item() if np.size(cell) else "" for cell in value.flat]
        yield name, np.array(cells).reshape(value.shape)
    else:
        for at, cell in enumerate(value.flat[:20], 1):
            yield from _flattened(f"{name}{{{at}}}", cell)


def _annotations(variables: Variables, count: int) -> tuple[dict[str, list[Any]], list[str]]:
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


def _is_axis(array: NDArray[Any]) -> bool:
    numeric = array.ndim == 1 and array.dtype.kind in "iuf"
    return numeric and is_monotone(array.astype(np.float64))


def _is_test_set(name: str) -> bool:
    return bool(re.search("test|val(?!u)", name, re.IGNORECASE))


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]
