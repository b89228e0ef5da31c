"""Testing one candidate structure, on the groups that are known so far."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from fdagui.data import Array, Indices, Target
from fdagui.predict.design.candidates import Candidate, Order
from fdagui.predict.design.groups import (
    leaders,
    means,
    renumbered,
)
from fdagui.predict.design.likeness import Likeness, Links, Neighbours, Residuals, SameGroup, trend

ALIKE = 3.5
"""In standard errors. With a dozen candidates, chance passes it in one data set of 200."""
_REPLICATES = 0.2
"""The least likeness at which equal amounts are taken for replicates."""
_LEADING = 3
_REACHES = (1, 4, 16)


class Tested(NamedTuple):
    strength: float
    source: Candidate | Order
    likeness: Likeness
    reach: int = 0


class Units:
    """The groups so far, each as its mean curve and mean target."""

    def __init__(self, scores: Array, target: Target | None, groups: Indices) -> None:
        self.groups, self.first = groups, leaders(groups)
        self.scores = self.averaged(scores)
        self.known: Array = np.empty((len(self.first), 0))
        self.target = None
        if target:
            values = self.averaged(target.matrix)
            self.known = values if target.classes else trend(values[:, 0])
            standard = values / (values.std() or 1.0)
            self.target = Residuals.of(standard, values[:, :0], robust=False)
        self.curves = Residuals.of(self.scores, self.known)

    def averaged(self, values: Array) -> Array:
        return values[self.first] if len(self.first) == len(values) else means(values, self.groups)

    def links(self, groups: Indices) -> SameGroup:
        return SameGroup(renumbered(groups[self.first]))

    def goes_with_target(self, links: Links) -> float:
        """In standard errors; negative where each group holds a mix, as in paired samples."""
        return self.target.likeness(links).z if self.target else np.inf

    @cached_property
    def leading(self) -> Residuals:
        """Subjects may differ in one way alone, such as size, which many components would drown."""
        return Residuals.of(self.scores, self.known, most=_LEADING)

    def test(self, candidate: Candidate) -> Tested:
        links = self.links(candidate.groups)
        residuals, likeness = self.curves, self.curves.likeness(links)
        if candidate.measured and likeness.correlation < _REPLICATES:
            return Tested(0, candidate, likeness)
        if likeness.z < ALIKE and not candidate.measured:
            residuals, likeness = self.leading, self.leading.likeness(links)
        if candidate.explained is not None and likeness.z > ALIKE:
            known = np.hstack([self.known, self.averaged(candidate.explained)])
            most = residuals.whitened.shape[1]
            beyond = Residuals.of(self.scores, known, most=most).likeness(links)
            if (
                beyond.z < min(ALIKE, 0.7 * likeness.z)
                or beyond.correlation < likeness.correlation / 3
            ):
                return Tested(0, candidate, beyond)
        return Tested(likeness.z, candidate, likeness)

    def order(self, order: Order) -> Indices:
        return np.lexsort((self.first, self.averaged(order.places[:, None])[:, 0]))

    def test_order(self, order: Order) -> Tested:
        ranked = self.order(order)
        tests = [
            (self.curves.likeness(Neighbours(ranked, reach)), reach)
            for reach in _REACHES
            if reach == 1 or reach <= len(ranked) / 6
        ]
        strength = max(likeness.z for likeness, _ in tests)
        # The shortest reach that shows it, so that replicates are found before drift.
        likeness, reach = next(test for test in tests if test[0].z >= min(strength, 2 * ALIKE))
        # What someone wrote down wins a close contest.
        return Tested(min(strength, ALIKE + 0.7 * (strength - ALIKE)), order, likeness, reach)
