"""One model file that predicts several columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdagui.data import Array, Caution, Dataset, InputError, Mask, counted, listing
from fdagui.data.columns import Column
from fdagui.plugin import Answers, Card, Model, Section
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.model.recipe_model import RecipeModel


class SeveralModels(Model):
    members: dict[str, RecipeModel]
    """By target. Each has its own card, and works alone too."""

    @classmethod
    def of(cls, members: Sequence[RecipeModel]) -> "SeveralModels":
        cards = [each.card or Card("") for each in members]
        names = [each.target.name for each in members]
        card = Card(
            listing(names, len(names)),
            curves=max((each.curves or 0) for each in cards) or None,
            reads=" and ".join(dict.fromkeys(each.reads for each in cards)),
        )
        return cls(dict(zip(names, members, strict=True)), card=card, reading=members[0].reading)

    def __repr__(self) -> str:
        return f"<Model of {listing(self.members)}>"

    @property
    def description(self) -> str:
        return "; ".join(f"{name}: {each.description}" for name, each in self.members.items())

    @property
    def targets(self) -> dict[str, tuple[str, ...] | None]:
        return {name: each.target.classes for name, each in self.members.items()}

    @property
    def keeps_curves(self) -> bool:
        return any(each.keeps_curves for each in self.members.values())

    def check_outputs(self) -> Array:
        """Each on a scale of its own, so that a large target cannot hide a change in a small."""
        return np.concatenate(
            [
                each.check_outputs().ravel() / (np.ptp(each.target.matrix) or 1)
                for each in self.members.values()
            ]
        )

    def predict(self, new: Dataset | ArrayLike) -> NDArray[Any]:
        """(curves, targets), in the order of `members`."""
        columns = [each.values for each in self.assess(new).predictions.values()]
        numbers = all(each.dtype.kind == "f" for each in columns)
        return np.column_stack([each.astype(float if numbers else object) for each in columns])

    def assess(self, new: Dataset | ArrayLike, /) -> "SeveralAnswers":
        first = next(iter(self.members.values()))
        data = first.as_dataset(new)
        found = {name: each.assess_each(data) for name, each in self.members.items()}
        if not any(each.answered.any() for each in found.values()):
            first.assess(data)  # It gives the reason.
            raise InputError("No curve can be predicted.")
        return SeveralAnswers(
            data,
            _columns(found),
            found,
            cautions=tuple(
                by_target({name: each.cautions[row] for name, each in found.items()})
                for row in range(len(data))
            ),
            batch_cautions=by_target({name: each.batch_cautions for name, each in found.items()}),
            distances=np.fmax.reduce(np.array([each.distances for each in found.values()])),
            notes=tuple(dict.fromkeys(note for each in found.values() for note in each.notes)),
        )


class SeveralAnswers(Answers):
    predictions: dict[str, Prediction]

    @property
    def answered(self) -> Mask:
        return np.asarray(np.any([each.answered for each in self.predictions.values()], axis=0))

    @property
    def verdict(self) -> str:
        names = listing(self.predictions, len(self.predictions))
        return f"Predicted {names} for {counted(len(self.data), 'curve')}{self._exceptions}."

    @property
    def records(self) -> list[dict[str, Any]]:
        """As for one target, with each value given by target."""
        records = []
        each_target = zip(*(each.records for each in self.predictions.values()), strict=True)
        for own, cautions, answered in zip(each_target, self.cautions, self.answered, strict=True):
            record: dict[str, Any] = {"id": own[0]["id"]}
            for key in ("prediction", "interval", "probabilities"):
                pairs = zip(self.predictions, own, strict=True)
                if values := {name: each[key] for name, each in pairs if key in each}:
                    record[key] = values if answered else None
            record["unusual"] = any(each["unusual"] for each in own)
            records.append(record | {"cautions": list(dict.fromkeys(c["code"] for c in cautions))})
        return records

    @property
    def summary(self) -> dict[str, Any]:
        scored = {name: each.metrics for name, each in self.predictions.items() if each.metrics}
        metrics = {"metrics": scored} if scored else {}
        return {"targets": list(self.predictions), **super().summary, **metrics}

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        first = next(each for each in self.predictions.values() if len(each.rows))
        scores = (
            replace(section, title=f"Scores: {name}", key=f"scores {name}")
            for name, each in self.predictions.items()
            if each.held_out
            for section in each.sections
            if section.key == "scores"
        )
        curves = (each for each in first.sections if each.key == "curves")
        return (*super().sections, *curves, *scores)


def by_target(cautions: dict[str, Sequence[Caution]]) -> tuple[Caution, ...]:
    """Each once. One that does not hold for every target starts with those that it holds for."""
    holders: dict[tuple[str, str], list[str]] = {}
    for name, own in cautions.items():
        for each in own:
            holders.setdefault((each["code"], each["text"]), []).append(name)
    return tuple(
        Caution(
            code=code, text=text if len(names) == len(cautions) else f"{listing(names)}: {text}"
        )
        for (code, text), names in holders.items()
    )


def _columns(found: dict[str, Prediction]) -> dict[str, Column]:
    """The answers side by side, then their intervals or probabilities."""
    columns = {name: each.columns["prediction"] for name, each in found.items()}
    for name, each in found.items():
        further = (key for key in each.columns if key not in ("prediction", "unusual"))
        columns |= {f"{name} {key}": each.columns[key] for key in further}
    marks = np.array([each.columns["unusual"] for each in found.values()])
    # 'yes' sorts after 'no', and that after no answer.
    return columns | {"unusual": np.sort(marks, axis=0)[-1]}
