"""β(t) for any model that is linear in the curve, found by asking the model itself."""

from collections.abc import Callable

import numpy as np

from fdagui.data import Array, Curves, Record
from fdagui.predict.model.recipe_model import Model
from fdagui.recipes.chain import BATCH_VALUES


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


def coefficients_of(model: Model) -> Coefficients | None:
    curves, classes = model.examples, model.target.classes
    if not isinstance(curves, Curves) or (classes and len(model.chains) > 1):
        return None
    chain = model.chains[0]
    names = tuple(classes[k] for k in chain.learned_classes) or (model.target.name,)

    def score(flat: Array) -> Array:
        probes = curves.with_values(flat.reshape(-1, *curves.values.shape[1:]))
        if not classes:
            return model.outputs(probes)
        scores = chain.scores(probes) * chain.sharpness
        return np.diff(scores) if len(names) == 2 else scores - scores.mean(axis=1, keepdims=True)

    spread = curves.values.std(axis=0).mean(axis=1)
    steps = np.repeat(np.where(spread > 0, spread, 1.0), len(curves.x))
    if not _is_affine(score, curves.flat, steps):
        return None
    centre = curves.flat.mean(axis=0)
    # Along a straight line any step is exact, and a long one drowns the rounding.
    slopes = _slopes(score, centre, 1024 * steps)
    intercept = score(centre[None])[0] - slopes @ centre
    if not _agree(curves.flat @ slopes.T + intercept, score(curves.flat)):
        return None
    beta = slopes.reshape(len(slopes), curves.channels, -1) / curves.weights
    if len(names) == 2:
        names = (f"{names[1]} against {names[0]}",)
    return Coefficients(curves.x, curves.weights, beta, intercept, names)


def _is_affine(score: Callable[[Array], Array], flat: Array, steps: Array) -> bool:
    """A cheap test, which spares the probing of every point for most models that are not."""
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


def _slopes(score: Callable[[Array], Array], centre: Array, steps: Array) -> Array:
    """(scores, points): the change in each score for a unit change at each point."""
    size = min(len(centre), max(1, BATCH_VALUES // 8 // len(centre)))
    probes, base = np.tile(centre, (size, 1)), score(centre[None])
    changes = []
    for start in range(0, len(centre), size):
        points = np.arange(start, min(start + size, len(centre)))
        probes[points - start, points] += steps[points]
        changes.append(score(probes[: len(points)]) - base)
        probes[points - start, points] = centre[points]
    slopes: Array = np.concatenate(changes).T / steps
    # Where a point is not used at all, only rounding error is left.
    slopes[np.abs(slopes * steps) < 1e-13 * np.abs(slopes * steps).max()] = 0
    return slopes
