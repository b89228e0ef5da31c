"""A model: one or more fitted chains and a combiner, from raw curve to answer."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import fdagui
from fdagui.data import AnyCurves, Array, Dataset, InputError, Record, Target
from fdagui.predict.model.matching import Domain
from fdagui.predict.model.novelty import Novelty
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.validation.metrics import student
from fdagui.recipes.chain import Chain


class Blend(Record):
    """A weighted mean of the chains' outputs. A plain recipe is a blend of one."""

    weights: Array

    def combine(self, chains: tuple[Chain, ...], curves: AnyCurves) -> Array:
        outputs = [chain.outputs(curves) for chain in chains]
        return np.asarray(sum(w * each for w, each in zip(self.weights, outputs, strict=True)))


class Model(Record):
    recipe: str
    chains: tuple[Chain, ...]
    combiner: Blend
    domain: Domain
    examples: AnyCurves
    """Some training curves, to draw new ones over and to check a loaded model with."""
    target: Target
    """The examples' target, with the name and classes of what is predicted."""
    numeric_classes: bool
    """Whether the classes were written as numbers."""
    margin: float | None = None
    """Half the width of a number's 95% prediction interval."""
    novelty: Novelty | None = None

    def __repr__(self) -> str:
        return f"<Model of {self.target.name}: {self.description}>"

    @property
    def description(self) -> str:
        """The recipe with the settings that were chosen."""
        if len(self.chains) == 1:
            return str(self.chains[0])
        parts = zip(self.combiner.weights, self.chains, strict=True)
        return " + ".join(f"{weight:.2f} × ({chain})" for weight, chain in parts)

    @property
    def selected(self) -> list[float]:
        """The x values that a selector chose, in order of selection."""
        selection = self.chains[0].selection if len(self.chains) == 1 else None
        return selection.positions.tolist() if selection else []

    @property
    def selected_channels(self) -> list[str]:
        """The channel of each of `selected`, where there are several."""
        names = self.domain.axes.channels
        selection = self.chains[0].selection if self.selected and len(names) > 1 else None
        return [names[channel] for channel in selection.channels] if selection else []

    def outputs(self, curves: AnyCurves) -> Array:
        """Probabilities or numbers, for curves that `domain` has matched."""
        return self.combiner.combine(self.chains, curves)

    def predict(self, new: Dataset | ArrayLike) -> NDArray[Any]:
        """A class or a number for each curve. A plain array must be on the training grid."""
        prediction = self.assess(new)
        if not self.numeric_classes:
            return prediction.values
        numbers = prediction.values.astype(np.float64)
        return numbers if (numbers % 1).any() else numbers.astype(np.int64)

    def assess(self, new: Dataset | ArrayLike) -> Prediction:
        """Predictions with their probabilities or intervals, and marks on unusual curves."""
        data = self._as_dataset(new)
        curves, notes = self.domain.match(data)
        unusual = np.zeros(len(data), dtype=bool)
        if self.novelty:
            unusual = self.novelty.beyond(self.novelty.distances(curves))
        return Prediction(
            data,
            curves,
            self.outputs(curves),
            unusual,
            self.margin,
            self.examples,
            self.target,
            (*data.notes, *notes),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .fdamodel file, which `fdagui.load_model` reads."""
        fdagui.save_model(self, path)

    def _as_dataset(self, values: Dataset | ArrayLike) -> Dataset:
        if isinstance(values, Dataset):
            return values
        if self.domain.x is None:
            raise InputError("This model needs a Dataset, since each curve has its own x values.")
        array = np.asarray(values)
        alone = array.ndim == 1 + (len(self.domain.axes.channels) > 1)
        return Dataset.from_arrays(
            array[None] if alone else array, self.domain.x, axes=self.domain.axes
        )


def prediction_margin(errors: Array, samples: int) -> float:
    """The size that 95% of new errors stay within, judged from held-out ones."""
    sizes = np.abs(errors)
    level = 0.95 * (samples + 1) / samples
    if level <= 1:
        return float(np.quantile(sizes, level))
    # Too few samples to see that quantile: assume that the errors are normal.
    return max(float(sizes.max()), student(max(samples - 1, 1)) * float(np.sqrt((sizes**2).mean())))
