"""Pictures that sum up many curves. Each takes a Scene, and gives the plots of one channel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fdagui.data import Array, Curves, Indices, Target, counted
from fdagui.figures.geometry import blocks, values_at
from fdagui.plugin import Band, Bundle, Image, Layer, Line, Plot, Points

_IMAGE_POINTS = 300
_DEPTH_VALUES = 4_000_000
_MOST_BOXPLOTS = 6
_MODES = 3


@dataclass(frozen=True)
class Scene:
    curves: Curves
    """With no gaps."""
    channel: int
    rows: Indices
    """The Dataset row of each curve."""
    colour: Target | None

    @property
    def values(self) -> Array:
        return self.curves.values[:, self.channel]

    def plot(self, title: str, layers: list[Layer], caption: str) -> Plot:
        axes = self.curves.axes
        return Plot(title, axes.x_label, axes.y_label, tuple(layers), caption)

    def groups(self) -> list[tuple[str, int, Indices]]:
        """A name, a colour and the members of each class, or of each third of a number's values."""
        target = self.colour
        if target is None or not target.known.any():
            return [("all curves", 0, np.arange(len(self.curves)))]
        names, codes = target.classes, target.values
        if not names:
            low, high = np.nanquantile(codes, [1 / 3, 2 / 3])
            spans = f"up to {low:.3g}", f"{low:.3g} to {high:.3g}", f"over {high:.3g}"
            names = tuple(f"{target.name} {span}" for span in spans)
            codes = np.where(target.known, np.searchsorted([low, high], codes), -1)
        present = np.unique(codes[codes >= 0])[:100].tolist()
        return [(names[code], code, np.flatnonzero(codes == code)) for code in present]


def class_means(scene: Scene) -> list[Plot]:
    x, values = scene.curves.x, scene.values
    bands: list[Layer] = []
    lines: list[Layer] = []
    for name, colour, members in scene.groups():
        parts = list(blocks(members, len(x)))
        mean = np.sum([values[part].sum(axis=0) for part in parts], axis=0) / len(members)
        squares = np.sum([((values[part] - mean) ** 2).sum(axis=0) for part in parts], axis=0)
        spread = np.sqrt(squares / max(len(members) - 1, 1))
        bands.append(Band(x, mean - spread, mean + spread, colour=colour))
        lines.append(Line(x, mean, f"{name} (n = {len(members):,})", colour))
    caption = "Each band reaches one standard deviation to either side of its mean."
    return [scene.plot("Class means", bands + lines, caption)]


def band_depth(values: Array) -> Array:
    """How often each curve lies between a pair of curves (López-Pintado and Romo, 2009)."""
    count, total = len(values), np.zeros(len(values))
    for points in values.T:
        ordered = np.sort(points)
        below = np.searchsorted(ordered, points, "left")
        above = count - np.searchsorted(ordered, points, "right")
        total += 1 - (below * (below - 1) + above * (above - 1)) / max(count * (count - 1), 1)
    return np.asarray(total / values.shape[1])


def boxplots(scene: Scene) -> list[Plot]:
    """Sun and Genton's functional boxplot, for each class where there are few."""
    groups = scene.groups()
    by_class = scene.colour and scene.colour.classes and scene.curves.channels == 1
    if not by_class or len(groups) > _MOST_BOXPLOTS:
        return [_boxplot(scene, "Functional boxplot", np.arange(len(scene.curves)))]
    return [_boxplot(scene, f"Class {name}", members) for name, _, members in groups]


def _boxplot(scene: Scene, title: str, members: Indices) -> Plot:
    x, values = scene.curves.x, scene.values
    step = max(1 + len(members) * len(x) // _DEPTH_VALUES, 1 + len(x) // 2_000)
    deepest = members[np.argsort(-band_depth(values[members, ::step]), kind="stable")]

    def envelope(rows: Indices) -> tuple[Array, Array]:
        parts = list(blocks(rows, len(x)))
        lows = np.min([values[part].min(axis=0) for part in parts], axis=0)
        return lows, np.max([values[part].max(axis=0) for part in parts], axis=0)

    low, high = envelope(deepest[: (len(members) + 1) // 2])
    floor, ceiling = low - 1.5 * (high - low), high + 1.5 * (high - low)
    beyond = np.concatenate(
        [((values[p] < floor) | (values[p] > ceiling)).any(axis=1) for p in blocks(members, len(x))]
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


def _covariance(scene: Scene) -> tuple[Array, Array]:
    curves, rows = scene.curves, np.arange(len(scene.curves))
    x = np.linspace(*curves.span, min(len(curves.x), _IMAGE_POINTS))
    parts = blocks(rows, len(curves.x))
    values = np.concatenate([values_at(curves, scene.channel, part, x) for part in parts])
    values -= values.mean(axis=0)
    return x, values.T @ values / max(len(rows) - 1, 1)


def _image(scene: Scene, name: str, x: Array, values: Array, caption: str) -> list[Plot]:
    axis, image = scene.curves.axes.x_label, Image(values, x, x, name, bool(values.min() < 0))
    return [Plot(name.capitalize(), axis, axis, (image,), caption)]


def covariance(scene: Scene) -> list[Plot]:
    return _image(scene, "covariance", *_covariance(scene), "How two points vary together.")


def correlation(scene: Scene) -> list[Plot]:
    x, matrix = _covariance(scene)
    spread = np.sqrt(np.diag(matrix))
    spread[spread == 0] = np.inf
    caption = "Near 1 or −1, two points carry the same information."
    return _image(scene, "correlation", x, matrix / spread / spread[:, None], caption)


def principal_modes(scene: Scene) -> tuple[Array, Array, Array]:
    """Scores (curves, 3), unit modes (3, points) and their shares of the variance.

    By subspace iteration, which needs no copy of the curves.
    """
    values, root = scene.values, np.sqrt(scene.curves.weights)
    mean = values.mean(axis=0)

    def project(basis: Array) -> Array:
        weighted = root[:, None] * basis
        return np.asarray(values @ weighted - mean @ weighted)

    basis = np.random.default_rng(0).normal(size=(len(root), 16))
    for _ in range(6):
        scores = project(basis)
        basis = np.linalg.qr(root[:, None] * (values.T @ scores - np.outer(mean, scores.sum(0))))[0]
    rotation = np.linalg.svd(project(basis), full_matrices=False)[2][:_MODES]
    basis = np.pad(basis @ rotation.T, ((0, 0), (0, _MODES - len(rotation))))
    basis *= np.where(basis.sum(axis=0) < 0, -1, 1)
    scores = project(basis)
    parts = blocks(np.arange(len(values)), len(root))
    total = sum((((values[part] - mean) * root) ** 2).sum() for part in parts)
    return scores, basis.T / root, (scores**2).sum(axis=0) / (total or 1)


def scores(scene: Scene) -> list[Plot]:
    values, _, shares = principal_modes(scene)
    names = [f"PC {k + 1} ({share:.1%})" for k, share in enumerate(shares)]
    return [
        Plot(
            f"Scores on PC 1 and PC {k + 1}",
            names[0],
            names[k],
            (Points(values[:, 0], values[:, k], colour=scene.colour or 0, rows=scene.rows),),
            "Each point is a curve. Drag around points to select them.",
        )
        for k in ((1, 2) if scene.curves.channels == 1 else (1,))
    ]


def modes(scene: Scene) -> list[Plot]:
    _, shapes, shares = principal_modes(scene)
    own_shares = scene.curves.channels == 1
    layers = tuple(
        Line(scene.curves.x, shape, f"PC {k + 1}" + f" ({share:.1%})" * own_shares, k)
        for k, (shape, share) in enumerate(zip(shapes, shares, strict=True))
    )
    caption = "The main ways in which the curves differ from their mean."
    return [Plot("Modes of variation", scene.curves.axes.x_label, "loading", layers, caption)]


SUMMARIES: dict[str, Callable[[Scene], list[Plot]]] = {
    "Class means": class_means,
    "Boxplot": boxplots,
    "Covariance": covariance,
    "Correlation": correlation,
    "FPCA scores": scores,
    "FPCA modes": modes,
}
