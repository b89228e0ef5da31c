"""How the points of the curves vary together."""

import numpy as np

from fdagui.plugin import Array, Image, Picture, Plot, Scene, interpolate
from fdagui_builtin.numerics.blocks import rowwise

_IMAGE_POINTS = 300


class Covariance(Picture):
    """How each two points of the curves vary together."""

    id = "covariance"
    title = "Covariance"

    def draw(self, scene: Scene, /) -> list[Plot]:
        return _image(scene, "covariance", *_covariance(scene), "How two points vary together.")


class Correlation(Picture):
    """Which points of the curves carry the same information."""

    id = "correlation"
    title = "Correlation"

    def draw(self, scene: Scene, /) -> list[Plot]:
        x, matrix = _covariance(scene)
        spread = np.sqrt(np.diag(matrix))
        spread[spread == 0] = np.inf
        caption = "Near 1 or −1, two points carry the same information."
        return _image(scene, "correlation", x, matrix / spread / spread[:, None], caption)


def _covariance(scene: Scene) -> tuple[Array, Array]:
    curves = scene.curves
    x = np.linspace(*curves.span, min(len(curves.x), _IMAGE_POINTS))
    values = rowwise(lambda block: interpolate(curves.x, block, x), scene.values)
    values -= values.mean(axis=0)
    return x, values.T @ values / max(len(values) - 1, 1)


def _image(scene: Scene, name: str, x: Array, values: Array, caption: str) -> list[Plot]:
    axis, image = scene.curves.axes.x_label, Image(values, x, x, name, bool(values.min() < 0))
    return [Plot(name.capitalize(), axis, axis, (image,), caption)]
