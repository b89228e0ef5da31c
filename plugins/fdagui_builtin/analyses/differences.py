"""What a test along the curve found: its regions, and its effects in the data's units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fdagui.plugin import Array, Curves, Indices, Record, Target
from fdagui_builtin.analyses.comparison import Comparison
from fdagui_builtin.analyses.permutation import Outcome


class Region(NamedTuple):
    """Columns of `Curves.flat`. Both ends belong to it."""

    first: int
    last: int
    peak: int


class PointwiseTest(Record):
    """Arrays are (channels, points)."""

    x: Array
    statistic: Array
    """t, with the sign of the effect, for two groups or a number; otherwise F."""
    threshold: float
    p_values: Array
    effect: Array
    """The second group less the first; the range of more groups' means; or the slope."""


def p_text(p: float) -> str:
    return f"p = {p:.2g}" if p >= 1e-4 else "p < 0.0001"


def runs_of(curves: Curves, significant: Any, strength: Array) -> list[Region]:
    """Runs of significant columns, which end at a channel's end and at a cut."""
    starts = np.zeros((curves.channels, len(curves.x)), bool)
    starts[:, [0, *curves.breaks]] = True
    columns = np.flatnonzero(significant)
    parts = np.flatnonzero((np.diff(columns) > 1) | starts.ravel()[columns[1:]]) + 1
    return [
        Region(int(run[0]), int(run[-1]), int(run[strength[run].argmax()]))
        for run in np.split(columns, parts)
        if len(run)
    ]


@dataclass(frozen=True)
class Differences:
    curves: Curves
    feature_names: tuple[str, ...]
    """Where the points of `curves` are features."""
    target: Target
    samples: Indices
    batches: Indices | None
    compared: Comparison
    outcome: Outcome
    alpha: float

    @property
    def p_value(self) -> float:
        return float(self.outcome.p_values.min())

    @cached_property
    def regions(self) -> list[Region]:
        return runs_of(self.curves, self.outcome.p_values <= self.alpha, self.outcome.f)

    @property
    def statistic_name(self) -> str:
        return "t" if len(self.compared.test.effects) == 1 else "F"

    @property
    def threshold(self) -> float:
        return float(self.outcome.threshold ** (0.5 if self.statistic_name == "t" else 1))

    @cached_property
    def levels(self) -> Array:
        """Each class against the first, as (classes, columns)."""
        return np.pad(self.compared.test.effects, [(1, 0), (0, 0)])

    @cached_property
    def details(self) -> PointwiseTest:
        statistic, effect = self.outcome.f, np.ptp(self.levels, axis=0)
        if self.statistic_name == "t":
            effect = self.levels[1]
            statistic = np.copysign(np.sqrt(statistic), effect)
        statistic, p_values, effect = (
            each.reshape(self.curves.channels, -1)
            for each in (statistic, self.outcome.p_values, effect)
        )
        return PointwiseTest(self.curves.x, statistic, self.threshold, p_values, effect)

    def x_of(self, column: int) -> float:
        return float(self.curves.x[column % len(self.curves.x)])

    def channel_of(self, column: int) -> str | None:
        several = self.curves.channels > 1
        return self.curves.axes.channels[column // len(self.curves.x)] if several else None

    def point(self, column: int) -> str:
        return self.place(Region(column, column, column))

    def place(self, region: Region) -> str:
        if self.feature_names:
            return self.feature_names[region.peak]
        axes, low, high = self.curves.axes, self.x_of(region.first), self.x_of(region.last)
        channel = self.channel_of(region.peak)
        where = axes.between(low, high) if high > low else axes.at(low)
        return f"{where} in {channel}" if channel else where

    def extremes(self, column: int) -> tuple[str, str]:
        """The highest class there, and the lowest."""
        classes, levels = self.compared.test.target.classes, self.levels[:, column]
        return classes[levels.argmax()], classes[levels.argmin()]

    def effect_text(self, column: int) -> str:
        effect = float(self.details.effect.flat[column])
        size = f"{abs(effect):.3g} {self.curves.axes.y_unit}".strip()
        if not self.target.classes:
            change = "rises" if effect > 0 else "falls"
            return f"the curve {change} by {size} for each unit of '{self.target.name}'"
        high, low = self.extremes(column)
        return f"'{high}' is higher than '{low}' by {size}"

    def as_json(self, region: Region) -> dict[str, Any]:
        return {
            "start": self.x_of(region.first),
            "stop": self.x_of(region.last),
            "channel": self.channel_of(region.peak),
            "p_value": float(self.outcome.p_values[region.peak]),
            "peak": self.x_of(region.peak),
            "effect": float(self.details.effect.flat[region.peak]),
        } | ({"feature": self.place(region)} if self.feature_names else {})
