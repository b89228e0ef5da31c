"""What the curves add to the covariates alone, on the same splits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdagui.data import listing
from fdagui.predict.validation.balance import curve_weights
from fdagui.predict.validation.metrics import HeldOut, scores, student
from fdagui.predict.validation.verdict import short_score

_LEVEL = 0.01
"""Stricter than 5%, since curves that only reflect a covariate can still improve on its fit."""


@dataclass(frozen=True)
class Gain:
    """Clark and West's test for nested models: where the curves move a prediction away from that
    of the covariates alone, do they move it towards the truth?"""

    both: HeldOut
    alone: HeldOut

    @cached_property
    def p_value(self) -> float:
        """One-sided, and 1 unless the curves also lower the squared error."""
        from scipy.special import stdtr

        both, truth = self.both, self.both.truth
        weights = curve_weights(truth, both.balanced)
        before, after = (truth.matrix - each.undecided.outputs for each in (self.alone, both))
        degrees = len(np.unique(both.groups)) - 1
        if degrees < 1 or weights @ (before**2 - after**2).sum(axis=1) <= 0:
            return 1.0
        towards = (before * (before - after)).sum(axis=1) * weights
        t = towards.mean() * student(degrees) / max(both.margin(towards), 1e-300)
        return float(stdtr(degrees, -t))

    @property
    def is_clear(self) -> bool:
        return self.p_value < _LEVEL

    def text(self, names: tuple[str, ...]) -> str:
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        finding = f"a clear gain ({p_value})" if self.is_clear else "which is no clear gain"
        return (
            f"From {listing(names)} alone, the score is {_score(self.alone)}; with the curves, "
            f"{_score(self.both)}, {finding}."
        )


def _score(held_out: HeldOut) -> str:
    area = scores(held_out).get("auc")
    return f"an AUC of {area.value:.2f}" if area else short_score(held_out)
