"""Savitzky–Golay filtering: a polynomial fitted around each point, on the true x."""

from collections.abc import Iterable
from functools import lru_cache
from math import factorial
from typing import Self

import numpy as np
from pydantic import model_validator

from fdagui.plugin import (
    Array,
    Curves,
    InputError,
    Preprocessor,
    Target,
    Task,
    TransformerFit,
    Value,
    counted,
    option,
)
from fdagui_builtin.numerics.derivative import derivative_axes

# Points filtered by one matrix product.
STRETCH = 64
MOST_KEPT_WEIGHTS = 4_000_000

Filter = tuple[slice, slice, Array]
"""A stretch of points, the points that it depends on, and their weights as (stretch, reach)."""


class Savgol(Preprocessor):
    """Smooths each curve, or takes its derivative, with a moving polynomial.

    A first derivative removes a constant offset, and a second a sloping baseline too. Both sharpen
    overlapping peaks and amplify noise, which a wider window calms.
    """

    id = "savgol"
    title = "Savitzky–Golay filter"
    short_title = "smoothing"
    phrases = ((("derivative", 1), "1st derivative"), (("derivative", 2), "2nd derivative"))
    citation = (
        "Savitzky, A. and Golay, M. J. E. (1964). Smoothing and differentiation of data by "
        "simplified least squares procedures. Analytical Chemistry 36, 1627–1639."
    )

    window: int | None = option(
        None, ge=3, le=5001, help="Points in each fit; an even number is raised by one"
    )
    degree: int | None = option(
        None, ge=0, le=10, help="Degree of the polynomial; if left out, 2 or the derivative's order"
    )
    derivative: int = option(0, ge=0, le=4, help="0 smooths; 1 gives the slope; 2 the curvature")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.degree is not None and self.degree < self.derivative:
            raise ValueError("degree must be at least as large as derivative")
        if self.window is not None and self.window | 1 <= (self.degree or self.derivative):
            raise ValueError("window must be larger than degree and derivative")
        return self

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "SavgolFit":
        return self._for_grid(curves)

    def apply(self, curves: Curves, /) -> Curves:
        return self._for_grid(curves).transform(curves)

    def _for_grid(self, curves: Curves) -> "SavgolFit":
        sizes = [part.stop - part.start for part in curves.segments]
        if min(sizes) <= self.derivative:
            raise InputError(
                f"Derivative {self.derivative} needs at least {self.derivative + 1} neighbouring "
                f"points, but the curves have a stretch of only {counted(min(sizes), 'point')}."
            )
        degree = max(2, self.derivative) if self.degree is None else self.degree
        usual = max(2 * round(len(curves.x) ** (1 / 3)), degree + 2)
        window = min((self.window or usual) | 1, max(sizes))
        return SavgolFit(window, min(degree, window - 1), self.derivative)


class SavgolFit(TransformerFit):
    window: int
    degree: int
    derivative: int

    def settled(self) -> dict[str, Value]:
        return {"window": self.window, "degree": self.degree}

    def transform(self, curves: Curves, /) -> Curves:
        rows = curves.values.reshape(-1, len(curves.x))
        filtered = np.empty(rows.shape)
        for part in curves.segments:
            x, given, made = curves.x[part], rows[:, part], filtered[:, part]
            settings = x.tobytes(), self.window, self.degree, self.derivative
            small = len(x) * (self.window + STRETCH) <= MOST_KEPT_WEIGHTS
            # On an even grid, the stretches share their weights.
            small = small or np.ptp(np.diff(x)) < 1e-10 * (x[1] - x[0])
            for stretch, reach, weights in (_kept_filters if small else _filters)(*settings):
                np.matmul(given[:, reach], weights.T, out=made[:, stretch])
        axes = derivative_axes(curves.axes, self.derivative)
        return Curves(curves.x, filtered.reshape(curves.values.shape), axes, curves.breaks)


def _filters(grid: bytes, window: int, degree: int, derivative: int) -> Iterable[Filter]:
    x = np.frombuffer(grid)
    window = min(window, len(x))
    terms = min(degree + 1, window)
    weights = previous = np.empty((0, 0))
    for start in range(0, len(x), STRETCH):
        stretch = slice(start, min(start + STRETCH, len(x)))
        first = np.clip(np.arange(start, stretch.stop) - window // 2, 0, len(x) - window)
        neighbours = first[:, None] + np.arange(window)
        offsets = x[neighbours] - x[stretch, None]
        if offsets.shape != previous.shape or not np.allclose(offsets, previous, 1e-9, 0):
            scale = np.abs(offsets).max(axis=1, keepdims=True) if window > 1 else np.ones((1, 1))
            powers = np.vander((offsets / scale).ravel(), terms, increasing=True)
            q, r = np.linalg.qr(powers.reshape(-1, window, terms))
            coefficient = (q @ np.linalg.inv(r)[:, derivative, :, None])[..., 0]
            weights, previous = np.zeros((len(first), first[-1] - first[0] + window)), offsets
            values = coefficient * factorial(derivative) / scale**derivative
            np.put_along_axis(weights, neighbours - first[0], values, axis=1)
        yield stretch, slice(first[0], first[-1] + window), weights


@lru_cache(maxsize=8)
def _kept_filters(grid: bytes, window: int, degree: int, derivative: int) -> Iterable[Filter]:
    """Explaining a model filters a few curves at a time, hundreds of times over."""
    return tuple(_filters(grid, window, degree, derivative))
