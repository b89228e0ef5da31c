"""From annotation columns to centred terms, in training and for new curves."""

from collections.abc import Sequence

import numpy as np

from fdagui.data import Array, Caution, Dataset, Indices, InputError, Mask, Record, counted, listing
from fdagui.data.cells import cells_with
from fdagui.data.columns import is_missing, is_numeric, texts

_MOST_LEVELS = 30
_CURVES_PER_TERM = 3
_VALUES_TO_BEND = 8
_SLACK = 0.1
"""A value beyond the training range by this share of it is marked."""


class Terms(Record):
    """Some curves' covariates. A curve that is average in all of them has a row of zeros."""

    values: Array
    bends: Mask
    """Which columns are squares, used only where the data call for them."""

    def __getitem__(self, rows: Indices) -> "Terms":
        return Terms(self.values[rows], self.bends)


class Covariate(Record):
    name: str
    levels: tuple[str, ...]
    """Empty for numbers."""
    centres: Array
    """Of each term, among the training curves."""
    scale: float = 1.0
    range: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def of(cls, data: Dataset, name: str, rows: Indices) -> "Covariate":
        column = data.columns[name][rows]
        distinct, counts = np.unique(column, return_counts=True)
        if len(distinct) < 2:
            raise InputError(f"The covariate '{name}' is the same for every training curve.")
        if is_numeric(column):
            centres = [column.mean(), 1.0][: 1 + (len(distinct) >= _VALUES_TO_BEND)]
            ends = float(distinct[0]), float(distinct[-1])
            return cls(name, (), np.array(centres), float(column.std()), ends)
        words = [text for text in distinct.tolist() if np.isnan(_number(text))]
        if len(distinct) >= _VALUES_TO_BEND and 0 < len(words) < len(distinct) / 4:
            raise InputError(
                f"The covariate '{name}' seems to hold amounts, but also {listing(words, 4)}. "
                "Make those cells numbers, or empty."
            )
        if len(distinct) > min(_MOST_LEVELS, max(2, len(rows) / _CURVES_PER_TERM)):
            raise InputError(
                f"The covariate '{name}' has {len(distinct)} different texts "
                f"({listing(distinct.tolist(), 3)}): too many for categories. Amounts must be "
                "plain numbers."
            )
        return cls(name, tuple(distinct.tolist()), counts / len(rows))

    def read(self, data: Dataset) -> Array:
        """Each curve's number, or the position of its level. NaN where it has none that fits."""
        cells = texts(data.column(self.name))
        distinct, places = np.unique(cells, return_inverse=True)
        found = list(map(self._level if self.levels else _number, distinct.tolist()))
        return np.array(found, dtype=np.float64)[places]

    def terms(self, values: Array) -> Array:
        if self.levels:
            terms = (values[:, None] == np.arange(len(self.levels))) - self.centres
            return np.asarray(terms * np.isfinite(values)[:, None])
        # A parabola says nothing about what lies beyond the data, so it stops at their ends.
        both = np.column_stack([values, np.clip(values, *self.range)]) - self.centres[0]
        both /= self.scale
        both[:, 1] = both[:, 1] ** 2 - 1
        return np.asarray(np.nan_to_num(both[:, : len(self.centres)]))

    def _level(self, cell: str) -> float:
        hits = cells_with(self.levels, cell)
        return float(hits.argmax()) if cell and hits.any() else np.nan


class Covariates(Record):
    columns: tuple[Covariate, ...]

    @classmethod
    def of(cls, data: Dataset, names: Sequence[str], rows: Indices) -> "Covariates":
        """`rows` are the training curves, which have a value in every one."""
        found = cls(tuple(Covariate.of(data, name, rows) for name in names))
        size = sum(max(len(each.levels) - 1, 1) for each in found.columns)
        if len(rows) < _CURVES_PER_TERM * size:
            raise InputError(
                f"{counted(len(rows), 'curve')} are too few to learn the effects of "
                f"{listing(names)}. Use fewer covariates."
            )
        return found

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.columns)

    def terms(self, data: Dataset) -> Terms:
        """For every row. A value that is missing or unknown counts as average: see `faults`."""
        self._check_columns(data)
        values = np.hstack([each.terms(each.read(data)) for each in self.columns])
        bends = [k > 0 and not c.levels for c in self.columns for k in range(len(c.centres))]
        return Terms(values, np.array(bends))

    def faults(self, data: Dataset) -> tuple[dict[int, Caution], list[tuple[Mask, Caution]]]:
        """The curves that cannot be predicted, and those beyond what the model learned from."""
        self._check_columns(data)
        refused, marks = {}, []
        for each in self.columns:
            values, column = each.read(data), data.column(each.name)
            empty, cells = is_missing(column), texts(column)
            known = f"one of {listing(each.levels)}" if each.levels else "a number"
            for row in np.flatnonzero(np.isnan(values)).tolist():
                text = f"Has '{cells[row]}' for the covariate '{each.name}', which is not {known}"
                text = f"Has no value for the covariate '{each.name}'" if empty[row] else text
                refused[row] = Caution(code="missing_covariate", text=text)
            if not each.levels:
                low, high = each.range
                beyond = np.abs(values - (low + high) / 2) > (0.5 + _SLACK) * (high - low)
                text = f"Its {each.name} is outside the training range ({low:g} to {high:g})"
                marks.append((beyond, Caution(code="covariate_out_of_range", text=text)))
        return refused, marks

    def _check_columns(self, data: Dataset) -> None:
        present = {name.casefold() for name in data.columns}
        if absent := [f"'{name}'" for name in self.names if name.casefold() not in present]:
            raise InputError(
                f"The model needs the covariate{'s' * (len(absent) > 1)} {listing(absent)}, which "
                f"these data lack. Their columns are: {listing(data.columns) or 'none'}."
            )


def _number(cell: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        return np.nan
    return value if np.isfinite(value) else np.nan
