"""The centroid classifier of Delaigle and Hall.

With eigenpairs (θⱼ, φⱼ) of the pooled covariance and μⱼ the mean difference along φⱼ, curves are
projected on ψ = Σ μⱼφⱼ / θⱼ, summed over j ≤ r, and go to the nearer projected mean. That is the
nearest mean once the first r scores are whitened, which serves PLS scores and many classes too.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, Self, TypeAlias

import numpy as np

from fdagui.plugin import (
    Array,
    Classifier,
    Line,
    Marks,
    Plot,
    Target,
    Task,
    View,
    option,
    tuned,
)
from fdagui_builtin.numerics.linear import LinearFit, column_means, nested_predictions
from fdagui_builtin.numerics.pls import pls_components
from fdagui_builtin.numerics.principal import principal_components, principal_memory

Basis: TypeAlias = Literal["principal", "pls"]

SIZES = range(1, 21)
SHUFFLES = 5


class CentroidFit(LinearFit):
    basis: Basis
    components: int

    def views(self, features: Array, target: Target) -> list[View]:
        # Near the number of curves, any labels at all can be separated.
        size = max(self.components, min(SIZES[-1], len(target) // 2))
        rng = np.random.default_rng(0)
        labellings = [target, *(target[rng.permutation(len(target))] for _ in range(SHUFFLES))]
        true, *shuffled = (_separation(features, one, self.basis, size) for one in labellings)
        size = min(map(len, (true, *shuffled)))
        if not size:
            return []
        r, chance = np.arange(1.0, size + 1), np.mean([one[:size] for one in shuffled], axis=0)
        layers = (
            Line(r, true[:size], "true classes"),
            Line(r, chance, "shuffled classes", colour=None, dashed=True),
            Marks(np.array([float(self.components)]), label="components used"),
        )
        caption = (
            "The squared distance between class means, in standard deviations. It grows by chance "
            "too; a gap that keeps widening signals that the classes can be told apart almost "
            "perfectly."
        )
        return [Plot("Separation of the classes", "components", "Σ μ²/θ", layers, caption)]


class Centroid(Classifier):
    """Gives a curve the class whose mean is nearest along the one most telling direction.

    The direction is built from a few principal or PLS components. All classes count as equally
    likely, whatever their sizes. It needs few training curves.
    """

    id = "centroid"
    title = "Centroid classifier"
    citation = (
        "Delaigle, A. and Hall, P. (2012). Achieving near perfect classification for functional "
        "data. Journal of the Royal Statistical Society B 74, 267–286."
    )

    basis: Basis = option("principal", help="The kind of component to build the direction from")
    components: int = tuned(SIZES, default=5, ge=1, help="How many components to use")

    def fit(self, features: Array, target: Target, task: Task, /) -> CentroidFit:
        centre, axes, means = _whitened(features, target, self.basis, self.components, task)
        intercept, size = -(means**2).sum(axis=0) / 2, len(axes)
        return CentroidFit(
            centre, axes.T @ means, intercept, {"components": size}, self.basis, size
        )

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        sizes, scores = [setting.components for setting in settings], {}
        for basis in {setting.basis for setting in settings}:
            centre, axes, means = _whitened(train, target, basis, max(sizes), task)
            none = np.zeros(len(target.classes))
            linear = nested_predictions((test - centre) @ axes.T, means, none, sizes)
            scores[basis] = linear - nested_predictions(
                np.ones((1, len(axes))), means**2 / 2, none, sizes
            )
        return (scores[setting.basis][position] for position, setting in enumerate(settings))

    def memory(self, curves: int, width: int) -> int:
        return 16 * curves * width + principal_memory(curves, width)


def _whitened(
    features: Array, target: Target, basis: Basis, size: int, task: Task
) -> tuple[Array, Array, Array]:
    """The centre, axes of unit pooled variance as rows, and the class means as (axes, classes)."""
    members, centre = target.matrix, column_means(features)
    residuals = features - centre
    means = members.T @ residuals / target.counts[:, None]
    residuals -= members @ means
    between = target.counts @ np.vecdot(means, means)
    spare = len(target) - len(means)
    if np.vdot(residuals, residuals) <= 1e-20 * between:
        # No class varies, so the differences between them are all that there is to go by.
        residuals, spare = features - centre, len(target) - 1
    if basis == "pls":
        axes = pls_components(features, members, min(size, spare), task).rotations
    else:
        principal = principal_components(residuals, min(size, spare), check=task.check)
        axes = principal.modes[principal.variances > 0]
    scores = residuals @ axes.T
    covariance = scores.T @ scores / spare
    covariance += 1e-12 * np.diag(covariance.diagonal() + ((means @ axes.T) ** 2).sum(axis=0))
    # A triangular factor leaves the first r axes the same whatever follows them.
    axes = np.linalg.solve(np.linalg.cholesky(covariance), axes)
    return centre, axes, axes @ means.T


def _separation(features: Array, target: Target, basis: Basis, size: int) -> Array:
    """Σ μⱼ²/θⱼ for each r, averaged over the pairs of classes."""
    means = _whitened(features, target, basis, size, Task())[2]
    return np.cumsum(2 * means.var(axis=1, ddof=1))
