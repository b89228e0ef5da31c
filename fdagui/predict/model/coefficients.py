"""β(t) for any model that is linear in the curve, found by asking the model itself."""

from collections.abc import Callable

import numpy as np

from fdagui.data import Array, Curves, Record
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.model.slopes import chain_slopes


class Coefficients(Record):
    """score = intercept + Σ weights × beta × curve, summed over channels and points.

    The score is the predicted number; for two classes, the log-odds of the second; for more, one
    score for each class, whose softmax gives the probabilities.
    """

    x: Array
    weights: Array
    """The trapezoid weights of x."""
    beta: Array
    """(scores, channels, points)."""
    intercept: Array
    names: tuple[str, ...]


def coefficients_of(model: RecipeModel) -> Coefficients | None:
    curves, classes = model.examples, model.target.classes
    if not isinstance(curves, Curves) or (classes and len(model.chains) > 1):
        return None
    chain = model.chains[0]
    names = tuple(classes[k] for k in chain.learned_classes) or (model.target.name,)

    def contrasts(scores: Array) -> Array:
        scores = scores * chain.sharpness
        return np.diff(scores) if len(names) == 2 else scores - scores.mean(axis=1, keepdims=True)

    def score(flat: Array) -> Array:
        probes = curves.with_values(flat.reshape(-1, *curves.values.shape[1:]))
        if not classes:
            return model.outputs(probes)
        shares = model.decision.shares if model.decision else None
        prevalence = 0 if shares is None else np.log(shares[chain.learned_classes])
        return contrasts(chain.scores(probes) + prevalence / chain.sharpness)

    spread = curves.values.std(axis=0).mean(axis=1)
    steps = np.repeat(np.where(spread > 0, spread, 1.0), len(curves.x))
    if not _is_affine(score, curves.flat, steps):
        return None
    slopes: Array = np.zeros((len(chain.learned_classes) if classes else 1, len(steps)))
    for weight, member in zip(model.combiner.weights, model.chains, strict=True):
        if (own := chain_slopes(member.steps, curves)) is None:
            return None
        slopes += weight * own * (1 if classes else member.sharpness)
    slopes = contrasts(slopes.T).T if classes else slopes
    # Where a point is not used at all, only rounding error is left.
    slopes[np.abs(slopes * steps) < 1e-13 * np.abs(slopes * steps).max()] = 0
    centre = curves.flat.mean(axis=0)
    intercept = score(centre[None])[0] - slopes @ centre
    if not _agree(curves.flat @ slopes.T + intercept, score(curves.flat)):
        return None
    beta = slopes.reshape(len(slopes), curves.channels, -1) / curves.weights
    if len(names) == 2:
        names = (f"{names[1]} against {names[0]}",)
    return Coefficients(curves.x, curves.weights, beta, intercept, names)


def _is_affine(score: Callable[[Array], Array], flat: Array, steps: Array) -> bool:
    """A cheap test, which spares the probing for most models that are not."""
    first = flat[:8]
    second = first[::-1] + 0.1 * steps * np.random.default_rng(0).standard_normal(first.shape)
    try:
        ends = score(first)
        return bool(np.ptp(score(flat), axis=0).any()) and _agree(
            score((first + second) / 2), (ends + score(second)) / 2
        )
    except Exception:
        return False  # A step that fails on some values is not linear.


def _agree(found: Array, expected: Array) -> bool:
    tolerance = 1e-6 * np.ptp(expected, axis=0).max() + 1e-9 * np.abs(expected).max()
    return bool(np.abs(found - expected).max() <= tolerance)
