"""The functional boxplot, and the depth that orders curves for it."""

import numpy as np

from fdagui.plugin import Array, Band, Bundle, Indices, Layer, Line, Picture, Plot, Scene, counted
from fdagui_builtin.numerics.blocks import row_blocks

_DEPTH_VALUES = 4_000_000
_MOST_BOXPLOTS = 6


class Boxplot(Picture):
    """The median curve, the central half and the outliers, for each class where there are few."""

    id = "boxplot"
    title = "Boxplot"
    citation = (
        "Sun, Y. and Genton, M. G. (2011). Functional boxplots. Journal of Computational and "
        "Graphical Statistics 20, 316–334."
    )

    def draw(self, scene: Scene, /) -> list[Plot]:
        groups = scene.groups()
        by_class = scene.colour and scene.colour.classes and scene.curves.channels == 1
        if not by_class or len(groups) > _MOST_BOXPLOTS:
            return [_boxplot(scene, "Functional boxplot", np.arange(len(scene.curves)))]
        return [_boxplot(scene, f"Class {name}", members) for name, _, members in groups]


def band_depth(values: Array) -> Array:
    """How often each curve lies between a pair of curves (López-Pintado and Romo, 2009)."""
    count, total = len(values), np.zeros(len(values))
    for points in values.T:
        ordered = np.sort(points)
        below = np.searchsorted(ordered, points, "left")
        above = count - np.searchsorted(ordered, points, "right")
        total += 1 - (below * (below - 1) + above * (above - 1)) / max(count * (count - 1), 1)
    return np.asarray(total / values.shape[1])


def _boxplot(scene: Scene, title: str, members: Indices) -> Plot:
    x, values = scene.curves.x, scene.values
    step = max(1 + len(members) * len(x) // _DEPTH_VALUES, 1 + len(x) // 2_000)
    deepest = members[np.argsort(-band_depth(values[members, ::step]), kind="stable")]

    def blocks(rows: Indices) -> list[Indices]:
        return [rows[part] for part in row_blocks(len(rows), len(x))]

    def envelope(rows: Indices) -> tuple[Array, Array]:
        parts = blocks(rows)
        lows = np.min([values[part].min(axis=0) for part in parts], axis=0)
        return lows, np.max([values[part].max(axis=0) for part in parts], axis=0)

    low, high = envelope(deepest[: (len(members) + 1) // 2])
    floor, ceiling = low - 1.5 * (high - low), high + 1.5 * (high - low)
    beyond = np.concatenate(
        [((values[p] < floor) | (values[p] > ceiling)).any(axis=1) for p in blocks(members)]
    )
    outliers, whiskers = members[beyond], envelope(members[~beyond])
    layers: list[Layer] = [
        Band(x, low, high, "central half"),
        *(Line(x, each, "range without outliers", None, dashed=True) for each in whiskers),
        Line(x, values[deepest[0]], "median curve"),
    ]
    if len(outliers):
        layers.append(
            Bundle(scene.curves[outliers], scene.channel, "outliers", 4, scene.rows[outliers])
        )
    caption = "An outlier leaves the central half by more than 1.5 times its width."
    return scene.plot(f"{title} ({counted(len(outliers), 'outlier')})", layers, caption)
