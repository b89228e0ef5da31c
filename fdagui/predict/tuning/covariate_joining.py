"""Covariates in any recipe: they join its held-out scores, inside each training set."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fdagui.data import InputError, Target
from fdagui.predict.tuning.covariate_effects import Effects, fit_effects
from fdagui.predict.tuning.search import TunedChain
from fdagui.predict.validation.balance import curve_weights
from fdagui.predict.validation.covariates import Terms
from fdagui.predict.validation.labelled import present_classes

_WORTH_A_REFIT = 0.05
"""Of the mean squared error that is left."""


def with_covariates(
    tune: Callable[[Target], TunedChain], target: Target, terms: Terms, balanced: bool
) -> TunedChain:
    """`tune` searches the recipe's settings for a target, and keeps its inner scores."""
    best, effects = _joined(tune(target), target, terms, balanced)
    if target.classes or effects is None:
        return best
    # To the curves' model, what the covariates explain is noise, or else a job that it does less
    # well than they. So it is tried without all that they can explain, then without their share.
    size, taken = len(target), np.zeros(len(target))
    tested = len(effects.fitted)
    for source in (fit_effects(None, terms, target, np.ones(size)), None):
        explained = terms.values @ (source or effects).coefficients[:, 0]
        if (explained - taken).var() < _WORTH_A_REFIT * np.exp(effects.deviance / tested) / tested:
            continue
        rest = replace(target, values=target.values - explained)
        tuned, refit = _joined(tune(rest), target, terms, balanced)
        if refit and refit.deviance < effects.deviance:
            best, effects, taken = tuned, refit, explained
    return best


def _joined(
    tuned: TunedChain, target: Target, terms: Terms, balanced: bool
) -> tuple[TunedChain, Effects | None]:
    chain = tuned.chain
    if len(chain.learned_classes) == 1:
        return tuned, None
    if tuned.scores is None or tuned.held_out is None:
        raise InputError("There are too few independent samples to use covariates.")
    tested = np.flatnonzero(~np.isnan(tuned.held_out[:, 0]))
    known = present_classes(target)[0][tested]
    effects = fit_effects(tuned.scores, terms[tested], known, curve_weights(known, balanced))
    offsets = effects.intercepts / effects.slope + (0 if chain.offsets is None else chain.offsets)
    chain = replace(chain, sharpness=effects.slope, offsets=offsets, effects=effects.coefficients)
    held_out = tuned.held_out.copy()
    held_out[np.ix_(tested, chain.learned_classes if target.classes else np.arange(1))] = (
        effects.fitted
    )
    return replace(tuned, chain=chain, held_out=held_out), effects
