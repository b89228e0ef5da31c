"""Principal component regression: β = Σ cov(y, ξⱼ) φⱼ / θⱼ over the first components."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from fdagui.plugin import Array, Latent, Regressor, Target, Task, View, tuned
from fdagui_builtin.numerics.linear import LinearFit, column_means, nested_predictions
from fdagui_builtin.numerics.principal import (
    PrincipalComponents,
    principal_components,
    principal_memory,
)
from fdagui_builtin.regressors.pls import explained_plot


class PcrFit(LinearFit):
    explained: Array
    """The variance of the target that each component accounts for."""

    def views(self, features: Array, target: Target) -> list[View]:
        return [explained_plot("principal", self.explained, target)]

    def latent(self, features: Array) -> Latent:
        principal = principal_components(features, len(self.explained))
        return Latent(principal.scores(features), principal.modes)


class Pcr(Regressor):
    """Predicts a number from the main ways in which the curves vary.

    The components are found without looking at the target, so it usually needs more of them than
    PLS does for the same accuracy.
    """

    id = "pcr"
    title = "Principal component regression"
    short_title = "PCR"
    citation = "Saporta, G. Discriminant analysis on functional data, section 2.3."

    components: int = tuned(
        range(1, 31), default=5, ge=1, help="How many principal components to use"
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> PcrFit:
        principal, slopes, mean = _regress(features, target, self.components, task)
        coefficients, explained = slopes @ principal.modes, slopes**2 * principal.variances
        return PcrFit(principal.mean, coefficients, mean[0], {"components": len(slopes)}, explained)

    @classmethod
    def path(
        cls, settings: Sequence[Self], train: Array, target: Target, test: Array, task: Task, /
    ) -> Iterator[Array]:
        sizes = [setting.components for setting in settings]
        principal, slopes, mean = _regress(train, target, max(sizes), task)
        return iter(
            nested_predictions(principal.scores(test), slopes[:, None], mean, sizes)[..., 0]
        )

    def memory(self, curves: int, width: int) -> int:
        return principal_memory(curves, width)


def _regress(
    features: Array, target: Target, size: int, task: Task
) -> tuple[PrincipalComponents, Array, Array]:
    """The components, the target's slope on each, and its mean as (1,)."""
    principal = principal_components(features, size, check=task.check)
    mean = column_means(target.matrix)
    covariances = (target.values - mean) @ principal.scores(features) / max(len(target) - 1, 1)
    return principal, covariances / np.where(principal.variances, principal.variances, np.inf), mean
