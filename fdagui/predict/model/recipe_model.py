"""A model: one or more fitted chains and a combiner, from raw curve to answer."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdagui.data import AnyCurves, Array, Curves, Dataset, Indices, InputError, Mask, Record, Target
from fdagui.data.remarks import Caution, coded
from fdagui.plugin import Model
from fdagui.predict.model.drift import KINDS, Drift
from fdagui.predict.model.fingerprints import fingerprints, recognised
from fdagui.predict.model.gaps import Bench, UsualGaps
from fdagui.predict.model.margins import Growth
from fdagui.predict.model.matching import Domain, Matched
from fdagui.predict.model.novelty import Novelty
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.model.quantities import with_channels
from fdagui.predict.validation.covariates import Covariates
from fdagui.predict.validation.decision import Decision
from fdagui.recipes.chain import Chain

_COVER = 2.2
"""Root mean square costs to a 95% margin: above 1.96, since much of such a cost is bias."""
_USELESS = 0.7
"""A cost of this share of guessing's error leaves no prediction."""
_WIDENED, _MOVED = 1.2, 0.05
"""A curve is marked once its gaps widen its interval, or move probability, by this much."""
_ON_TRAINING = ("gaps", "lengths")
"""Notes on how an analysis would treat the curves. A model has its own way."""
_UNUSUAL = Caution(code="unusual", text="Unlike the training curves")


class Blend(Record):
    """A weighted mean of the chains' outputs. A plain recipe is a blend of one."""

    weights: Array

    def combine(self, chains: tuple[Chain, ...], curves: AnyCurves, terms: Array | None) -> Array:
        outputs = [chain.outputs(curves, 0, terms) for chain in chains]
        return np.asarray(sum(w * each for w, each in zip(self.weights, outputs, strict=True)))


class RecipeModel(Model, saved_as="Model"):
    recipe: str
    chains: tuple[Chain, ...]
    combiner: Blend
    domain: Domain
    examples: AnyCurves
    """Made-up curves like the training ones: to measure gaps with, and to check a loaded model."""
    target: Target
    """The examples' target, with the name and classes of what is predicted."""
    numeric_classes: bool
    """Whether the classes were written as numbers."""
    margin: float | None = None
    """Half the width of a number's 95% prediction interval, at the median level."""
    novelty: Novelty | None = None
    growth: Growth | None = None
    calibrated: tuple[float, float] | None = None
    """Numbers outside this range are marked."""
    drift: Drift | None = None
    usual_gaps: UsualGaps = UsualGaps()
    fingerprints: Indices | None = None
    """Of the training curves."""
    real_examples: bool = True
    """As in files of format 1, and where a method refuses made-up curves."""
    _: KW_ONLY
    covariates: Covariates | None = None
    decision: Decision | None = None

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
    def targets(self) -> dict[str, tuple[str, ...] | None]:
        return {self.target.name: self.target.classes}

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

    @property
    def keeps_curves(self) -> bool:
        return self.real_examples or any(s.fit.keeps_curves for c in self.chains for s in c.steps)

    def outputs(self, curves: AnyCurves, terms: Array | None = None) -> Array:
        """Probabilities or numbers, for curves that `domain` has matched, before `decision`.

        Without the `terms` of their covariates, curves count as average in them.
        """
        return self.combiner.combine(self.chains, curves, terms)

    def check_outputs(self) -> Array:
        if self.covariates is None:
            return self.outputs(self.examples)
        width = sum(len(each.centres) for each in self.covariates.columns)
        return self.outputs(
            self.examples, np.cos(np.outer(range(len(self.examples)), range(width)))
        )

    def margin_at(self, levels: Array) -> Array | None:
        """Half the width of the 95% interval of a complete curve with each of these predictions."""
        if self.margin is None:
            return None
        return self.margin * (self.growth.at(levels) if self.growth else np.ones(len(levels)))

    def predict(self, new: Dataset | ArrayLike) -> NDArray[Any]:
        """A class or a number for each curve; None or NaN for one that cannot be predicted.

        A plain array must be on the training grid.
        """
        prediction = self.assess(new)
        if not self.numeric_classes:
            return prediction.values
        numbers = prediction.values.astype(np.float64)
        return numbers if (numbers % 1).any() else numbers.astype(np.int64)

    def assess(
        self, new: Dataset | ArrayLike, channels: Mapping[str, str] | None = None
    ) -> Prediction:
        """Predictions with their probabilities or intervals, and each curve's cautions.

        Where their names differ, `channels` gives the data's channel for each of the model's.
        """
        data = self.as_dataset(new)
        if channels:
            data = replace(data, curves=with_channels(data.curves, channels))
        prediction = self.assess_each(data)
        if not len(prediction.rows):
            ids, texts = prediction.data.ids, [own[0]["text"] for own in prediction.cautions]
            which = f"Curve {ids[0]}: " if len(set(texts)) > 1 else ""
            reason = f"{which}{texts[0]}" if texts else "There are none"
            raise InputError(f"No curve can be predicted. {reason}.")
        return prediction

    def assess_each(self, data: Dataset) -> Prediction:
        """As `assess`, even if no curve gets an answer."""
        matched = self.domain.match(data.curves, self.usual_peak)
        costs, refused = self._gap_costs(matched, len(data))
        lacking, beyond = self.covariates.faults(data) if self.covariates else ({}, [])
        refused = lacking | refused
        kept = np.flatnonzero(~np.isin(matched.rows, list(refused)))
        rows = matched.rows[kept]
        curves = matched.curves if len(kept) == len(matched.rows) else matched.curves[kept]
        outputs = np.full((len(data), len(self.target.classes) or 1), np.nan)
        unusual, distances = np.zeros(len(data), dtype=bool), np.full(len(data), np.nan)
        drifted = np.zeros((len(data), len(KINDS)), dtype=bool)
        if len(rows):
            terms = self.covariates.terms(data).values[rows] if self.covariates else None
            found = self.outputs(curves, terms)
            outputs[rows] = self.decision.probabilities(found) if self.decision else found
            if self.novelty:
                both = self.novelty.distances(curves)
                unusual[rows] = self.novelty.beyond(both)
                distances[rows] = (both / np.maximum(self.novelty.limits, 1e-100)).max(axis=1)
            if self.drift and isinstance(curves, Curves):
                drifted[rows] = self.drift.beyond(curves)
        trained_on, batch_cautions = self._recognised(data)
        whole = self.margin_at(outputs[:, 0])
        margins = None if whole is None else np.hypot(whole, _COVER * costs) + 0 * outputs[:, 0]
        weakened = (
            costs > _MOVED if whole is None or margins is None else margins > _WIDENED * whole
        )
        cautions = [
            [refused[row]] if row in refused else matched.doubts[:] for row in range(len(data))
        ]
        for marked, caution in self._marks(outputs, unusual, drifted, weakened) + beyond:
            for row in rows[marked[rows]]:
                cautions[row].append(caution)
        return Prediction(
            data,
            outputs,
            margins,
            unusual | drifted.any(axis=1),
            trained_on,
            curves,
            rows,
            self.examples,
            self.target,
            decision=self.decision,
            cautions=tuple(map(tuple, cautions)),
            batch_cautions=batch_cautions,
            distances=distances,
            notes=(
                *(note for note in coded(data.notes, "") if note.code not in _ON_TRAINING),
                *matched.notes,
            ),
        )

    def _recognised(self, data: Dataset) -> tuple[Mask, tuple[Caution, ...]]:
        if self.fingerprints is None:
            return np.zeros(len(data), dtype=bool), ()
        return recognised(fingerprints(data.curves, data.ids, self.domain.span), self.fingerprints)

    @property
    def bench(self) -> Bench:
        return Bench(self.examples, self.outputs, self.domain)

    @property
    def usual_peak(self) -> float:
        return float(np.nanmax(self.examples.values))

    def _gap_costs(self, matched: Matched, count: int) -> tuple[Array, dict[int, Caution]]:
        """What each curve's gaps add to its error, and every curve that is refused."""
        costs, samplings = np.zeros(count), [sampling for sampling, _ in matched.inexact]
        extra = self.usual_gaps.extra_costs(samplings, self.bench)
        for (_, rows), cost in zip(matched.inexact, extra, strict=True):
            costs[rows] = cost
        classes = len(self.target.classes)
        guessing = 1 - 1 / classes if classes else self.target.values.std()
        text = "Lacks points that this model depends on, so an answer would be a guess"
        useless = np.flatnonzero(costs > _USELESS * guessing).tolist()
        refused = dict.fromkeys(useless, Caution(code="too_incomplete", text=text))
        return costs, matched.refused | refused

    def _marks(
        self, outputs: Array, unusual: Mask, drifted: Mask, weakened: Mask
    ) -> list[tuple[Mask, Caution]]:
        effect = "the class less certain" if self.target.classes else "the interval wider"
        incomplete = Caution(code="incomplete", text=f"Missing or resampled points make {effect}")
        marks = [(unusual, _UNUSUAL), (weakened, incomplete)]
        # A curve of another shape altogether sets off any gauge, so these would mislead there.
        first = np.where(drifted.any(axis=1) & ~unusual, drifted.argmax(axis=1), -1)
        marks += [
            (first == at, Caution(code="unusual", text=f"Unlike the training curves: looks {kind}"))
            for at, kind in enumerate(KINDS)
        ]
        if not self.target.classes:
            low, high = self.calibrated or (self.target.values.min(), self.target.values.max())
            for beyond, side in ((outputs[:, 0] < low, "Below"), (outputs[:, 0] > high, "Above")):
                caution = Caution(code="out_of_range", text=f"{side} the calibrated range")
                marks.append((beyond, caution))
        return marks

    def as_dataset(self, values: Dataset | ArrayLike) -> Dataset:
        if isinstance(values, Dataset):
            return values
        if self.domain.x is None:
            raise InputError("This model needs a Dataset, since each curve has its own x values.")
        array = np.asarray(values)
        alone = array.ndim == 1 + (len(self.domain.axes.channels) > 1)
        return Dataset.from_arrays(
            array[None] if alone else array, self.domain.x, axes=self.domain.axes
        )
