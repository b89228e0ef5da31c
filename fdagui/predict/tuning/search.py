"""Tune a recipe on one training set by inner cross-validation, then fit the best setting."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fdagui.data import Array, Indices, Mask, Target
from fdagui.plugin import Data, Step, Task
from fdagui.predict.design.groups import renumbered
from fdagui.predict.tuning.choice import choose
from fdagui.predict.tuning.grid import Branch, ParameterGrid
from fdagui.predict.validation.labelled import present_classes
from fdagui.predict.validation.splits import Split, can_be_held_out, inner_splits
from fdagui.recipes.chain import Chain, FittedStep, Unanimous, as_input, fit_steps
from fdagui.recipes.probabilities import fit_sharpness

_ENOUGH_SAMPLES = 1500


@dataclass(frozen=True)
class TunedChain:
    chain: Chain
    held_out: Array | None
    """The chosen setting's inner predictions for the training curves; NaN where there is none."""
    losses: Array | None
    """The inner loss of every setting, in the shape of the grid."""
    best: tuple[int, ...]
    scores: Array | None = None
    """The predictor's own scores behind `held_out`, for the curves that have one."""


def search(
    grid: ParameterGrid,
    rows: Indices,
    target: Target,
    task: Task,
    units: float,
    keep_held_out: bool,
    balanced: bool = False,
) -> TunedChain:
    """`target` and `task.groups` belong to `rows`. Reports `units` of progress."""
    class_count = len(target.classes)
    target, learned = present_classes(target)
    groups = np.arange(len(rows)) if task.groups is None else renumbered(task.groups)
    task = replace(task, groups=groups)
    if len(learned) == 1:
        branch = grid.branches[0]
        steps = (*branch.steps, FittedStep(grid.predictor, Unanimous()))
        task.monitor.advance(units)
        return TunedChain(Chain(steps, learned, class_count), None, None, (0,) * len(grid.shape))
    uncalibrated = bool(class_count) and not grid.predictor.calibrated
    refit_units, losses, scores, tested = units, None, None, None
    best, sharpness, offsets = _defaults(grid), 1.0, None
    start = None
    if math.prod(grid.shape) > 1 or uncalibrated or keep_held_out or balanced:
        tested = can_be_held_out(target, groups) & (groups.max() > 0)
    if tested is not None and tested.any():
        refit_units = units / 5
        if grid.has_closed_form:
            all_scores, start = _closed_form(grid, rows, target, task)
            task.monitor.advance(units - refit_units)
        else:
            all_scores, tested = _cross_validated(grid, rows, target, task, units - refit_units)
        all_scores = all_scores if tested.all() else all_scores[:, tested]
        position, losses, sharpness, offsets = choose(
            grid, all_scores, target[np.flatnonzero(tested)], groups[tested], balanced
        )
        best = tuple(map(int, np.unravel_index(position, grid.shape)))
        scores = all_scores[position] if offsets is None else all_scores[position] + offsets
    branch = grid.branches[best[0]]
    start = start or Branch(branch.steps, take(branch.data, rows))
    settings = [level[index] for level, index in zip(grid.levels, best[1:], strict=True)]
    steps = start.steps + fit_steps(
        settings[len(start.steps) - len(branch.steps) :], start.data, target, task
    )
    chain = Chain(steps, learned, class_count, sharpness, offsets)
    if uncalibrated and scores is None:
        own = chain.scores(start.data, len(start.steps))
        chain = replace(chain, sharpness=float(fit_sharpness(own.T[None], target.values)[0]))
    task.monitor.advance(refit_units)
    held_out = _spread(chain, scores, tested) if keep_held_out else None
    return TunedChain(chain, held_out, losses, best, scores)


def take(data: Data, rows: Indices) -> Data:
    """`rows` are ascending, so all of them need no copy."""
    return data if len(rows) == len(data) else data[rows]


def _defaults(grid: ParameterGrid) -> tuple[int, ...]:
    """Where nothing can be held out: the settings nearest to the declared defaults."""

    def nearest(level: list[Step]) -> int:
        if len(level) == 1:
            return 0
        parameters = level[0].parameters()
        return int(np.argmax([sum(v == parameters[n].default for n, v in s) for s in level]))

    return 0, *map(nearest, grid.levels)


def _walk(
    levels: Sequence[Sequence[Step]], train: Data, target: Target, test: Data | None, task: Task
) -> Iterator[Array]:
    """Every leaf's scores for `test`, or its leave-out scores, fitting each prefix once."""
    task.check()
    settings = levels[0]
    method: Any = type(settings[0])
    train = as_input(settings[0], train)
    if len(levels) == 1 and test is None:
        yield from method.leave_out(settings, train, target, task)
        return
    applied = train[:1] if test is None else as_input(settings[0], test)
    outputs = method.path(settings, train, target, applied, task)
    if len(levels) == 1:
        yield from outputs
        return
    for new_train, new_test in outputs:
        yield from _walk(levels[1:], new_train, target, None if test is None else new_test, task)


def _cross_validated(
    grid: ParameterGrid, rows: Indices, target: Target, task: Task, units: float
) -> tuple[Array, Mask]:
    """Scores as (settings, curves, classes or 1), and which curves have them."""
    assert task.groups is not None
    scores = np.zeros((math.prod(grid.shape), len(rows), len(target.classes) or 1))
    splits, tested = inner_splits(target, task.groups, task.seed), np.zeros(len(rows), dtype=bool)
    for number, split in enumerate(splits, 1):
        scores[:, split.test] = _one_fold(grid, rows, target, split, task)
        tested[split.test] = True
        task.monitor.advance(units / len(splits))
        if _are_enough(tested, target, task.groups):
            task.monitor.advance(units * (1 - number / len(splits)))
            break
    return scores, tested


def _are_enough(tested: Mask, target: Target, groups: Indices) -> bool:
    """Whether more folds would hardly change the choice."""
    if tested.sum() < _ENOUGH_SAMPLES or len(np.unique(groups[tested])) < _ENOUGH_SAMPLES:
        return False
    if not target.classes:
        return True
    wanted = _ENOUGH_SAMPLES / max(len(target.classes), 10) / 2
    return bool(target[np.flatnonzero(tested)].counts.min() >= wanted)


def _one_fold(
    grid: ParameterGrid, rows: Indices, target: Target, split: Split, task: Task
) -> Array:
    assert task.groups is not None
    known, learned = present_classes(target[split.train])
    shape = (math.prod(grid.shape), len(split.test), -1)
    if len(learned) == 1:
        return np.eye(len(target.classes))[learned]
    # Notes on inner fits concern settings that may never be used.
    inner = Task(task.seed, renumbered(task.groups[split.train]), task.monitor)
    train, test = rows[split.train], rows[split.test]
    leaves = [
        leaf
        for branch in grid.branches
        for leaf in _walk(grid.levels, branch.data[train], known, branch.data[test], inner)
    ]
    scores = np.array(leaves).reshape(shape)
    if len(learned) == len(target.classes):
        return scores
    padded = np.repeat(scores.min(axis=2, keepdims=True) - 1, len(target.classes), axis=2)
    padded[:, :, learned] = scores
    return padded


def _closed_form(
    grid: ParameterGrid, rows: Indices, target: Target, task: Task
) -> tuple[Array, Branch | None]:
    """The scores, and the fitted prefix if all settings share it."""
    quiet = replace(task, notes=[])
    if math.prod(grid.shape[:-1]) > 1:
        shared = None
        walks = [_walk(grid.levels, take(b.data, rows), target, None, quiet) for b in grid.branches]
    else:
        shared = Branch(grid.branches[0].steps, take(grid.branches[0].data, rows))
        for level in grid.levels[:-1]:
            shared = shared.then(level[0], target, task)
        walks = [_walk(grid.levels[-1:], shared.data, target, None, quiet)]
    scores = np.array([leaf for walk in walks for leaf in walk], dtype=np.float64)
    return scores.reshape(math.prod(grid.shape), len(rows), -1), shared


def _spread(chain: Chain, scores: Array | None, tested: Mask | None) -> Array | None:
    if scores is None or tested is None:
        return None
    held_out = np.full((len(tested), chain.class_count or 1), np.nan)
    held_out[tested] = chain.from_scores(scores)
    return held_out
