"""What a bounded sample of the numbers says about a line or a rectangle of cells."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from fdagui.plugin import Array, Indices, InputError
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.dates import past_midnight, seconds_of
from fdagui_builtin.readers.table.sheet import Sheet
from fdagui_builtin.readers.table.x_values import XValues, is_monotone, read_x

SAMPLE = 2400


def sample(lines: Indices, most: int = SAMPLE) -> Indices:
    """The first lines, the last, and some between. These are random, so as to miss no period."""
    return lines if len(lines) <= most else lines[_positions(len(lines), most)]


@lru_cache(maxsize=8)
def _positions(count: int, most: int) -> Indices:
    between = np.random.default_rng(0).integers(count, size=most // 3)
    return np.unique(np.r_[: most // 3, between, count - most // 3 : count])


@dataclass(frozen=True)
class Axis:
    """A line of cells that may be x values."""

    line: int
    name: str
    cells: XValues
    places: Indices
    """Where the sampled values are."""
    x: Array
    steps: Array
    """The change from one cell to the next."""

    @classmethod
    def of(cls, sheet: Sheet, line: int, places: Indices, name: str = "") -> "Axis":
        seen = sample(places, SAMPLE if sheet.turned else 20 * SAMPLE)
        cells = read_x(sheet, line, seen)
        seen, x = seen[cells.found], cells.x[cells.found]
        if cells.dates:
            words = list(dict.fromkeys(cells.dates))
            with suppress(InputError):
                x = past_midnight(seconds_of(words, None)[x.astype(np.intp)])
        apart = np.diff(places.searchsorted(seen)) if len(cells.x) < len(places) else 1
        return cls(line, name, cells, seen, x, np.diff(x) / apart)

    @cached_property
    def rank(self) -> int:
        """How plainly it is called an x, as `names.x_rank`."""
        return 2 if self.cells.label else names.x_rank(self.name)

    @cached_property
    def even(self) -> bool:
        """Or even on a log scale, as frequencies and sizes often are."""
        slack = 0.2 if len(self.steps) > 6 else 0.002  # A few steps are often alike by chance.
        for size in (np.abs(self.steps), np.abs(self.steps / self.x[1:])):
            usual = typical(size) if len(size) > 1 else 0
            if usual and (np.abs(size - usual) <= slack * usual).mean() > 0.85:
                return True
            slack /= 10
        return False

    @cached_property
    def monotone(self) -> bool:
        return is_monotone(self.x) and (self.steps == 0).mean() < 0.4

    @cached_property
    def counts(self) -> bool:
        return len(self.x) > 1 and self.x[0] in (0, 1) and bool((self.steps == 1).all())


def excerpt(sheet: Sheet, rows: Indices, columns: Indices) -> Array:
    """Finite numbers from up to 40 of the rows, spread through the block."""
    values = sheet.numbers[np.ix_(rows[:: len(rows) // 40 + 1], columns)]
    return np.where(np.abs(values) < 1e150, values, np.nan)


def mean_size(values: Array) -> Array:
    """Of the values that are present, along the last axis."""
    present = ~np.isnan(values)
    sizes: Array = np.where(present, np.abs(values), 0).sum(axis=-1) / present.sum(axis=-1)
    return sizes


def typical(values: Array) -> float:
    present = values[np.isfinite(values)]
    return float(np.median(present)) if len(present) else np.nan


def roughness(sheet: Sheet, rows: Indices, columns: Indices) -> float:
    """Near 0 if the rows are smooth curves, near 1 if they are in no order; NaN if too short."""
    if len(columns) < 6:
        return np.nan
    at = np.arange(0, len(columns) - 1, len(columns) // 500 + 1)
    values = excerpt(sheet, rows, columns[at])
    near = mean_size(excerpt(sheet, rows, columns[at + 1]) - values)
    far = [mean_size(values[:, lag:] - values[:, :-lag]) for lag in (len(at) // 2, len(at) // 3)]
    return typical(near / np.fmax(*far))
