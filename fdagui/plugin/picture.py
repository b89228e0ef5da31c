"""The kind of method that draws the data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from fdagui.data import Array, Curves, Indices, Target
from fdagui.plugin.methods import Method
from fdagui.plugin.task import Task
from fdagui.plugin.views import Layer, Plot

_MOST_GROUPS = 100


@dataclass(frozen=True)
class Scene:
    """One channel of the curves that are not excluded."""

    curves: Curves
    """On one grid with no gaps, unless the picture is `as_measured`."""
    channel: int
    rows: Indices
    """The Dataset row of each curve."""
    colour: Target | None
    task: Task = field(default_factory=Task)

    @property
    def values(self) -> Array:
        """(curves, points)"""
        return self.curves.values[:, self.channel]

    def plot(self, title: str, layers: Iterable[Layer], caption: str = "") -> Plot:
        """A plot on the data's own axes."""
        axes = self.curves.axes
        return Plot(title, axes.x_label, axes.y_label, tuple(layers), caption)

    def groups(self) -> list[tuple[str, int, Indices]]:
        """A name, a colour and the members of each class, or of each third of a number's values."""
        target = self.colour
        if target is None or not target.known.any():
            return [("all curves", 0, np.arange(len(self.curves)))]
        names, codes = target.classes, target.values
        if target.goal == "regression":
            low, high = np.nanquantile(codes, [1 / 3, 2 / 3])
            spans = f"up to {low:.3g}", f"{low:.3g} to {high:.3g}", f"over {high:.3g}"
            names = tuple(f"{target.name} {span}" for span in spans)
            codes = np.where(target.known, np.searchsorted([low, high], codes), -1)
        present = np.unique(codes[codes >= 0])[:_MOST_GROUPS].tolist()
        return [(names[code], code, np.flatnonzero(codes == code)) for code in present]


class Picture(Method):
    """A way to look at the curves, offered above the window's plot."""

    kind = "picture"
    as_measured: ClassVar[bool] = False
    """True to get the curves with their gaps, or as IrregularCurves, and never filled in."""
    along_x: ClassVar[bool] = True
    """Whether the horizontal axis is the curves' x, so that it can be reversed and cropped."""

    def draw(self, scene: Scene, /) -> list[Plot]:
        raise NotImplementedError
