"""What a run keeps of its final fit, and the Model that is made from it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, Indices, Record, Target, listing, within
from fdagui.data.columns import is_numeric
from fdagui.plugin import Card, Transformer
from fdagui.plugin.view_helpers import representative
from fdagui.predict.model.drift import fit_drift
from fdagui.predict.model.fingerprints import fingerprints
from fdagui.predict.model.gaps import UsualGaps
from fdagui.predict.model.margins import (
    calibrated_range,
    constant_margin,
    growing_margin,
    independent_errors,
)
from fdagui.predict.model.matching import Domain, on_shared_grid
from fdagui.predict.model.novelty import novelty_of
from fdagui.predict.model.probes import COUNT, probes_like
from fdagui.predict.model.recipe_model import Blend, RecipeModel
from fdagui.predict.model.shapes import Shapes
from fdagui.predict.tuning.folds import RecipeFits, mixed
from fdagui.predict.validation.decision import Decision
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.metrics import HeldOut
from fdagui.recipes.chain import Chain, FittedStep, transformed
from fdagui.resources import one_blas_thread

_HARMLESS = 0.2
"""A change of this share of the margin hardly alters how often the interval holds."""
_PROBABILITY_MARGIN = 0.25
_FAR_OUT = 2.0
"""Training curves this many times beyond the limits have no part in probes or gauges."""


class FinalFit(Record, saved_as="Fitted"):
    chains: tuple[Chain, ...]
    """The heaviest first."""
    weights: Array
    margin: float | None
    held_out: HeldOut | None = None
    """For numbers: what the margin was judged from."""
    fitted: Array | None = None
    """For numbers: its outputs for its own training curves."""
    decision: Decision | None = None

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
        chains = tuple(all_fits[i].tuned.chain for i in used)
        outputs = mixed(weights[used], [all_fits[i].tuned.held_out for i in used])
        training = labelled.training
        if labelled.target.classes:
            aim = labelled.aim
            decision = aim.decision(labelled.target[training], outputs) if aim else None
            return cls(chains, weights[used], None, decision=decision)
        fitted = mixed(weights[used], [all_fits[i].fitted for i in used])
        if outer is None or not outer.overlapping:
            if outputs is None:
                return cls(chains, weights[used], None, fitted=fitted)
            # With many curves, tuning stops before every one has been held out.
            tested = ~np.isnan(outputs[:, 0])
            training, outputs = training[tested], outputs[tested]
            truth, groups = labelled.target[training], labelled.groups[training]
            outer = HeldOut(labelled.rows[training], truth, outputs, groups, overlapping=True)
        errors = outer.predicted - outer.truth.values
        margin = constant_margin(errors, independent_errors(outer))
        return cls(chains, weights[used], margin, outer, fitted)

    def model(
        self, labelled: LabelledCurves, recipe: str, whole: bool = True, until: float = np.inf
    ) -> RecipeModel:
        """`whole` adds what judges new curves, which takes a few more fits."""
        starts, ends = zip(*(chain.reads for chain in self.chains), strict=True)
        reads = min(starts), min(max(ends), until)
        rows, data = labelled.rows[labelled.training], labelled.data
        given = data.curves if len(rows) == len(data) else data.curves[rows]
        curves, target = labelled.training_curves, labelled.target[labelled.training]
        curves = on_shared_grid(curves, reads) or curves
        domain = Domain.of(given, curves, reads)
        curves, sound, novelty = within(curves, *domain.span), np.arange(len(rows)), None
        stretch = _stretching(self.chains[0], curves)
        domain = replace(domain, own_lengths=bool(stretch))
        with one_blas_thread:
            if whole:
                novelty, distances = novelty_of(labelled, domain.span, stretch)
                sound = np.flatnonzero(~novelty.beyond(distances / _FAR_OUT))
            model = RecipeModel(
                recipe,
                self.chains,
                Blend(self.weights),
                domain,
                *probes_like(curves, target, sound, domain.own_lengths),
                bool(target.classes) and is_numeric(data.columns[target.name]),
                self.margin,
                novelty,
                real_examples=False,
                covariates=labelled.covariates,
                decision=self.decision,
                card=_card(target, domain, labelled.plan.covariates),
                reading=data.reading,
            )
            if not whole:
                return model
            hashes = fingerprints(given, [data.ids[row] for row in rows], domain.span)
            model = replace(model, fingerprints=np.unique(hashes))
            if not target.classes:
                terms = labelled.terms.values[labelled.training] if labelled.terms else None
                model = self._calibrated(model, curves, terms, target, rows)
            try:
                groups = labelled.groups[labelled.training][sound]
                return _measured(model, within(given, *domain.span), curves[sound], groups)
            except Exception:
                # A plugin's method may refuse any values but real ones.
                real = representative(target, COUNT)
                return replace(
                    model, examples=curves[real], target=target[real], real_examples=True
                )

    def _calibrated(
        self,
        model: RecipeModel,
        curves: AnyCurves,
        terms: Array | None,
        target: Target,
        rows: Indices,
    ) -> RecipeModel:
        """With its range, and how its errors grow with the level."""
        held_out = self.held_out
        predicted = held_out.predicted if held_out else target.values
        ends = np.array(calibrated_range(target.values, predicted))
        if held_out is None:
            return replace(model, calibrated=tuple(ends.tolist()))
        growing = growing_margin(
            predicted,
            held_out.truth.values,
            independent_errors(held_out),
            lambda: model.outputs(curves, terms)[np.searchsorted(rows, held_out.rows), 0],
        )
        if growing:
            model = replace(model, margin=growing[0], growth=growing[1])
        # A model with wide margins must still be held to its range.
        slack = np.minimum(_HARMLESS * np.asarray(model.margin_at(ends)), 0.02 * np.ptp(ends))
        return replace(model, calibrated=tuple((ends + slack * [-1, 1]).tolist()))


def _stretching(chain: Chain, curves: AnyCurves) -> tuple[FittedStep, ...]:
    """The first step, if it puts curves of any length on one scale, as halving x shows."""
    first = chain.steps[0].method
    if isinstance(curves, Curves) or not (isinstance(first, Transformer) and first.per_curve):
        return ()
    with suppress(Exception):  # Such as a crop that finds nothing there.
        whole, halved = (
            transformed(chain.steps[:1], replace(curves[:3], x=curves[:3].x / by)) for by in (1, 2)
        )
        if isinstance(whole, Curves) and isinstance(halved, Curves):
            return chain.steps[:1] if np.allclose(whole.values, halved.values, atol=0) else ()
    return ()


def _measured(
    model: RecipeModel, given: AnyCurves, sound: AnyCurves, groups: Indices
) -> RecipeModel:
    """With what it needs to fill gaps, and to judge them and drift."""
    probes, drift = model.examples, None
    model.check_outputs()
    if isinstance(sound, Curves) and isinstance(probes, Curves):
        harmless = _HARMLESS * (model.margin or _PROBABILITY_MARGIN)
        drift = fit_drift(sound, groups, probes, model.outputs, harmless)
        shapes = tuple(Shapes.of(sound, channel) for channel in range(sound.channels))
        model = replace(model, domain=replace(model.domain, shapes=shapes))
    return replace(model, drift=drift, usual_gaps=UsualGaps.of(given, model.bench))


def _card(target: Target, domain: Domain, covariates: Sequence[str]) -> Card:
    ends = float(target.values.min()), float(target.values.max())
    return Card(
        target.name,
        curves=len(target),
        range=None if target.classes else ends,
        classes=target.classes,
        reads=listing([domain.axes.between(*domain.span), *covariates], 20),
    )
