"""What `fit` returns: records of arrays and plain values, which is all that a model file holds."""

from typing import Any, TypeAlias

import numpy as np

from fdagui.data import Array, Curves, Indices, IrregularCurves, Record, Target
from fdagui.data.curves import x_text
from fdagui.plugin.parameters import Value
from fdagui.plugin.views import View

Data: TypeAlias = Curves | IrregularCurves | Array
"""What passes between steps. An array is features: (curves, features)."""


class Latent(Record):
    """The components in which a predictor is linear."""

    scores: Array
    """(curves, components)."""
    loadings: Array
    """(components, features)."""
    weights: Array | None = None
    """Likewise, where they differ from the loadings."""


class Fit(Record):
    """A fitted step. Its answer for a curve must not depend on the other curves in the batch."""

    @property
    def keeps_curves(self) -> bool:
        """Whether it holds training curves or their features. Saving a model then says so."""
        return False

    def views(self, data: Any, target: Target) -> list[View]:
        """Pictures of what was learned, given the step's own training input."""
        return []

    def profiles(self) -> dict[str, Array]:
        """Named figures with one value for each input feature, drawn along x where there is one."""
        return {}

    def reference_levels(self) -> dict[str, float]:
        """For some of `profiles`, the level that matters, which is drawn as a line."""
        return {}

    def latent(self, data: Any) -> Latent | None:
        """For a predictor on components, given its training input. It gives the plots of scores,
        loadings, weights and leverage."""
        return None

    def pull_back(self, slopes: Array) -> Array | None:
        """For a linear step: a score's slopes along the inputs, from those along the outputs.

        Both have a row for each score, with curves flattened. Without it β(t) is found by probing,
        which is slow only where each output depends on thousands of inputs.
        """
        return None

    def settled(self) -> dict[str, Value]:
        """Parameters whose value came from the data: capped, Relative, or left as None."""
        return {}

    def selection(self) -> "Selection | None":
        """The points of the curve that this step chose, if it chose any."""
        return None


class TransformerFit(Fit):
    def transform(self, data: Any, /) -> Data:
        raise NotImplementedError

    def feature_names(self, data: Any) -> list[str]:
        """Headings for the features of this input. With none, they are numbered."""
        return []


class PredictorFit(Fit):
    def predict(self, data: Any, /) -> Array:
        """Numbers as (curves,), or finite scores as (curves, classes), highest for the likeliest.

        A softmax turns scores into probabilities. Return them before any such squashing: where
        they are linear in the curve, the user is shown β(t).
        """
        raise NotImplementedError


class Selection(TransformerFit):
    """Chosen points. The user is shown the relevance curve, and the points on the data."""

    columns: Indices
    """Columns of `Curves.flat`, in order of selection."""
    x: Array
    """The grid that they were chosen from."""
    relevance: Array
    """One value for each column of `Curves.flat`."""
    measure: str = "relevance"

    def transform(self, curves: Curves, /) -> Array:
        return curves.flat.take(self.columns, axis=1)

    def feature_names(self, curves: Curves) -> list[str]:
        channels = curves.axes.channels if curves.channels > 1 else ("",)
        places = zip(self.channels, self.positions, strict=True)
        return [f"{channels[channel]} at {x_text(x)}".strip() for channel, x in places]

    def profiles(self) -> dict[str, Array]:
        return {self.measure: self.relevance}

    def settled(self) -> dict[str, Value]:
        return {"points": len(self.columns)}

    def selection(self) -> "Selection":
        return self

    @property
    def positions(self) -> Array:
        return self.x[self.columns % len(self.x)]

    @property
    def channels(self) -> Indices:
        return np.asarray(self.columns // len(self.x))
