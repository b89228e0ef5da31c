"""One distance from the training curves, in units of their own variation."""

import numpy as np

from fdagui.plugin import Array, Curves, Representation, Target, Task, TransformerFit
from fdagui_builtin.numerics.blocks import rowwise
from fdagui_builtin.numerics.principal import PrincipalComponents, principal_components
from fdagui_builtin.representations.fpca import flat

_MOST_MODES = 100
_RIDGE = 5.0


class Mahalanobis(Representation):
    """Measures how far each curve is from the training curves, in one number.

    This is the logarithm of the squared Mahalanobis distance. Five times the median variance of the
    modes is added in every direction, so that no number of modes has to be chosen, and a shape that
    the training curves never showed counts heavily but not without limit.
    """

    id = "mahalanobis"
    title = "Mahalanobis distance"
    takes = ("curves", "features")
    uses_target = False

    def fit(self, data: Curves | Array, target: Target, task: Task, /) -> "MahalanobisFit":
        weights = data.flat_weights if isinstance(data, Curves) else None
        modes = principal_components(flat(data), _MOST_MODES, weights, task.check)
        rounding = 1e-20 * float(modes.mean**2 @ modes.weights) or 1.0
        return MahalanobisFit(modes, _RIDGE * float(np.median(modes.variances)) or rounding)


class MahalanobisFit(TransformerFit):
    modes: PrincipalComponents
    ridge: float

    def transform(self, data: Curves | Array, /) -> Array:
        return rowwise(self._distances, flat(data))

    def _distances(self, rows: Array) -> Array:
        modes = self.modes
        scores = modes.scores(rows)
        outside = (rows - modes.mean - scores @ modes.modes) ** 2 @ modes.weights
        squares = scores**2 @ (1 / (modes.variances + self.ridge)) + outside / self.ridge
        return np.asarray(np.log(squares + 1e-6)[:, None])
