"""R's .RData and .rds files."""

import bz2
import csv
import gzip
import lzma
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdagui.plugin import Dataset, InputError, Task, check_unpacked
from fdagui_builtin.readers.arrays import ArrayReader
from fdagui_builtin.readers.r_serial import LIST, LOGICAL, PAIRS, STRINGS, RObject, Unserializer
from fdagui_builtin.readers.spectra import parsing
from fdagui_builtin.readers.table import TableReader
from fdagui_builtin.readers.units import x_unit
from fdagui_builtin.readers.variables import Variables, x_in_names

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}


class RReader(ArrayReader):
    """R matrices, lists, data frames, and objects such as fdata and hyperSpec."""

    id = "rdata"
    title = "R data"
    extensions = (".rdata", ".rda", ".rds")

    def read(self, path: Path, task: Task, /) -> Dataset:
        with parsing("R data"):
            root = _root(path, task)
            variables = Variables()
            _add(variables, "", root)
        classes = root.attribute("class")
        if classes is not None and "data.frame" in classes:
            columns = variables.arrays
            if not self.variable and all(column.ndim == 1 for column in columns.values()):
                return _as_table(columns, task)
        return self._dataset(variables)

    def _load(self, path: Path, variables: Variables) -> None:
        _add(variables, "", _root(path, Task()))


def _root(path: Path, task: Task) -> RObject:
    """The file's only object, or a list of them all."""
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    chunks, size = [], 0
    with opener(path, "rb") as file:
        while chunk := file.read(1 << 20):
            task.check()
            chunks.append(chunk)
            check_unpacked(size := size + len(chunk), path.stat().st_size)
    root = Unserializer(b"".join(chunks), task).item()
    return root.value[0][1] if root.kind == PAIRS and len(root.value) == 1 else root


def _add(variables: Variables, name: str, item: RObject) -> None:
    """R's row and column names become variables beside their matrix."""

    def inside(key: str) -> str:
        return f"{name}.{key}" if name else key

    if members := _members(item):
        rows = item.attributes.get("row.names")
        if rows and rows.kind == STRINGS and len(rows.value):
            variables.add(inside("name"), rows.value.astype(str))
        for key, member in members.items():
            _add(variables, inside(key), member)
            if rows and inside(key) in variables.arrays:
                variables.stacked.add(inside(key))
        return
    variables.add(name or "data", _plain(item))
    for way, labels in enumerate((item.attribute("dimnames") or [])[:2]):
        if labels.kind != STRINGS or not len(texts := labels.value.tolist()):
            continue
        x = x_in_names(texts)
        # Numbered rows are more often samples than points.
        if x is not None and (way or (np.diff(x) != 1).any()):
            unit = texts[0].lstrip("X0123456789.- ")
            key = unit if x_unit(unit) else ("rows", "columns")[way]
            variables.add(f"{name or 'data'}.{key}", x)
        elif not all(map(str.isdigit, texts)):
            variables.add(f"{name or 'data'}.{('name', 'names')[way]}", np.array(texts))


def _members(item: RObject) -> dict[str, RObject]:
    """The parts of a named list, unless they are trials; or the slots of an S4 object."""
    if item.kind == PAIRS:
        return dict(item.value)
    if item.kind == LIST and (names := item.attribute("names")) is not None:
        members = dict(zip(names.tolist(), item.value, strict=True))
        return members if len(members) == len(names) else {}
    if item.value is None:
        return {
            key: own for key, own in item.attributes.items() if key[0] != "." and key != "class"
        }
    return {}


def _plain(item: RObject) -> object:
    if members := _members(item):
        return {key: _plain(member) for key, member in members.items()}
    if item.kind == LIST:
        return [_plain(member) for member in item.value]
    if not isinstance(item.value, np.ndarray):
        return None
    array = item.value.astype(str) if item.kind == STRINGS else item.value
    levels = item.attribute("levels")
    if levels is not None or item.kind == LOGICAL:
        words = np.array(["", "FALSE", "TRUE"] if levels is None else ["", *levels])
        array = words[np.nan_to_num(array + (levels is None)).astype(int)]
    shape = item.attribute("dim")
    return array if shape is None else array.reshape(shape.astype(int), order="F")


def _as_table(columns: dict[str, NDArray[Any]], task: Task) -> Dataset:
    """A plain data frame can be laid out in any of a table's ways."""
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder) / "frame.csv").open("w", encoding="utf-8", newline="") as file:
            rows = zip(*(column.tolist() for column in columns.values()), strict=False)
            csv.writer(file).writerows([columns, *rows])
        try:
            return TableReader(separator="comma", decimal="point").read(path, task)
        except InputError as error:
            raise InputError(
                "Its data frame is not plainly a table of curves. Save it in R with write.csv(), "
                "and open that file to choose how it is read."
            ) from error
