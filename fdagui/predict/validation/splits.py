"""Stratified splits that keep groups whole. Groups are numbered from 0 without holes."""

from typing import NamedTuple

import numpy as np

from fdagui.data import Indices, InputError, Mask, Target
from fdagui.predict.design.groups import groups_per_class as groups_per_class
from fdagui.predict.design.groups import renumbered as renumbered

INNER_FOLDS = 5


class Split(NamedTuple):
    train: Indices
    test: Indices


def kfold(target: Target, groups: Indices, folds: int, rng: np.random.Generator) -> list[Split]:
    """Deal the groups out like cards, class by class and largest first."""
    sizes = np.bincount(groups)
    order = np.lexsort((rng.random(len(sizes)), -sizes, _strata(target, groups)))
    fold_of_group = np.empty(len(sizes), dtype=np.intp)
    fold_of_group[order] = np.arange(len(sizes)) % folds
    return [_split(fold_of_group[groups] == fold) for fold in range(min(folds, len(sizes)))]


def leave_one_out(groups: Indices) -> list[Split]:
    return [_split(groups == group) for group in range(groups.max() + 1)]


def holdout(target: Target, groups: Indices, size: int, rng: np.random.Generator) -> Split:
    """Whole groups that add up to about `size` curves, with the classes in proportion."""
    if size > len(groups) - 2:
        raise InputError(
            f"holdout:{size} leaves too few of the {len(groups)} curves to learn from."
        )
    sizes, strata = np.bincount(groups), _strata(target, groups)
    place = np.empty(len(sizes))
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        place[members] = (np.arange(len(members)) + 0.5) / len(members)
    order = np.lexsort((rng.random(len(sizes)), place))
    taken = 1 + int(np.abs(np.cumsum(sizes[order])[:-1] - size).argmin())
    return _split(np.isin(groups, order[:taken]))


def inner_splits(target: Target, groups: Indices, seed: int) -> list[Split]:
    """Folds for tuning. A class that has a single group stays in training in every one."""
    testable = can_be_held_out(target, groups)
    if groups.max() == 0 or not testable.any():
        return []
    splits = kfold(target, groups, INNER_FOLDS, np.random.default_rng([seed, 1]))
    if testable.all():
        return splits
    tests = (np.isin(np.arange(len(groups)), split.test) & testable for split in splits)
    return [_split(test) for test in tests if test.any()]


def can_be_held_out(target: Target, groups: Indices) -> Mask:
    """The curves whose group can be left out without losing a whole class."""
    if not target.classes:
        return np.ones(len(groups), dtype=bool)
    alone = (groups_per_class(target, groups) == 1)[target.values]
    return ~np.isin(groups, groups[alone]) if alone.any() else ~alone


def _strata(target: Target, groups: Indices) -> Indices:
    """Each group's class; for a mixed group, the one of which it holds the largest share."""
    count, classes = int(groups.max()) + 1, len(target.classes)
    if not classes:
        return np.zeros(count, dtype=np.intp)
    table = np.bincount(groups * classes + target.values, minlength=count * classes)
    strata: Indices = (table.reshape(count, classes) / np.maximum(target.counts, 1)).argmax(axis=1)
    return strata


def _split(tested: Mask) -> Split:
    return Split(np.flatnonzero(~tested), np.flatnonzero(tested))
