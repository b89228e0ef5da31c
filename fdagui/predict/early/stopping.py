"""A model that decides each incoming curve as soon as its class is certain enough."""

from dataclasses import replace

import numpy as np

from fdagui.data import AnyCurves, Array, Caution, Dataset, counted, within
from fdagui.predict.early.rules import stopping_positions
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.model.recipe_model import RecipeModel

_UNDECIDED = Caution(code="undecided", text="Not yet certain enough: keep measuring")


class StoppingModel(RecipeModel):
    """The inherited fields are those of the last stage, which sees the whole curve."""

    stages: tuple[RecipeModel, ...] = ()
    """One model for each time, on the curve up to that time."""
    threshold: float = 1.0

    @property
    def description(self) -> str:
        certainty = (
            f"a class has probability {self.threshold:g}"
            if self.threshold <= 1
            else "the curve ends"
        )
        return f"{self.recipe} at {counted(len(self.stages), 'time')}, stopping once {certainty}"

    def outputs(self, curves: AnyCurves, terms: Array | None = None) -> Array:
        staged = np.array(
            [stage.outputs(within(curves, *stage.domain.span)) for stage in self.stages]
        )
        return np.asarray(
            staged[stopping_positions(staged, self.threshold), np.arange(len(curves))]
        )

    @property
    def keeps_curves(self) -> bool:
        return any(stage.keeps_curves for stage in self.stages)

    def assess_each(self, data: Dataset) -> Prediction:
        """Curves may be unfinished. An undecided one has probabilities so far, and no class."""
        converted = self.domain.converted(data.curves, self.usual_peak)[0]
        reached = np.array([_last_x(converted, row) for row in range(len(data))])
        first = self.stages[0].assess_each(data)
        outputs, unusual = first.outputs, first.unusual
        distances = np.full(len(data), np.nan)
        trained_on, batch_cautions = self._recognised(data)
        cautions, stopped_at = list(first.cautions), np.full(len(data), np.nan)
        for stage in self.stages:
            time = stage.domain.span[1]
            # The first stage has refused any curve that is too short for it.
            ready = (reached >= time - stage.domain.slack[1] / 2) | (stage is self.stages[0])
            if len(rows := np.flatnonzero(np.isnan(stopped_at) & ready)):
                said = stage.assess_each(data.take(rows))
                outputs[rows], unusual[rows] = said.outputs, said.unusual
                distances[rows] = said.distances
                for row, own in zip(rows, said.cautions, strict=True):
                    cautions[row] = own
                decided = (said.outputs.max(axis=1) >= self.threshold) | (stage is self.stages[-1])
                stopped_at[rows[decided & said.answered]] = time
        rows = np.flatnonzero(np.isfinite(outputs[:, 0]))
        for row in rows[np.isnan(stopped_at[rows])]:
            cautions[row] = (_UNDECIDED, *cautions[row])
        return replace(
            first,
            outputs=outputs,
            unusual=unusual,
            distances=distances,
            trained_on=trained_on,
            curves=converted[rows],
            rows=rows,
            examples=self.examples,
            stopped_at=stopped_at,
            cautions=tuple(cautions),
            batch_cautions=batch_cautions,
        )


def _last_x(curves: AnyCurves, row: int) -> float:
    x, values = curves.curve(row)
    return float(x[~np.isnan(values).all(axis=0)].max(initial=-np.inf))
