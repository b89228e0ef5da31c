"""Test every candidate structure in one way, and keep those that pass.

A structure matters if curves inside it are more alike than their targets explain, and if it goes
with the target: then the target can be predicted through it. The strongest is taken first. Its
groups become the units on which the others are tested, until none passes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fdagui.data import Array, Indices, Mask, Target
from fdagui.predict.design.candidates import Candidate, Order
from fdagui.predict.design.clusters import MOST, clusters, covered
from fdagui.predict.design.groups import (
    by_column,
    count,
    crossed,
    groups_per_class,
    means,
    merged,
    renumbered,
)
from fdagui.predict.design.likeness import Likeness, Neighbours, SameGroup
from fdagui.predict.design.runs import may_be_drift, runs
from fdagui.predict.design.structure import Kind, Role, Structure, answer_key
from fdagui.predict.design.units import ALIKE, Tested, Units

_GOES_WITH = 2.0
"""Lower, as keeping groups whole without need costs little."""
_PLENTY = 12
"""With this many groups, little is lost by keeping them whole on suspicion."""
_FEWEST_UNITS = 6
_FEWEST_TO_HOLD_OUT = 5
_FEWEST_WITHOUT_TARGET = 8
_BACKFITS = 12


@dataclass
class Search:
    scores: Array
    target: Target | None
    answers: Mapping[str, bool]
    groups: Indices
    samples: Indices = field(init=False)
    structures: list[Structure] = field(default_factory=list)
    tight_classes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.samples = self.groups
        self.sketch = self.scores

    def take_stated(
        self, name: str, groups: Indices, marked: list[Candidate], insist: bool
    ) -> None:
        """A column that the user vouches for. Unless they `insist`, it may be past holding out."""
        mirrored = not insist and any(each.column == name for each in self.structures)
        if mirrored or count(groups) == len(groups):
            return
        units = Units(self.scores, self.target, self.groups)
        kind: Kind = "column"
        # Samples may be numbered afresh in each class.
        for each in marked:
            afresh = each.kind == "within" and each.column == name and not insist
            if afresh and units.test(each).strength > ALIKE:
                kind, groups = each.kind, each.groups
        role: Role = "held_out"
        if not insist and self.target and not _can_hold_out(self.target, groups):
            role = self._role(groups, np.inf)
        self._add(kind, name, groups, role, units.curves.likeness(units.links(groups)))

    def search(self, marked: list[Candidate], orders: list[Order]) -> None:
        sources: list[Candidate | Order] = [*marked, *orders]
        self._settle(sources)
        self._take_suspects(marked)
        while not self._is_stated() and self._take_clusters():
            self._settle(sources)
        for order in orders if self.target and self.target.classes else ():
            if self.target and not any(each.role == "confounded" for each in self.structures):
                self._check_drift(order, self.target)

    def _take_suspects(self, marked: list[Candidate]) -> None:
        """Many labels that each go with one target, however little alike their curves are."""
        if not self.target or any(each.role == "held_out" for each in self.structures):
            return
        taken, values = {each.column for each in self.structures}, by_column(self.target.values)
        for each in sorted(marked, key=lambda each: count(each.groups)):
            size = count(each.groups)
            if each.kind != "column" or each.measured or each.column in taken or size < _PLENTY:
                continue
            chance = (np.bincount(values).max() / len(values)) ** (len(values) - size)
            pure = count(crossed(each.groups, values)) == size
            if pure and chance < 1e-3 and _can_hold_out(self.target, each.groups):
                likeness = Units(self.scores, self.target, self.groups).test(each).likeness
                if self._add("column", each.column, each.groups, "held_out", likeness):
                    return

    def _is_stated(self) -> bool:
        return any(each.stated and each.kind == "column" for each in self.structures)

    def _settle(self, sources: list[Candidate | Order]) -> None:
        while count(self.groups) >= _FEWEST_UNITS:
            units = Units(self.scores, self.target, self.groups)
            tests = [
                units.test_order(each) if isinstance(each, Order) else units.test(each)
                for each in sources
            ]
            for test in sorted(tests, key=lambda test: -test.strength):
                if test.strength < ALIKE:
                    return
                scores = self.scores
                self._take(test, units)
                if count(self.groups) < len(units.first):
                    break
                sources[:] = [each for each in sources if each is not test.source]
                if self.scores is not scores:
                    break
            else:
                return

    def _take(self, test: Tested, units: Units) -> bool:
        """Whether it made the groups coarser."""
        if isinstance(test.source, Order):
            return self._take_order(test.source, test, units)
        kind, name, groups, *_ = test.source
        association = units.goes_with_target(units.links(groups))
        return self._add(kind, name, groups, self._role(groups, association), test.likeness)

    def _take_order(self, order: Order, test: Tested, units: Units) -> bool:
        ranked = units.order(order)
        classes = None
        association = units.goes_with_target(Neighbours(ranked, test.reach))
        if self.target and self.target.classes:
            classes = self.target.values[units.first][ranked]
        # Runs end where a class does, unless the classes are mixed along the order.
        breaks = classes if association > _GOES_WITH else None
        found = np.empty(len(ranked), dtype=np.intp)
        found[ranked] = runs(units.curves.whitened[ranked], test.reach, breaks)
        association = max(association, units.goes_with_target(SameGroup(found)))
        groups = found[units.groups]
        if count(groups) == len(ranked):
            return False
        role = self._role(groups, max(association, 0))
        if role == "held_out" and self._is_stated() and not self.answers.get("runs"):
            role = "checked"
        likeness = units.curves.likeness(SameGroup(found))
        places = np.argsort(np.argsort(order.places, kind="stable"))
        return self._add("runs", order.column, groups, role, likeness, places)

    def _check_drift(self, order: Order, target: Target) -> None:
        """Classes that were measured one after the other differ by any drift too."""
        units = Units(self.sketch, target, self.samples)
        ranked = units.order(order)
        if may_be_drift(units.scores[ranked], target.values[units.first][ranked]):
            self._add("drift", order.column, target.values, "confounded", Likeness(0, 0))

    def _take_clusters(self) -> bool:
        """Whether most of the units were joined, so that coarser structure may show."""
        found = clusters(means(self.scores, self.groups))
        if found is None:
            return False
        most, groups = covered(found) > MOST, found[self.groups]
        units = Units(self.scores, self.target, self.groups)
        known = any(each.role == "held_out" and each.are_replicates for each in self.structures)
        if known and not most:
            return False  # A few samples happen to be much alike.
        if self.target and self.target.classes:
            # A class that is one tight cluster cannot be told from a real effect.
            whole = _classes_in_one(self.target, groups)[self.target.values]
            if whole.any() and known:
                return False
            if whole.any():
                alone = np.where(whole, len(groups) + self.groups, groups)
                self.tight_classes = tuple(
                    self.target.classes[k] for k in np.unique(self.target.values[whole])
                )
                groups = renumbered(alone)
        if count(merged(groups, self.groups)) == count(self.groups):
            return False
        links = units.links(groups)
        role = self._role(groups, max(units.goes_with_target(links), 0))
        twins = np.bincount(groups).max() <= max(2, len(groups) / 20)
        if twins and role == "harmless":
            role = "held_out"
        elif role != "held_out" and not most:
            return False
        return self._add("clusters", "", groups, role, units.curves.likeness(links)) and most

    def _role(self, groups: Indices, association: float) -> Role:
        target, joined = self.target, merged(self.groups, groups)
        many = count(joined) >= _FEWEST_TO_HOLD_OUT
        if target is None:
            # With no target, groups of a few are replicates, and larger ones are what is sought.
            small = count(joined) >= max(_FEWEST_WITHOUT_TARGET, count(self.groups) ** 0.5)
            return "held_out" if small and self.samples is self.groups else "harmless"
        if association < _GOES_WITH:
            paired = association < -_GOES_WITH and many and _can_hold_out(target, joined)
            return "held_out" if paired else "harmless"
        pure = count(crossed(groups, by_column(target.values))) == count(groups)
        if (many or pure) and _can_hold_out(target, joined):
            return "held_out"
        return "confounded" if pure else "compared_within"

    def _explain(self, groups: Indices) -> None:
        """Take the groups' effect out, or the same likeness would be found under another name."""
        known = Units(self.scores, self.target, np.arange(len(groups))).curves.known
        # Backfitting, as the groups and the target overlap.
        for _ in range(_BACKFITS):
            left = self.scores - known @ (known.T @ self.scores)
            self.scores = self.scores - means(left, groups)[groups]

    def _add(
        self,
        kind: Kind,
        name: str,
        groups: Indices,
        role: Role,
        found: Likeness,
        order: Indices | None = None,
    ) -> bool:
        answer = self.answers.get(answer_key(kind, name))
        role = "denied" if answer is False else role
        if kind == "runs" and role == "harmless" and self.structures:
            return False
        self.structures.append(
            Structure(kind, name, groups, role, found.correlation, bool(answer), order)
        )
        if role not in ("held_out", "checked") and kind != "drift":
            self._explain(groups)
        if role != "held_out":
            return False
        first = not any(each.role == "held_out" for each in self.structures[:-1])
        self.groups = merged(self.groups, groups)
        if first and self.structures[-1].are_replicates:
            self.samples = self.groups
        return True


def _classes_in_one(target: Target, groups: Indices) -> Mask:
    """For each class, whether nearly all of its curves share one group."""
    cells = crossed(groups, target.values)
    largest = np.zeros(len(target.classes), dtype=np.intp)
    np.maximum.at(largest, target.values, np.bincount(cells)[cells])
    return np.asarray((largest > 0.8 * target.counts) & (largest > 1))


def _can_hold_out(target: Target, groups: Indices) -> bool:
    if not target.classes:
        return count(groups) > 2 and np.bincount(groups).max() < 0.7 * len(groups)
    alone = _classes_in_one(target, groups) | (groups_per_class(target, groups) < 2)
    return bool(target.counts[alone].sum() <= len(target) / 4 and (~alone).sum() > 1)
