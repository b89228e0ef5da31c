"""What a run keeps of its final fit, and the Model that is made from it."""

from collections.abc import Sequence

import numpy as np

from fdagui.analysis.chain import Chain
from fdagui.analysis.explain.pictures import representative
from fdagui.analysis.matching import Domain
from fdagui.analysis.metrics import HeldOut
from fdagui.analysis.model import Blend, Model, prediction_margin
from fdagui.analysis.resources import one_blas_thread
from fdagui.analysis.study import Study
from fdagui.analysis.trial import Trial
from fdagui.data import Array, Record, within
from fdagui.data.columns import is_numeric

_EXAMPLES = 40


class Fitted(Record):
    chains: tuple[Chain, ...]
    """The heaviest first."""
    weights: Array
    margin: float | None

    @classmethod
    def of(
        cls, study: Study, trials: Sequence[Trial], weights: Array, outer: HeldOut | None
    ) -> "Fitted":
        """Intervals come from the outer folds, but never from a fixed test set."""
        used = [int(i) for i in np.argsort(-weights, kind="stable") if weights[i] > 0]
        margin = None
        if not study.target.classes:
            inner = [trials[i].tuned.held_out for i in used]
            if outer is not None and outer.overlapping:
                errors = outer.predicted - outer.truth.values
                margin = prediction_margin(errors, len(np.unique(outer.groups)))
            elif inner[0] is not None:
                errors = (
                    weights[used] @ np.array(inner)[:, :, 0] - study.target.values[study.training]
                )
                margin = prediction_margin(errors, len(np.unique(study.groups[study.training])))
        return cls(tuple(trials[i].tuned.chain for i in used), weights[used], margin)

    def model(self, study: Study, recipe: str, whole: bool = True, until: float = np.inf) -> Model:
        """`whole` adds the model of unusual curves, which takes a few more fits."""
        starts, ends = zip(*(chain.reads for chain in self.chains), strict=True)
        reads = min(starts), min(max(ends), until)
        rows, data = study.rows[study.training], study.data
        given = data.curves if len(rows) == len(data) else data.curves[rows]
        domain = Domain.of(given, study.training_curves, reads)
        examples = study.training[representative(study.target[study.training], _EXAMPLES)]
        with one_blas_thread:
            novelty = study.novelty(domain.span)[0] if whole else None
        return Model(
            recipe,
            self.chains,
            Blend(self.weights),
            domain,
            within(study.curves[examples], *domain.span),
            study.target[examples],
            bool(study.target.classes) and is_numeric(data.columns[study.target.name]),
            self.margin,
            novelty,
        )
