"""Curves on one grid, and curves that each have their own x values."""

from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from fdagui.data.grid import trapezoid_weights
from fdagui.data.record import Array, Indices, Record

WAVENUMBERS = "cm⁻¹"
_WAVENUMBER_SPELLINGS = ("cm-1", "1/cm", "cm^-1", "/cm")


def x_text(x: float) -> str:
    """Six digits; but a large x, such as a time since 1970, in full, or all would look alike."""
    return f"{x:.1f}".removesuffix(".0") if 1e5 <= abs(x) < 1e15 else f"{x:.6g}"


class Axes(Record):
    """What x and the values mean."""

    x_name: str = "x"
    x_unit: str = ""
    y_name: str = "value"
    y_unit: str = ""
    channels: tuple[str, ...] = ("",)
    reverse_x: bool | None = None
    """Whether plots have high x on the left. None leaves that to the custom for the unit."""

    def __post_init__(self) -> None:
        if self.x_unit.replace(" ", "").replace("−", "-").lower() in _WAVENUMBER_SPELLINGS:
            object.__setattr__(self, "x_unit", WAVENUMBERS)

    @property
    def drawn_reversed(self) -> bool:
        by_custom = self.x_unit == WAVENUMBERS or self.x_label == "chemical shift (ppm)"
        return by_custom if self.reverse_x is None else self.reverse_x

    @property
    def x_label(self) -> str:
        return f"{self.x_name} ({self.x_unit})" if self.x_unit else self.x_name

    @property
    def y_label(self) -> str:
        return f"{self.y_name} ({self.y_unit})" if self.y_unit else self.y_name

    def at(self, x: float) -> str:
        """One x value with its unit, for a sentence."""
        return f"{x_text(x)} {self.x_unit}".strip()

    def between(self, low: float, high: float) -> str:
        return f"{x_text(low)} to {self.at(high)}"


class Curves(Record):
    """Curves on one ascending grid. A Dataset's may hold NaN for gaps; methods never see one."""

    x: Array
    """(points,)"""
    values: Array
    """(curves, channels, points), so that work along the last axis suits any number of channels."""
    axes: Axes = Axes()
    breaks: tuple[int, ...] = ()
    """Points that follow a region that was cut out. Nothing is integrated across it."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Indices | slice) -> "Curves":
        return self.with_values(self.values[rows])

    def with_values(self, values: Array) -> "Curves":
        """Other values on the same grid."""
        curves = Curves(self.x, values, self.axes, self.breaks)
        vars(curves)["weights"] = self.weights
        return curves

    @property
    def channels(self) -> int:
        return int(self.values.shape[1])

    @property
    def span(self) -> tuple[float, float]:
        return float(self.x[0]), float(self.x[-1])

    @property
    def segments(self) -> list[slice]:
        """The unbroken stretches of the grid."""
        return [slice(*ends) for ends in pairwise((0, *self.breaks, len(self.x)))]

    @cached_property
    def weights(self) -> Array:
        """(points,) trapezoid weights on the true x."""
        weights = np.concatenate([trapezoid_weights(self.x[part]) for part in self.segments])
        for part in self.segments:
            if part.stop - part.start == 1 and len(self.x) > 1:
                weights[part] = np.diff(self.x).min()
        return weights

    @property
    def flat(self) -> Array:
        """(curves, channels × points): the channels side by side."""
        return self.values.reshape(len(self), self.channels * len(self.x))

    @property
    def flat_weights(self) -> Array:
        return self.weights if self.channels == 1 else np.tile(self.weights, self.channels)

    def as_features(self) -> Array:
        """Rows whose dot products are the curves' L² inner products."""
        features: Array = self.flat * np.sqrt(self.flat_weights)
        return features

    def curve(self, row: int) -> tuple[Array, Array]:
        """One curve's x, and its values as (channels, points)."""
        return self.x, self.values[row]

    def as_irregular(self) -> "IrregularCurves":
        """Each curve with only the points that it has."""
        observed = ~np.isnan(self.values).all(axis=1)
        rows, points = np.nonzero(observed)
        offsets = np.concatenate([[0], np.cumsum(observed.sum(axis=1))])
        return IrregularCurves(self.x[points], self.values[rows, :, points].T, offsets, self.axes)


class IrregularCurves(Record):
    """Curves with their own ascending x values, stored end to end."""

    x: Array
    """(observations,)"""
    values: Array
    """(channels, observations), with NaN where one channel was not observed."""
    offsets: Indices
    """(curves + 1,): curve i holds observations offsets[i]:offsets[i + 1]."""
    axes: Axes = Axes()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: Indices | slice) -> "IrregularCurves":
        sizes = np.diff(self.offsets)[rows]
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        kept = np.arange(offsets[-1]) + np.repeat(self.offsets[:-1][rows] - offsets[:-1], sizes)
        return IrregularCurves(self.x[kept], self.values[:, kept], offsets, self.axes)

    @property
    def channels(self) -> int:
        return len(self.values)

    @property
    def span(self) -> tuple[float, float]:
        return float(self.x.min()), float(self.x.max())

    def curve(self, row: int) -> tuple[Array, Array]:
        """One curve's x, and its values as (channels, points)."""
        part = slice(self.offsets[row], self.offsets[row + 1])
        return self.x[part], self.values[:, part]


AnyCurves: TypeAlias = Curves | IrregularCurves


def within(curves: AnyCurves, low: float, high: float) -> AnyCurves:
    """The part of each curve from `low` to `high`, both included."""
    inside = (curves.x >= low) & (curves.x <= high)
    if inside.all():
        return curves
    if isinstance(curves, Curves):
        return Curves(curves.x[inside], curves.values.compress(inside, axis=-1), curves.axes)
    offsets = np.concatenate([[0], np.cumsum(inside)])[curves.offsets]
    return IrregularCurves(curves.x[inside], curves.values[:, inside], offsets, curves.axes)
