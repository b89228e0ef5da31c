"""A model that decides each incoming curve as soon as its class is certain enough."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fdagui.data import AnyCurves, Array, Dataset, counted, within
from fdagui.predict.early.rules import stopping_positions
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.model.recipe_model import Model


class StoppingModel(Model):
    """The inherited fields are those of the last stage, which sees the whole curve."""

    stages: tuple[Model, ...] = ()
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

    def outputs(self, curves: AnyCurves) -> Array:
        staged = np.array(
            [stage.outputs(within(curves, *stage.domain.span)) for stage in self.stages]
        )
        return np.asarray(
            staged[stopping_positions(staged, self.threshold), np.arange(len(curves))]
        )

    def assess(self, new: Dataset | ArrayLike) -> Prediction:
        """Curves may be unfinished. One that is not yet decided gets the answer so far."""
        data = self._as_dataset(new)
        reached = np.array([_last_x(data, row) for row in range(len(data))])
        first = self.stages[0].assess(data)
        outputs, unusual, notes = first.outputs, first.unusual, first.notes
        stopped_at = np.full(len(data), np.nan)
        for stage in self.stages:
            time = stage.domain.span[1]
            # The first stage has refused any curve that is too short for it.
            ready = (reached >= time - stage.domain.slack[1] / 2) | (stage is self.stages[0])
            if len(rows := np.flatnonzero(np.isnan(stopped_at) & ready)):
                said = stage.assess(data.take(rows))
                outputs[rows], unusual[rows] = said.outputs, said.unusual
                decided = (said.outputs.max(axis=1) >= self.threshold) | (stage is self.stages[-1])
                stopped_at[rows[decided]] = time
        if waiting := int(np.isnan(stopped_at).sum()):
            notes += (f"Not yet certain enough: {counted(waiting, 'curve')}. Keep measuring.",)
        return replace(
            first,
            curves=data.curves,
            outputs=outputs,
            unusual=unusual,
            examples=self.examples,
            notes=notes,
            stopped_at=stopped_at,
        )


def _last_x(data: Dataset, row: int) -> float:
    x, values = data.curves.curve(row)
    return float(x[~np.isnan(values).all(axis=0)].max(initial=-np.inf))
