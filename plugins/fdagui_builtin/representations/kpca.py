"""Kernel PCA under a distance d between curves.

The functional Mahalanobis distance is the Euclidean one between the first FPCA scores, each
divided by the root of its variance. Huang and Pan take d itself as the kernel, but centred it has
no positive eigenvalue; exp(−d² / width²) and −d do.
"""

from dataclasses import replace
from typing import Literal

import numpy as np

from fdagui.plugin import (
    Array,
    Curves,
    Record,
    Representation,
    Target,
    Task,
    TransformerFit,
    Value,
    View,
    counted,
    option,
    tuned,
)
from fdagui_builtin.numerics.blocks import rowwise, spread_rows
from fdagui_builtin.numerics.kernels import CommonScale, common_scale, squared_distances
from fdagui_builtin.numerics.principal import (
    leading_eigenpairs,
    principal_components,
    with_fixed_signs,
)
from fdagui_builtin.representations import component_plots
from fdagui_builtin.representations.bspline import Bspline
from fdagui_builtin.representations.fpca import SIZES, FpcaFit

USUAL_MODES = 8


class Kpca(Representation):
    """Scores on curved modes of variation, found from the distances between curves.

    The Mahalanobis distance gives small modes of variation the same say as large ones.
    """

    id = "kpca"
    title = "Kernel PCA"
    citation = (
        "Schölkopf, B., Smola, A. and Müller, K.-R. (1998). Nonlinear component analysis as a "
        "kernel eigenvalue problem. Neural Computation 10, 1299–1319. Huang, X. and Pan, Z. A "
        "functional data classification model utilizing functional Mahalanobis distance and "
        "regenerative kernel methods."
    )
    uses_target = False
    nested = "components"

    components: int = tuned(SIZES, default=10, ge=1, help="How many components to keep")
    metric: Literal["mahalanobis", "l2", "bspline"] = option(
        "mahalanobis", help="The distance: between standardised scores, curves, or smoothed curves"
    )
    modes: int | None = option(
        None,
        ge=1,
        only_if={"metric": ("mahalanobis",)},
        help=f"FPCA scores in the distance; up to {USUAL_MODES} if left out",
    )
    kernel: Literal["gaussian", "distance"] = option(
        "gaussian", help="A Gaussian of the distance, or minus the distance"
    )
    width: float = option(
        1.5,
        ge=1e-3,
        le=1e3,
        only_if={"kernel": ("gaussian",)},
        help="Reach of the Gaussian, in typical distances between curves",
    )
    landmarks: int = option(
        1000, ge=2, help="With more training curves than this, a sample of them spans the modes"
    )

    def fit(self, curves: Curves, target: Target, task: Task, /) -> "KpcaFit":
        if len(curves) > self.landmarks:
            task.note(f"kpca: its modes come from a sample of {counted(self.landmarks, 'curve')}.")
            curves = curves[spread_rows(len(curves), self.landmarks)]
        embedding = self._embedding(curves, target, task)
        points = _embedded(embedding, curves)
        scale = common_scale(points)
        kernel = LandmarkKernel(
            scale, scale(points), self.width if self.kernel == "gaussian" else None
        )
        matrix = kernel(points)
        task.check()
        means = matrix.mean(axis=0)
        matrix += means.mean() - means - means[:, None]
        values, vectors = leading_eigenpairs(matrix, min(self.components, len(matrix)))
        rank = int((values > max(1e-10 * values[0], 1e-13 * len(matrix))).sum())
        if rank == 0 or scale.scale <= 1e-12 * np.linalg.norm(scale.centre):
            return KpcaFit(embedding, kernel, means, np.zeros((1, len(means))), np.zeros(1))
        values, vectors = values[:rank], with_fixed_signs(vectors[:rank])
        duals = (vectors - vectors.mean(axis=1, keepdims=True)) / np.sqrt(values)[:, None]
        return KpcaFit(embedding, kernel, means, duals, values / matrix.trace())

    def memory(self, curves: int, width: int) -> int:
        return 32 * min(curves, self.landmarks) ** 2

    def _embedding(self, curves: Curves, target: Target, task: Task) -> TransformerFit | None:
        """A step whose features are as far apart as the curves are."""
        if self.metric == "l2":
            return None
        if self.metric == "bspline":
            return Bspline(output="coefficients").fit(curves, target, task)
        count = self.modes or USUAL_MODES
        found = principal_components(curves.flat, count, curves.flat_weights, task.check)
        deviations = np.sqrt(np.where(found.variances > 0, found.variances, np.inf))
        return FpcaFit(replace(found, modes=found.modes / deviations[:, None]))


def _embedded(embedding: TransformerFit | None, curves: Curves) -> Array:
    return curves.as_features() if embedding is None else np.asarray(embedding.transform(curves))


class LandmarkKernel(Record):
    scale: CommonScale
    landmarks: Array
    width: float | None
    """None for minus the distance."""

    def __call__(self, points: Array) -> Array:
        """(points, landmarks)"""
        squares = squared_distances(self.scale(points), self.landmarks)
        if self.width is not None:
            # The common scale makes the mean squared distance 2.
            squares *= -0.5 / self.width**2
            return np.exp(squares, out=squares)
        # The root would magnify the rounding in a curve's distance from itself.
        squares[squares < 1e-12] = 0
        return -np.sqrt(squares, out=squares)


class KpcaFit(TransformerFit):
    embedding: TransformerFit | None
    kernel: LandmarkKernel
    means: Array
    """Of each landmark's kernel values."""
    duals: Array
    """(components, landmarks). Each row sums to zero, which centres a new curve's kernel values."""
    shares: Array

    @property
    def keeps_curves(self) -> bool:
        return True

    def transform(self, curves: Curves, /) -> Array:
        points = _embedded(self.embedding, curves)
        block = 256 * points.shape[1]
        return rowwise(lambda rows: (self.kernel(rows) - self.means) @ self.duals.T, points, block)

    def settled(self) -> dict[str, Value]:
        settled: dict[str, Value] = {"components": len(self.duals)}
        if isinstance(self.embedding, FpcaFit):
            settled["modes"] = self.kernel.landmarks.shape[1]
        return settled

    def views(self, curves: Curves, target: Target) -> list[View]:
        return [
            component_plots.scores_plot(self.transform(curves), target),
            component_plots.scree_plot(self.shares),
        ]
