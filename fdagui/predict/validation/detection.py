"""How well one class is found: sensitivity, specificity, predictive values and the Brier score."""

import numpy as np

from fdagui.data import Array, Mask
from fdagui.predict.validation.metrics import HeldOut, Score, scored_classes

RATES = ("sensitivity", "specificity", "ppv", "npv")


def positive_class(held_out: HeldOut) -> int | None:
    """The user's; or else, of two classes, the second."""
    if held_out.positive is not None:
        return held_out.positive
    return 1 if len(held_out.truth.classes) == 2 else None


def rates(held_out: HeldOut, positive: int) -> dict[str, Score]:
    """Those of RATES that have any curve to count. Guessing answers 'positive' as often."""
    sought, said = held_out.truth.values == positive, held_out.predicted == positive
    right = sought == said

    def share(among: Mask, chance: float) -> Score:
        value = float(right[among].mean())
        samples = held_out.samples(np.flatnonzero(among))
        return Score(value, *held_out.interval(value, samples), chance)

    sides = (sought, said), (~sought, ~said), (said, sought), (~said, ~sought)
    return {
        name: share(among, float(other.mean()))
        for name, (among, other) in zip(RATES, sides, strict=True)
        if among.any()
    }


def brier_losses(held_out: HeldOut) -> Array:
    """The squared miss of the positive class's probability; without one, summed over classes."""
    squares, positive = (held_out.outputs - held_out.truth.matrix) ** 2, positive_class(held_out)
    return np.asarray(squares.sum(axis=1) if positive is None else squares[:, positive])


def detection_scores(held_out: HeldOut) -> dict[str, Score]:
    """With several classes and no positive one, the rates are means over the classes."""
    positive, losses = positive_class(held_out), brier_losses(held_out)
    spread = held_out.truth.matrix.var(axis=0)
    brier = float(losses.mean())
    factor = float(np.exp(min(held_out.margin(losses / (brier or 1)), 20)))
    worst, guessing = (2, spread.sum()) if positive is None else (1, spread[positive])
    found = {"brier": Score(brier, brier / factor, min(brier * factor, worst), float(guessing))}
    if positive is not None:
        return rates(held_out, positive) | found
    each = [rates(held_out, int(k)) for k in scored_classes(held_out.truth)]
    for name in RATES[:2] if each else ():
        mean = float(np.mean([own[name].value for own in each]))
        chance = float(np.mean([own[name].chance for own in each]))
        found[name] = Score(mean, *held_out.interval(mean, _for_mean(held_out, name)), chance)
    return found


def _for_mean(held_out: HeldOut, name: str) -> float:
    """The effective number of samples behind a mean over the classes."""
    if name == "specificity":
        return held_out.samples()
    truth = held_out.truth
    sizes = [held_out.samples(np.flatnonzero(truth.values == k)) for k in scored_classes(truth)]
    return len(sizes) ** 2 / sum(1 / max(size, 1) for size in sizes)


def calibration_line(probabilities: Array, sought: Mask) -> tuple[float, float] | None:
    """The intercept at a slope of 1, and the slope, of the truth on the log-odds. 0 and 1 are
    ideal. None where the probabilities part the classes, as no line is then finite."""
    shares = np.clip(probabilities, 1e-9, 1 - 1e-9)
    odds = np.log(shares / (1 - shares))
    if odds[sought].min() >= odds[~sought].max() or odds[sought].max() <= odds[~sought].min():
        return None
    from scipy.optimize import minimize

    def fitted(design: Array, offset: Array) -> Array:
        def cost(parameters: Array) -> tuple[float, Array]:
            logits = offset + design @ parameters
            chances = np.exp(-np.logaddexp(0, -logits))
            value = (np.logaddexp(0, logits) - sought * logits).sum()
            return float(value), design.T @ (chances - sought)

        return np.asarray(minimize(cost, np.zeros(design.shape[1]), jac=True).x)

    ones = np.ones((len(odds), 1))
    return float(fitted(ones, odds)[0]), float(fitted(np.column_stack([ones, odds]), 0 * odds)[1])
