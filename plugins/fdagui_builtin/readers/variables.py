"""The nested variables of a MATLAB, NumPy or R file, as plain named arrays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdagui.plugin import Array, InputError, check_size

_MOST_VARIABLES = 20_000
_MOST_CELLS = 20
"""Of a list of unlike things, only this many are looked into."""
_NUMBERED = re.compile(r"(\D*?)((?<![^\W_])-\d+(?:\.\d+)?|\d+(?:\.\d+)?)(\D*)")


@dataclass
class Variables:
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Under names such as 'set.data'."""
    stacked: set[str] = field(default_factory=set)
    """Those whose rows are known to be samples."""
    unread: list[str] = field(default_factory=list)

    def add(self, name: str, value: object) -> None:
        """A dict is a struct; a list is a cell array, or one field of a struct array."""
        if len(self.arrays) + len(self.unread) > _MOST_VARIABLES:
            raise InputError(f"It has over {_MOST_VARIABLES:,} variables. Save the curves alone.")
        if isinstance(value, dict):
            for key, own in value.items():
                self.add(f"{name}.{key}" if name else key, own)
        elif isinstance(value, list):
            self._add_cells(name, value)
        elif not isinstance(value, np.ndarray | np.generic | str | int | float):
            self.unread.append(name)
        elif np.size(value):
            self.arrays[name] = np.atleast_1d(np.squeeze(value))

    def _add_cells(self, name: str, cells: list[Any]) -> None:
        if len(cells) == 1:
            return self.add(name, cells[0])
        if cells and all(isinstance(cell, dict) for cell in cells):
            shared = [key for key in cells[0] if all(key in cell for cell in cells)]
            if shared and len(shared) == len(cells[0]):
                return self.add(name, {key: [cell[key] for cell in cells] for key in shared})
        if not any(isinstance(cell, dict | list) or cell is None for cell in cells):
            arrays = [np.squeeze(cell) for cell in cells]
            if all(array.size <= 1 for array in arrays):
                blank = "" if any(a.size and a.dtype.kind in "SU" for a in arrays) else np.nan
                return self.add(name, np.array([a.item() if a.size else blank for a in arrays]))
            if _are_trials(arrays):
                same = all(np.array_equal(array, arrays[0]) for array in arrays)
                if not same:
                    self.stacked.add(name)
                return self.add(name, arrays[0] if same else padded(arrays))
        for at, cell in enumerate(cells[:_MOST_CELLS], 1):
            self.add(f"{name}{{{at}}}", cell)
        return None


def _are_trials(arrays: list[NDArray[Any]]) -> bool:
    """Vectors, or matrices of points × channels: one for each sample."""
    first = arrays[0]
    return len(arrays) > 2 and all(
        array.dtype.kind in "iuf"
        and array.ndim == first.ndim
        and array.ndim in (1, 2)
        and array.shape[1:] == first.shape[1:]
        and array.size > 1
        for array in arrays
    )


def padded(arrays: Sequence[NDArray[Any]]) -> Array:
    """The arrays as the rows of one, with NaN after the end of the shorter ones."""
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    check_size(int(np.prod(shape, dtype=float)))
    rows = np.full(shape, np.nan)
    for row, array in zip(rows, arrays, strict=True):
        row[: len(array)] = array
    return rows


def is_axis(array: NDArray[Any]) -> bool:
    if array.ndim != 1 or array.dtype.kind not in "iuf" or len(array) < 2:
        return False
    with np.errstate(all="ignore"):
        steps = np.diff(array.astype(np.float64))
    return bool((steps > 0).all() or (steps < 0).all())


def x_in_names(names: Sequence[str]) -> Array | None:
    """The numbers in names such as 'X400' or '900 nm', unless they only count from 0 or 1."""
    matches = [match for name in names if (match := _NUMBERED.fullmatch(name[:100]))]
    if len(matches) < len(names) or len({match.group(1, 3) for match in matches}) != 1:
        return None
    x = np.array([float(match[2]) for match in matches])
    counts = x[0] in (0, 1) and (np.diff(x) == 1).all()
    return x if is_axis(x) and not counts else None
