"""A fitted basis: from curves to coefficients, and on to smooth curves or features."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from fdagui.plugin import (
    AnyCurves,
    Array,
    Curves,
    Record,
    Target,
    TransformerFit,
    Value,
    View,
)
from fdagui_builtin.numerics.blocks import rowwise
from fdagui_builtin.numerics.derivative import derivative_axes
from fdagui_builtin.representations import component_plots
from fdagui_builtin.representations.scattered import (
    Observed,
    observed_channels,
)
from fdagui_builtin.representations.smoothing import (
    JITTER,
    Functions,
    grid_design,
)


class BasisPiece(Record):
    """The basis on one unbroken stretch of x."""

    functions: Functions
    penalty: float | None

    def coefficients(self, curves: Any, part: slice) -> Array:
        """(curves, channels, size)"""
        raise NotImplementedError


class GridPiece(BasisPiece):
    inverse: Array

    def coefficients(self, curves: Curves, part: slice) -> Array:
        design = grid_design(self.functions, curves.x[part].tobytes(), 0)
        moments = rowwise(
            lambda rows: rows @ design, curves.values[..., part], 128 * design.shape[0]
        )
        solved: Array = moments.reshape(-1, len(self.inverse)) @ self.inverse
        return solved.reshape(moments.shape)


class ScatteredPiece(BasisPiece):
    """Only the departure from the mean curve is penalised, so a single point gives a curve."""

    means: Array
    """(channels, size)"""
    restraints: Array
    """(channels, size, size): the penalty as a quadratic form."""

    def coefficients(self, curves: AnyCurves, part: slice) -> Array:
        solved = [
            np.concatenate(
                [self._solve(batch, channel) for batch in seen.batches(self.functions.size)]
            )
            for channel, seen in enumerate(observed_channels(curves))
        ]
        return np.stack(solved, axis=1)

    def _solve(self, seen: Observed, channel: int) -> Array:
        mean = self.means[channel]
        grams, moments = seen.normal_equations(self.functions.design(seen.x))
        moments -= grams @ mean
        grams += self.restraints[channel]
        grams += JITTER * grams.max(axis=(1, 2), keepdims=True, initial=1.0) * np.eye(len(mean))
        solved: Array = mean + np.linalg.solve(grams, moments[..., None])[..., 0]
        return solved


class BasisFit(TransformerFit):
    x: Array
    breaks: tuple[int, ...]
    pieces: tuple[BasisPiece, ...]
    derivative: int
    roots: tuple[Array, ...] | None
    """Of each piece's Gram matrix, where coefficients are handed on."""

    def transform(self, curves: AnyCurves, /) -> Curves | Array:
        if self.roots is None:
            return self._smooth(curves, self.derivative)
        scaled = [
            piece.coefficients(curves, part) @ root
            for (piece, part), root in zip(self._parts(), self.roots, strict=True)
        ]
        return np.concatenate(scaled, axis=-1).reshape(len(curves), -1)

    def pull_back(self, slopes: Array) -> Array | None:
        parts = [(piece, part) for piece, part in self._parts() if isinstance(piece, GridPiece)]
        if not parts:
            return None
        roots, pulled = self.roots or (), []
        edges = np.cumsum([0, *map(len, roots)])
        rows = slopes.reshape(-1, edges[-1] if roots else len(self.x))
        for k, (piece, part) in enumerate(parts):
            grid = self.x[part].tobytes()
            if roots:
                along = rows[:, edges[k] : edges[k + 1]] @ roots[k].T
            else:
                along = rows[:, part] @ grid_design(piece.functions, grid, self.derivative)
            pulled.append(along @ piece.inverse.T @ grid_design(piece.functions, grid, 0).T)
        return np.hstack(pulled).reshape(len(slopes), -1)

    def settled(self) -> dict[str, Value]:
        largest = max(self.pieces, key=lambda piece: piece.functions.size)
        return {"size": largest.functions.asked_size(), "penalty": largest.penalty}

    def views(self, curves: AnyCurves, target: Target) -> list[View]:
        return component_plots.fitted_plots(
            curves, lambda few: self._smooth(few, 0), "Smooth curves"
        )

    def _parts(self) -> Iterator[tuple[BasisPiece, slice]]:
        parts = starmap(slice, pairwise((0, *self.breaks, len(self.x))))
        return zip(self.pieces, parts, strict=True)

    def _smooth(self, curves: AnyCurves, derivative: int) -> Curves:
        stretches = [
            _evaluate(piece.coefficients(curves, part), piece.functions, self.x[part], derivative)
            for piece, part in self._parts()
        ]
        values = np.concatenate(stretches, axis=-1) if self.breaks else stretches[0]
        return Curves(self.x, values, derivative_axes(curves.axes, derivative), self.breaks)


def _evaluate(coefficients: Array, functions: Functions, x: Array, derivative: int) -> Array:
    design = grid_design(functions, x.tobytes(), derivative).T
    return rowwise(lambda rows: rows @ design, coefficients, 128 * functions.size)
