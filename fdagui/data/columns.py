"""Annotation columns: arrays of numbers (NaN where missing) or of text ('' where missing)."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdagui.data.record import Mask

Column: TypeAlias = NDArray[Any]


def as_column(values: ArrayLike) -> Column:
    """A copy as int64, float64 or text. None and NaN are missing."""
    column = np.array(values)
    if column.dtype.kind in "iu":
        return column.astype(np.int64)
    if column.dtype.kind == "f":
        return column.astype(np.float64)
    # Going through objects keeps a NaN among text from turning into the word "nan".
    cells = [None if cell != cell else cell for cell in np.array(values, dtype=object).tolist()]
    if all(cell is None or type(cell) in (int, float) for cell in cells):
        return np.array(cells, dtype=np.float64)
    return np.array(["" if cell is None else str(cell) for cell in cells])


def is_numeric(column: Column) -> bool:
    return column.dtype.kind in "if"


def is_missing(column: Column) -> Mask:
    missing: Mask = ~np.isfinite(column) if is_numeric(column) else column == ""
    return missing


def cell_text(cell: object) -> str:
    """A cell as people write it: 2.0 is '2', and a missing number is ''."""
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return str(cell)


def texts(column: Column) -> list[str]:
    return [cell_text(cell) for cell in column.tolist()]
