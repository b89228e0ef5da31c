"""Models that can say that a curve is not one of theirs."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdagui.data import AnyCurves, Array, Caution, Dataset, InputError, Mask, counted
from fdagui.data.columns import Column
from fdagui.plugin.model import Answers, Model
from fdagui.predict.model.gate import Gate
from fdagui.predict.model.matching import Domain
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.model.recipe_model import RecipeModel

ACCEPTED, REJECTED, NONE_OF_THESE = "accepted", "rejected", "none of these"

_INCOMPLETE = Caution(code="incomplete", text="Missing or resampled points may have changed this")
_FOREIGN = Caution(code="none_of_these", text="Unlike every class that the model knows")


class Judgements(Answers):
    @property
    def values(self) -> NDArray[Any]:
        """'accepted' or 'rejected'; None for a curve that could not be judged."""
        return np.where(self.answered, self.columns["prediction"].astype(object), np.array(None))

    @property
    def verdict(self) -> str:
        accepted = np.count_nonzero(self.columns["prediction"] == ACCEPTED)
        return f"Accepted {accepted:,} of {counted(len(self.data), 'curve')}{self._exceptions}."


class OneClassModel(Model):
    """Accepts curves that are like the genuine ones."""

    gate: Gate
    domain: Domain
    examples: AnyCurves
    """Made-up curves like the genuine ones."""

    @property
    def description(self) -> str:
        views = (" | ".join(map(str, view)) for view in self.gate.views)
        return f"the largest of: {'; '.join(views)}, up to {self.gate.limit:.4g}"

    @property
    def targets(self) -> dict[str, tuple[str, ...] | None]:
        return {"authenticity": (ACCEPTED, REJECTED)}

    @property
    def passing(self) -> tuple[str, ...]:
        return (ACCEPTED,)

    def check_outputs(self) -> Array:
        return self.gate.distances(self.examples)

    def predict(self, new: Dataset | ArrayLike) -> NDArray[Any]:
        return self.assess(new).values

    def assess(self, new: Dataset | ArrayLike, /) -> Judgements:
        if not isinstance(new, Dataset):
            new = Dataset.from_arrays(new, self.domain.x, axes=self.domain.axes)
        judged = self.assess_each(new)
        if not judged.answered.any():
            reason = judged.cautions[0][0]["text"] if len(new) else "There are none"
            raise InputError(f"No curve can be judged. {reason}.")
        return judged

    def assess_each(self, data: Dataset) -> Judgements:
        """As `assess`, even if no curve gets an answer."""
        matched = self.domain.match(data.curves, float(np.nanmax(self.examples.values)))
        distances = np.full(len(data), np.nan)
        if len(matched.rows):
            distances[matched.rows] = self.gate.distances(matched.curves)
        cautions = [
            [matched.refused[row]] if row in matched.refused else matched.doubts[:]
            for row in range(len(data))
        ]
        # Curves that each have their own x are what such a model was made for.
        for _, rows in matched.inexact if self.domain.x is not None else ():
            for row in rows:
                cautions[row].append(_INCOMPLETE)
        return Judgements(
            data,
            judged_columns(distances, self.gate.limit),
            cautions=tuple(map(tuple, cautions)),
            notes=(*data.notes, *matched.notes),
            # The limit is in standard deviations above the usual, so it may be near zero.
            distances=1 + (distances - self.gate.limit) / max(self.gate.limit, 1),
        )


def judged_columns(distances: Array, limit: float) -> dict[str, Column]:
    answers = np.where(np.isnan(distances), "", np.where(distances <= limit, ACCEPTED, REJECTED))
    return {"prediction": answers, "distance": distances, "limit": np.full(len(distances), limit)}


class GatedPrediction(Prediction):
    foreign: Mask | None = None

    def _columns(self) -> dict[str, Column]:
        columns = super()._columns()
        assert self.foreign is not None
        return columns | {
            "prediction": np.where(self.foreign, NONE_OF_THESE, columns["prediction"])
        }


class GatedModel(RecipeModel):
    """A classifier that answers 'none of these' for a curve that belongs to none of its classes."""

    gates: tuple[Gate, ...] = ()

    @classmethod
    def of(cls, model: RecipeModel, gates: tuple[Gate, ...]) -> "GatedModel":
        return cls(**_given(replace(model, numeric_classes=False)), gates=gates)

    def assess_each(self, data: Dataset) -> Prediction:
        plain = super().assess_each(data)
        foreign = np.zeros(len(data), dtype=bool)
        if len(plain.rows):
            beyond = [gate.distances(plain.curves) > gate.limit for gate in self.gates]
            foreign[plain.rows] = np.all(beyond, axis=0)
        cautions = tuple(
            (_FOREIGN, *own) if out else own
            for own, out in zip(plain.cautions, foreign, strict=True)
        )
        return GatedPrediction(**_given(replace(plain, cautions=cautions)), foreign=foreign)


def _given(record: Any) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record) if each.init}
