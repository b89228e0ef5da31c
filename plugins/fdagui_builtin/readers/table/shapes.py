"""What the numbers themselves say about a table."""

import numpy as np

from fdagui.plugin import Array, Indices
from fdagui_builtin.readers.table.sheet import Sheet


def excerpt(sheet: Sheet, rows: Indices, columns: Indices) -> Array:
    """Finite numbers from up to 60 rows spread through the block, and 2,000 columns."""
    rows, middle = rows[:: len(rows) // 60 + 1], max(0, len(columns) // 2 - 1000)
    values = sheet.numbers[np.ix_(rows, columns[middle : middle + 2000])]
    return np.where(np.abs(values) < 1e150, values, np.nan)


def typical(values: Array) -> float:
    """The median of the values that are present."""
    present = values[~np.isnan(values)]
    return float(np.median(present)) if len(present) else np.nan


def roughness(sheet: Sheet, rows: Indices, columns: Indices) -> float:
    """Near 0 if the rows are smooth curves, and near 1 if the columns are in no order."""
    values = excerpt(sheet, rows, columns)
    if values.shape[1] < 6:
        return np.nan
    lags = {values.shape[1] // 2, values.shape[1] // 3}
    near, *far = (np.abs(values[:, lag:] - values[:, :-lag]) for lag in (1, *lags))
    spread = max(_mean(part) for part in far)
    return _mean(near) / spread if spread else np.nan


def strangers(sheet: Sheet, rows: Indices, columns: Indices) -> int:
    """How many of the first columns are no part of the curves that follow: labels or amounts."""
    if len(columns) < 8:
        return 0
    values = excerpt(sheet, rows, columns[:40])
    jumps = np.array([_mean(jump) for jump in np.abs(np.diff(values)).T])
    whole = (values == values.round()) | np.isnan(values)
    for count in range(min(8, len(columns) // 3), 0, -1):
        usual = np.nanmax(np.r_[jumps[count : count + 8], 0])
        varies = len(np.unique(values[:, count - 1])) > 1
        coded = whole[:, :count].all() and whole[:, count : count + 2].mean() < 0.3
        apart = jumps[count - 1] > 8 * usual > 0 and jumps[count - 1] > 4 * typical(jumps[count:])
        if (coded and varies) or (apart and (varies or coded or count > 1)):
            return count
    return 0


def continues(sheet: Sheet, rows: Indices, column: int, nearest: Indices) -> bool:
    """Whether a column is about as close to its neighbour as that is to the next."""
    own, *others = np.abs(np.diff(excerpt(sheet, rows, np.r_[column, nearest]))).T
    return _mean(own) <= 4 * _mean(others[0])


def _mean(values: Array) -> float:
    present = values[~np.isnan(values)]
    return float(present.mean()) if len(present) else np.nan
