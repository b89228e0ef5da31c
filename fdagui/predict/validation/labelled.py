"""A data set made ready for one plan: the curves to use, the target, the groups and the splits."""

from functools import cached_property

import numpy as np

from fdagui.data import (
    AnyCurves,
    Dataset,
    Goal,
    Indices,
    InputError,
    Record,
    Target,
    counted,
    listing,
)
from fdagui.data.columns import is_numeric
from fdagui.predict.validation import splits
from fdagui.predict.validation.groups import (
    KEPT_TOGETHER,
    by_column,
    find_groups,
    identical,
    replicate_column,
)
from fdagui.predict.validation.settings import NO_GROUPS, Plan
from fdagui.predict.validation.splits import Split
from fdagui.recipes.defaults import usable_curves

FEWEST_CURVES = 3
MOST_CLASSES = 500


class LabelledCurves(Record, saved_as="Study"):
    """Except in `rows`, curves are numbered by their position in `rows`."""

    data: Dataset
    plan: Plan
    rows: Indices
    """The rows of `data` that have a target value and are not excluded."""
    target: Target
    groups: Indices
    training: Indices
    """All but a fixed test set."""
    group_column: str | None
    notes: tuple[str, ...]

    @cached_property
    def curves(self) -> AnyCurves:
        return usable_curves(self.data, self.rows)

    @property
    def training_curves(self) -> AnyCurves:
        return self.curves[self.training] if self.plan.test else self.curves

    def splits(self, target: Target | None = None) -> list[Split]:
        """The outer splits, stratified by the real target or by a shuffled one."""
        target = self.target if target is None else target
        if self.plan.test:
            return [Split(self.training, np.setdiff1d(np.arange(len(self.rows)), self.training))]
        scheme, size = self.plan.scheme()
        if scheme == "loo":
            return splits.leave_one_out(self.groups)
        rng, repeats = np.random.default_rng(self.plan.seed), range(self.plan.repeats)
        if scheme == "holdout":
            return [splits.holdout(target, self.groups, size, rng) for _ in repeats]
        return [split for _ in repeats for split in splits.kfold(target, self.groups, size, rng)]

    @property
    def validation(self) -> str:
        """Such as '5-fold cross-validation'."""
        if self.plan.test:
            tested = counted(len(self.rows) - len(self.training), "curve")
            return f"a fixed test set of {tested} ({self.plan.test})"
        scheme, size = self.plan.scheme()
        count = int(self.groups.max()) + 1
        if scheme == "loo":
            return f"leave-one-{'' if count == len(self.rows) else 'group-'}out cross-validation"
        if scheme == "holdout":
            return f"{counted(self.plan.repeats, 'random test set')} of {counted(size, 'curve')}"
        repeated = f", repeated {self.plan.repeats} times" if self.plan.repeats > 1 else ""
        return f"{min(size, count)}-fold cross-validation{repeated}"


def prepare(
    data: Dataset, plan: Plan, goals: tuple[Goal, ...] = (), validate: bool = True
) -> LabelledCurves:
    """`goals` are those that the recipes can serve; `validate` is False for a plain fit."""
    rows, target, notes = _labelled(data, plan, goals)
    curves = usable_curves(data, rows)
    training = np.arange(len(rows))
    if plan.test:
        training = np.flatnonzero(~data.matching(plan.test)[rows])
        if len(training) in (0, len(rows)):
            side = "test" if len(training) else "learn from"
            raise InputError(f"The test set {plan.test} leaves no labelled curves to {side}.")
    # Only training curves decide the groups: a test set has no part in any choice.
    known = target[training]
    _check_target(known)
    column = _group_column(data, plan, rows[training], known, notes)
    groups: Indices = np.arange(len(rows)) + len(rows)
    groups[training], group_notes = find_groups(
        curves[training] if plan.test else curves,
        known,
        None if column is None else data.column(column)[rows[training]],
        look_for_twins=plan.group is None and column is None,
    )
    notes += group_notes
    if plan.test:
        notes += _group_test_set(data, rows, curves, training, column, groups)
    groups = splits.renumbered(groups)
    if validate and not plan.test:
        notes += _check_splittable(target, groups, plan)
    labelled = LabelledCurves(data, plan, rows, target, groups, training, column, tuple(notes))
    vars(labelled)["curves"] = curves
    return labelled


def _labelled(
    data: Dataset, plan: Plan, goals: tuple[Goal, ...]
) -> tuple[Indices, Target, list[str]]:
    goal = plan.goal or (goals[0] if len(goals) == 1 else None)
    name = data.column_name(plan.target)
    if goal == "regression" and not plan.goal and not _is_mostly_numbers(data, name):
        raise InputError(
            f"'{name}' holds classes, but this recipe predicts numbers. End it with a classifier."
        )
    if goal is None and not is_numeric(data.columns[name]) and _is_mostly_numbers(data, name):
        goal = "regression"  # So that a stray word among numbers is named, not made a class.
    target = data.target(name, goal)
    if goals and target.goal not in goals:
        raise InputError(f"This recipe's predictor does not do {target.goal}. Choose another.")
    notes = []
    if goal is None and target.classes and is_numeric(data.columns[name]):
        notes.append(
            f"The numbers in '{name}' ({listing(target.classes)}) were treated as classes. "
            "To treat them as amounts, set the task (--task) to regression."
        )
    included = ~np.isin(np.arange(len(data)), data.excluded)
    if data.excluded:
        names = data.named(data.excluded, most=100)
        notes.append(f"Excluded by the user: {counted(len(data.excluded), 'curve')} ({names}).")
    if len(unlabelled := np.flatnonzero(included & ~target.known)):
        notes.append(
            f"No value of '{name}' for {counted(len(unlabelled), 'curve')} "
            f"({data.named(unlabelled)}): left out of training and scoring, and predicted."
        )
    rows = np.flatnonzero(included & target.known)
    return rows, present_classes(target[rows])[0], notes


def _is_mostly_numbers(data: Dataset, name: str) -> bool:
    column = data.columns[name]
    if is_numeric(column):
        return True
    levels = [level for level in np.unique(column).tolist() if level]
    numbers = sum(level.strip("+-").replace(".", "", 1).isdigit() for level in levels)
    return numbers == len(levels) > 20 or (numbers >= 0.8 * len(levels) > len(column) / 4)


def present_classes(target: Target) -> tuple[Target, Indices]:
    """The target with only the classes that occur, and their positions among the old ones."""
    present = np.flatnonzero(target.counts) if target.classes else np.arange(0)
    if len(present) == len(target.classes):
        return target, present
    classes = tuple(target.classes[position] for position in present)
    return Target(target.name, np.searchsorted(present, target.values), classes), present


def _check_target(target: Target) -> None:
    if not len(target):
        raise InputError(f"Every curve is excluded, or has no value of '{target.name}'.")
    if len(target) < FEWEST_CURVES:
        raise InputError(
            f"Only {counted(len(target), 'curve has', 'curves have')} a value of '{target.name}' "
            f"to learn from; at least {FEWEST_CURVES} are needed."
        )
    if (target.values == target.values[0]).all():
        only = target.classes[target.values[0]] if target.classes else f"{target.values[0]:g}"
        raise InputError(
            f"Every curve has the same '{target.name}' ({only}), so there is nothing to learn. "
            "At least two classes or values are needed."
        )
    if len(target.classes) > MOST_CLASSES:
        raise InputError(
            f"'{target.name}' has {len(target.classes):,} classes; the limit is {MOST_CLASSES}."
        )


def _group_column(
    data: Dataset, plan: Plan, rows: Indices, target: Target, notes: list[str]
) -> str | None:
    if plan.group is None:
        if column := replicate_column(data, rows, target):
            notes.append(
                f"Curves with the same '{column}' appear to be replicates. {KEPT_TOGETHER}"
            )
        return column
    if plan.group.casefold() == NO_GROUPS and plan.group not in data.columns:
        return None
    return "id" if plan.group.casefold() == "id" else data.column_name(plan.group)


def _group_test_set(
    data: Dataset,
    rows: Indices,
    curves: AnyCurves,
    training: Indices,
    column: str | None,
    groups: Indices,
) -> list[str]:
    """Fill in the test curves' groups, and report what the test set shares with training."""
    tested = np.setdiff1d(np.arange(len(rows)), training)
    links = {"an identical curve": identical(curves)}
    if column:
        links[f"the same '{column}'"] = by_column(data.column(column)[rows])
    notes = []
    for what, linked in links.items():
        groups[tested] = linked[tested] + len(rows)
        if len(shared := tested[np.isin(linked[tested], linked[training])]):
            notes.append(
                f"{counted(len(shared), 'test curve has', 'test curves have')} {what} in the "
                f"training set ({data.named(rows[shared])}). The test set was used as given, so "
                "the score may be too good."
            )
    return notes


def _check_splittable(target: Target, groups: Indices, plan: Plan) -> list[str]:
    count = int(groups.max()) + 1
    if count < 2:
        raise InputError("All the curves are identical or in one group, so none can be held out.")
    notes = []
    scheme, folds = plan.scheme()
    if scheme == "kfold" and count < folds:
        notes.append(f"There are only {count} separate samples, so {count} folds were used.")
    if not target.classes:
        return notes
    samples = splits.groups_per_class(target, groups)
    alone = listing(f"'{target.classes[position]}'" for position in np.flatnonzero(samples == 1))
    if target.counts[samples == 1].sum() > len(target) / 2 or (samples > 1).sum() < 2:
        raise InputError(
            f"'{target.name}' cannot be validated: there is only one sample of {alone}. Each class "
            "needs at least two. If the values are amounts, choose regression."
        )
    if alone:
        notes.append(
            f"There is only one sample of {alone}. It cannot be learned while it is held out, so "
            "it counts as an error."
        )
    if len(few := np.flatnonzero((samples > 1) & (samples < 5))):
        names = listing(f"'{target.classes[position]}' ({samples[position]})" for position in few)
        notes.append(f"Classes with very few samples have unreliable scores: {names}.")
    return notes
