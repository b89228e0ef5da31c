"""A data set made ready for one plan: the curves to use, the target, the groups and the splits."""

from dataclasses import replace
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
    within,
)
from fdagui.data.columns import is_missing, is_numeric
from fdagui.data.remarks import Note
from fdagui.data.target import evident_goal
from fdagui.predict.design import wording
from fdagui.predict.design.groups import groups_per_class, renumbered
from fdagui.predict.design.length import Lengths, telling_lengths
from fdagui.predict.design.measure import design_of
from fdagui.predict.design.structure import Design
from fdagui.predict.validation import splits
from fdagui.predict.validation.balance import is_balanced
from fdagui.predict.validation.covariates import Covariates, Terms
from fdagui.predict.validation.decision import Aim
from fdagui.predict.validation.fixed_sets import is_kennard_stone, rows_to_test
from fdagui.predict.validation.settings import Plan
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
    design: Design | None = None
    """Of all the labelled curves, excluded ones too. Results of version 0.1 have none."""
    lengths: Lengths | None = None
    """Set if a record's length goes with the target."""
    balanced: bool = False
    """Whether each class counts equally."""
    covariates: Covariates | None = None
    shared_tests: tuple[Indices, ...] = ()
    """The rows of `data` that each split tests, where other targets have the same splits."""

    @cached_property
    def terms(self) -> Terms | None:
        return self.covariates.terms(self.data)[self.rows] if self.covariates else None

    @property
    def aim(self) -> Aim | None:
        return Aim.of(self.plan, self.target, self.balanced)

    @cached_property
    def curves(self) -> AnyCurves:
        return self.curves_at(self.rows)

    def curves_at(self, rows: Indices) -> AnyCurves:
        """Rows of `data` as methods get them: without gaps, and cut if length would tell."""
        data = self.data
        if self.lengths and self.lengths.shared:
            data = replace(data, curves=within(data.curves, *self.lengths.shared))
        return usable_curves(data, rows)

    @property
    def training_curves(self) -> AnyCurves:
        return self.curves[self.training] if self.plan.test else self.curves

    def splits(self, target: Target | None = None) -> list[Split]:
        """The outer splits, stratified by the real target or by a shuffled one."""
        if self.shared_tests and target is None:
            tested = (np.isin(self.rows, test) for test in self.shared_tests)
            return [Split(np.flatnonzero(~t), np.flatnonzero(t)) for t in tested if t.any()]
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
            rule = "left over by Kennard–Stone" if is_kennard_stone(self.plan.test) else ""
            return f"a fixed test set of {tested} ({rule or self.plan.test})"
        scheme, size = self.plan.scheme()
        count = int(self.groups.max()) + 1
        if scheme == "loo":
            return f"leave-one-{'' if count == len(self.rows) else 'group-'}out cross-validation"
        if scheme == "holdout":
            return f"{counted(self.plan.repeats, 'random test set')} of {counted(size, 'curve')}"
        repeated = f", repeated {self.plan.repeats} times" if self.plan.repeats > 1 else ""
        return f"{min(size, count)}-fold cross-validation{repeated}"


def prepare(
    data: Dataset,
    plan: Plan,
    goals: tuple[Goal, ...] = (),
    validate: bool = True,
    stretched: bool = False,
) -> LabelledCurves:
    """`goals` are those that the recipes can serve; `validate` is False for a plain fit.

    `stretched` says that the recipes put each curve on its own length, and so need all of it.
    """
    rows, everyone, notes = _labelled(data, plan, goals)
    target = present_classes(everyone[rows])[0]
    in_test = (
        rows_to_test(data, plan.test, plan.group, everyone)
        if plan.test
        else np.zeros(len(data), bool)
    )
    training = np.flatnonzero(~in_test[rows])
    if plan.test and len(training) in (0, len(rows)):
        side = "test" if len(training) else "learn from"
        raise InputError(f"The test set {plan.test} leaves no labelled curves to {side}.")
    known = target[training]
    _check_target(known)
    ignored = plan.test.partition("=")[0].strip() if plan.test else ""
    design = learned = design_of(data, everyone, plan.group, ignored=ignored)
    groups = design.groups[design.positions(rows)]
    if plan.test:
        # Only training curves decide their groups: a test set has no part in any choice.
        learned = design_of(data, everyone, plan.group, ~in_test, ignored)
        groups = design.samples[design.positions(rows)] + len(data)
        groups[training] = learned.groups[learned.positions(rows[training])]
    groups = renumbered(groups)
    notes += wording.notes(learned)
    if validate and not plan.test:
        notes += _check_splittable(target, groups, plan)
    lengths = None
    if data.answers.get("length") is not False:
        given = data.curves if len(training) == len(data) else data.curves[rows[training]]
        lengths = telling_lengths(given, known)
    if balanced := is_balanced(known, plan.balance):
        common = "equally common" if plan.positive is None else "as common as in training"
        text = (
            "Each class counts equally in tuning, in the decision and in the headline. "
            f"Probabilities assume that the classes are {common}."
        )
        notes.append(Note("balanced", text))
    return LabelledCurves(
        data,
        plan,
        rows,
        target,
        groups,
        training,
        learned.sample_column,
        tuple(notes),
        design,
        Lengths(None, stretched=True) if lengths and stretched else lengths,
        balanced,
        Covariates.of(data, plan.covariates, rows[training]) if plan.covariates else None,
    )


def _labelled(
    data: Dataset, plan: Plan, goals: tuple[Goal, ...]
) -> tuple[Indices, Target, list[str]]:
    """The rows to use, the target of every row, and notes."""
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
    notes: list[str] = []
    if goal is None and target.classes and is_numeric(data.columns[name]):
        notes.append(
            Note(
                "numbers_as_classes",
                f"The numbers in '{name}' ({listing(target.classes)}) were treated as classes. "
                "To treat them as amounts, set the task (--task) to regression.",
            )
        )
    included = ~np.isin(np.arange(len(data)), data.excluded)
    if data.excluded:
        names = data.named(data.excluded, most=100)
        notes.append(
            Note(
                "excluded",
                f"Excluded by the user: {counted(len(data.excluded), 'curve')} ({names}).",
            )
        )
    if len(unlabelled := np.flatnonzero(included & ~target.known)):
        notes.append(
            Note(
                "unlabelled",
                f"No value of '{name}' for {counted(len(unlabelled), 'curve')} "
                f"({data.named(unlabelled)}): left out of training and scoring, and predicted.",
            )
        )
    usable = included & target.known
    for covariate in plan.covariates:
        if covariate == name:
            raise InputError(f"'{name}' is the target, so it cannot be a covariate too.")
        if len(gaps := np.flatnonzero(usable & is_missing(data.columns[covariate]))):
            usable[gaps] = False
            text = f"{counted(len(gaps), 'curve')} ({data.named(gaps)}): left out."
            notes.append(Note("missing_covariate", f"No value of '{covariate}' for {text}"))
            if not usable.any():
                raise InputError(f"No curve has both '{name}' and the covariate '{covariate}'.")
    return np.flatnonzero(usable), target, notes


def _is_mostly_numbers(data: Dataset, name: str) -> bool:
    column = data.columns[name]
    if is_numeric(column) or evident_goal(column) == "regression":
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


def _check_splittable(target: Target, groups: Indices, plan: Plan) -> list[str]:
    count = int(groups.max()) + 1
    if count < 2:
        raise InputError("All the curves are identical or in one group, so none can be held out.")
    notes: list[str] = []
    scheme, folds = plan.scheme()
    if scheme == "kfold" and count < folds:
        notes.append(
            Note(
                "fewer_folds",
                f"There are only {count} separate samples, so {count} folds were used.",
            )
        )
    if not target.classes:
        return notes
    samples = groups_per_class(target, groups)
    alone = listing(f"'{target.classes[position]}'" for position in np.flatnonzero(samples == 1))
    if target.counts[samples == 1].sum() > len(target) / 2 or (samples > 1).sum() < 2:
        raise InputError(
            f"'{target.name}' cannot be validated: there is only one sample of {alone}. Each class "
            "needs at least two. If the values are amounts, choose regression."
        )
    if alone:
        notes.append(
            Note(
                "single_sample",
                f"There is only one sample of {alone}. It cannot be learned while it is held "
                "out, so it counts as an error.",
            )
        )
    if len(few := np.flatnonzero((samples > 1) & (samples < 5))):
        names = listing(f"'{target.classes[position]}' ({samples[position]})" for position in few)
        notes.append(
            Note("small_classes", f"Classes with very few samples have unreliable scores: {names}.")
        )
    return notes
