"""What a run keeps of its final fit, and the Model that is made from it."""

from collections.abc import Sequence

import numpy as np

from fdagui.data import Array, Record, within
from fdagui.data.columns import is_numeric
from fdagui.plugin.view_helpers import representative
from fdagui.predict.model.matching import Domain
from fdagui.predict.model.novelty import novelty_of
from fdagui.predict.model.recipe_model import Blend, Model, prediction_margin
from fdagui.predict.tuning.folds import RecipeFits
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut
from fdagui.recipes.chain import Chain
from fdagui.resources import one_blas_thread

_EXAMPLES = 40


class FinalFit(Record, saved_as="Fitted"):
    chains: tuple[Chain, ...]
    """The heaviest first."""
    weights: Array
    margin: float | None

    @classmethod
    def of(
        cls,
        labelled: LabelledCurves,
        all_fits: Sequence[RecipeFits],
        weights: Array,
        outer: HeldOut | None,
    ) -> "FinalFit":
        """Intervals come from the outer folds, but never from a fixed test set."""
        used = [int(i) for i in np.argsort(-weights, kind="stable") if weights[i] > 0]
        margin = None
        if not labelled.target.classes:
            inner = [all_fits[i].tuned.held_out for i in used]
            if outer is not None and outer.overlapping:
                errors = outer.predicted - outer.truth.values
                margin = prediction_margin(errors, len(np.unique(outer.groups)))
            elif inner[0] is not None:
                errors = (
                    weights[used] @ np.array(inner)[:, :, 0]
                    - labelled.target.values[labelled.training]
                )
                margin = prediction_margin(
                    errors, len(np.unique(labelled.groups[labelled.training]))
                )
        return cls(tuple(all_fits[i].tuned.chain for i in used), weights[used], margin)

    def model(
        self, labelled: LabelledCurves, recipe: str, whole: bool = True, until: float = np.inf
    ) -> Model:
        """`whole` adds the model of unusual curves, which takes a few more fits."""
        starts, ends = zip(*(chain.reads for chain in self.chains), strict=True)
        reads = min(starts), min(max(ends), until)
        rows, data = labelled.rows[labelled.training], labelled.data
        given = data.curves if len(rows) == len(data) else data.curves[rows]
        domain = Domain.of(given, labelled.training_curves, reads)
        examples = labelled.training[representative(labelled.target[labelled.training], _EXAMPLES)]
        with one_blas_thread:
            novelty = novelty_of(labelled, domain.span)[0] if whole else None
        return Model(
            recipe,
            self.chains,
            Blend(self.weights),
            domain,
            within(labelled.curves[examples], *domain.span),
            labelled.target[examples],
            bool(labelled.target.classes) and is_numeric(data.columns[labelled.target.name]),
            self.margin,
            novelty,
        )
