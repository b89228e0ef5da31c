"""Lets any validated classifier answer that a curve is of none of its classes."""

from dataclasses import replace

import numpy as np

from fdagui.data import InputError, Note, listing, within
from fdagui.plugin import Context, Later, Model, Result, Task
from fdagui.plugin.task import Monitor
from fdagui.predict.model.gate import FEWEST_SAMPLES, FOLDS, fit_gate
from fdagui.predict.model.one_class import GatedModel
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.predict.validation.splits import groups_per_class, renumbered

_CONFIDENCE = 0.99


def gated(result: Result, context: Context) -> Result:
    """The result, with a model that has a one-class model for each class beside it."""
    labelled: LabelledCurves = result.labelled
    target, groups = labelled.target[labelled.training], labelled.groups[labelled.training]
    if not target.classes:
        raise InputError(f"'None of these' is an answer among classes, and {target.name} is not.")
    counts = groups_per_class(target, renumbered(groups))
    if len(few := np.flatnonzero((counts > 0) & (counts < FEWEST_SAMPLES))):
        raise InputError(
            f"To answer 'none of these', each class needs {FEWEST_SAMPLES} independent samples. "
            f"These have fewer: {listing(target.classes[k] for k in few)}."
        )

    def model(monitor: Monitor) -> Model:
        plain, task = result.model, Task(context.seed, monitor=monitor)
        curves = within(labelled.training_curves, *plain.domain.span)
        members = (np.flatnonzero(target.values == k) for k in np.flatnonzero(counts))
        gates = (
            fit_gate(
                curves[rows],
                renumbered(groups[rows]),
                "",
                _CONFIDENCE,
                lambda samples: context.splits(samples, None, FOLDS),
                task,
            )[0]
            for rows in members
        )
        return GatedModel.of(plain, tuple(gates))

    note = (
        "The model answers 'none of these' for a curve beyond every class's limit, which about "
        f"{1 - _CONFIDENCE:.0%} of a class's own curves pass. The scores are without that answer."
    )
    return replace(
        result,
        models={name: Later(model) for name in result.models},
        notes=(*result.notes, Note("none_of_these", note)),
        request=replace(result.request, settings=result.request.settings | {"none_of_these": True}),
    )
