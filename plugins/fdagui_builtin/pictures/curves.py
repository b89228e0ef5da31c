"""The curves themselves, and their means."""

from dataclasses import replace

import numpy as np

from fdagui.plugin import (
    CURVES,
    AnyCurves,
    Array,
    Band,
    Bundle,
    Curves,
    Indices,
    Layer,
    Line,
    Picture,
    Plot,
    Scene,
    view_helpers,
)
from fdagui_builtin.numerics.blocks import row_blocks

_MOST_POINTS = 500


class AllCurves(Picture):
    """Every curve, as it was measured."""

    id = "all_curves"
    title = "Curves"
    as_measured = True

    def draw(self, scene: Scene, /) -> list[Plot]:
        colour = 0 if scene.colour is None else scene.colour
        bundle = Bundle(scene.curves, scene.channel, colour=colour, rows=scene.rows)
        return [replace(scene.plot("Curves", [bundle]), key=CURVES)]


class ClassMeans(Picture):
    """The mean curve of each class, with its spread."""

    id = "class_means"
    title = "Class means"
    as_measured = True

    def draw(self, scene: Scene, /) -> list[Plot]:
        x = np.unique(scene.curves.x)
        if not isinstance(scene.curves, Curves) and len(x) > _MOST_POINTS:
            x = np.linspace(x[0], x[-1], _MOST_POINTS)
        bands: list[Layer] = []
        lines: list[Layer] = []
        partly = False
        for name, colour, members in scene.groups():
            count, mean, spread = _moments(scene, members, x)
            partly |= bool((count < len(members)).any())
            at = count >= min(len(members), 2)
            bands.append(Band(x[at], (mean - spread)[at], (mean + spread)[at], colour=colour))
            lines.append(Line(x[at], mean[at], f"{name} (n = {len(members):,})", colour))
        caption = "Each band reaches one standard deviation to either side of its mean."
        caption += " A curve counts only from its first measurement to its last." * partly
        return [scene.plot("Class means", bands + lines, caption)]


def _moments(scene: Scene, members: Indices, x: Array) -> tuple[Array, Array, Array]:
    """At each x: how many curves reach it, their mean and their standard deviation."""
    count, mean, squares = np.zeros((3, len(x)))
    for part in row_blocks(len(members), len(x)):
        values = _within_ends(scene.curves, scene.channel, members[part], x)
        added = (~np.isnan(values)).sum(axis=0)
        own_mean = np.nansum(values, axis=0) / np.maximum(added, 1)
        # Merging each block's own moments loses no digits, and needs one pass.
        shift, share = own_mean - mean, added / np.maximum(count + added, 1)
        squares += np.nansum((values - own_mean) ** 2, axis=0) + shift**2 * count * share
        mean += shift * share
        count += added
    return count, mean, np.sqrt(squares / np.maximum(count - 1, 1))


def _within_ends(curves: AnyCurves, channel: int, rows: Indices, x: Array) -> Array:
    if isinstance(curves, Curves) and not np.isnan((whole := curves.values[rows, channel]).sum()):
        return np.asarray(whole)
    return view_helpers.within_own_ends(curves, channel, rows, x)
