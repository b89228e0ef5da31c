"""The covariates without the curves, on the same splits."""

import numpy as np

from fdagui.data import Array
from fdagui.predict.tuning.covariate_effects import fit_effects
from fdagui.predict.tuning.folds import FoldData
from fdagui.predict.validation.balance import curve_weights
from fdagui.predict.validation.labelled import LabelledCurves, present_classes
from fdagui.predict.validation.metrics import HeldOut


def covariates_alone(labelled: LabelledCurves, fold_data: FoldData) -> HeldOut | None:
    if (terms := fold_data.terms) is None:
        return None
    outputs: list[Array] = []
    inner: list[Array | None] = []
    for split in fold_data.splits:
        target, learned = present_classes(fold_data.target[split.train])
        weights = curve_weights(target, fold_data.balanced)
        effects = fit_effects(None, terms[split.train], target, weights)
        # A class that this training set lacks has no probability.
        spread = np.eye(len(fold_data.target.classes))[learned] if target.classes else np.eye(1)
        outputs.append(effects.outputs(terms[split.test]) @ spread)
        inner.append(effects.fitted @ spread)
    return fold_data.held_out(outputs, labelled.rows, inner)
