"""How predicted amounts agree with their reference values: SEP, bias, slope and their tests."""

from dataclasses import dataclass

import numpy as np

from fdagui.predict.validation.metrics import OVERLAP, HeldOut, Score, student


def agreement_scores(held_out: HeldOut) -> dict[str, Score]:
    """The line is that of the reference on the prediction. Guessing has none, so NaN stands in."""
    truth, predicted = held_out.truth.values, held_out.predicted
    size, samples = len(truth), _samples(held_out)
    if size < 2:
        return {}
    squares = (predicted - truth - (predicted - truth).mean()) ** 2
    sep = float(squares.sum() / (size - 1)) ** 0.5
    factor = float(np.exp(min(held_out.margin(squares / (squares.mean() or 1)), 20) / 2))
    found = {"sep": Score(sep, sep / factor, sep * factor, float(truth.std(ddof=1)))}
    deviations = predicted - predicted.mean()
    if samples < 3 or not np.ptp(predicted):
        return found
    slope = float(deviations @ truth / (deviations @ deviations))
    intercept = float(truth.mean() - slope * predicted.mean())
    # Replicates and repeats add curves, but no degrees of freedom.
    variance = ((truth - intercept - slope * predicted) ** 2).mean() / (samples - 2)
    variance *= OVERLAP if held_out.overlapping else 1
    margin = student(samples - 2) * float(variance / predicted.var()) ** 0.5
    at_zero = margin * float((predicted**2).mean()) ** 0.5
    return found | {
        "slope": Score(slope, slope - margin, slope + margin, np.nan),
        "intercept": Score(intercept, intercept - at_zero, intercept + at_zero, np.nan),
    }


@dataclass(frozen=True)
class Departure:
    """A test at the 5% level."""

    statistic: float
    critical: float
    p_value: float

    @classmethod
    def of(cls, score: Score, ideal: float, held_out: HeldOut, fitted: int) -> "Departure":
        """The t test that agrees with the 95% interval. `fitted` is 1 for bias, 2 for the line."""
        from scipy.special import stdtr

        degrees = _samples(held_out) - fitted
        critical, margin = student(degrees), (score.high - score.low) / 2
        t = abs(score.value - ideal) * critical / max(margin, 1e-300)
        return cls(t, critical, float(2 * stdtr(degrees, -t)))


def larger_spread(test: HeldOut, training: HeldOut) -> Departure:
    """The one-sided F test of the test set's SEP against that in training."""
    from scipy.special import fdtrc, fdtri

    tested, known = (agreement_scores(each)["sep"].value ** 2 for each in (test, training))
    degrees, ratio = (_samples(test) - 1, _samples(training) - 1), tested / max(known, 1e-300)
    return Departure(ratio, float(fdtri(*degrees, 0.95)), float(fdtrc(*degrees, ratio)))


def _samples(held_out: HeldOut) -> int:
    return len(np.unique(held_out.groups))
