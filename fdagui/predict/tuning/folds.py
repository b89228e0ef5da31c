"""One recipe through every outer fold, and once more on all the training curves."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from fdagui.data import AnyCurves, Array, Indices, InputError, Target
from fdagui.plugin import Cancelled, Selection, Task, Value
from fdagui.plugin.task import Monitor
from fdagui.predict.tuning.grid import ParameterGrid, parameter_grid
from fdagui.predict.tuning.search import TunedChain, search
from fdagui.predict.validation.metrics import HeldOut
from fdagui.predict.validation.splits import Split
from fdagui.recipes.chain import Chain, width
from fdagui.recipes.text import Recipe
from fdagui.resources import Workers, thread_count

# Smaller jobs spend their time in Python, where threads only get in each other's way.
_THREADED_VALUES = 60_000
_THREADED_SETTINGS = 25


@dataclass(frozen=True)
class FoldFit:
    """What one fold's job hands back."""

    outputs: Array
    """For the fold's test curves."""
    held_out: Array | None
    """Inner predictions for its training curves."""
    selection: Selection | None
    notes: tuple[str, ...]
    tuned: TunedChain | None
    """Kept for the final fit alone."""


@dataclass(frozen=True)
class RecipeFits:
    recipe: str
    folds: list[FoldFit]
    final: FoldFit | None
    levels: list[list[dict[str, Value]]]
    """The settings along each axis of the grid, as 'step parameter' to value."""
    notes: tuple[str, ...]

    @property
    def tuned(self) -> TunedChain:
        assert self.final is not None and self.final.tuned is not None
        return self.final.tuned


@dataclass(frozen=True)
class FoldData:
    """What every recipe of a run shares."""

    curves: AnyCurves
    target: Target
    groups: Indices
    seed: int
    splits: Sequence[Split]
    training: Indices | None
    """The curves for the final fit, if one is wanted."""
    blending: bool = False
    """Whether each fold must keep its inner predictions."""
    stage: str = ""
    """Goes before each progress message."""
    balanced: bool = False
    """Whether each class counts equally, however rare."""

    def held_out(self, outputs: Sequence[Array], rows: Indices) -> HeldOut:
        """Each split's outputs, stacked. `rows` are the curves' rows in the Dataset."""
        tested = np.concatenate([split.test for split in self.splits])
        truth, groups = self.target[tested], self.groups[tested]
        overlapping = len(self.splits) > 1
        return HeldOut(
            rows[tested], truth, np.concatenate(outputs), groups, overlapping, self.balanced
        )


@contextmanager
def failures_named(recipe: object) -> Iterator[None]:
    """A fault inside a method becomes a message that names the recipe."""
    try:
        yield
    except (InputError, Cancelled):
        raise
    except Exception as fault:
        raise InputError(f"'{recipe}' failed: {type(fault).__name__}: {fault}") from fault


@dataclass(frozen=True)
class FoldJob:
    """One argument, so that a cluster can send all of it again if a worker dies."""

    grid: ParameterGrid
    fold_data: FoldData
    split: Split
    final: bool
    label: str


def fit_folds(recipe: Recipe, fold_data: FoldData, workers: Workers, units: float) -> RecipeFits:
    """Reports `units` of progress."""
    splits, training = fold_data.splits, fold_data.training
    # With a fixed test set, the one fold is the final fit.
    shared = training is not None and len(splits) == 1 and len(splits[0].train) == len(training)
    task = Task(fold_data.seed, monitor=workers.monitor)
    with failures_named(recipe):
        grid = parameter_grid(recipe, fold_data.curves, task)
        # The grid has the curves, and each job its own split.
        light = replace(fold_data, curves=fold_data.curves[:0], splits=())
        jobs = [
            FoldJob(grid, light, split, shared, f"Fold {number} of {len(splits)}")
            for number, split in enumerate(splits, 1)
        ]
        if training is not None and not shared:
            jobs.insert(0, FoldJob(grid, light, Split(training, training[:0]), True, "Final model"))
        fold_fits = workers.map(
            run_fold, [(job,) for job in jobs], threads_for(grid), units / len(jobs)
        )
    notes = dict.fromkeys(
        (*task.notes, *(note for fold_fit in fold_fits for note in fold_fit.notes))
    )
    final = None if training is None else fold_fits[0]
    return RecipeFits(
        str(recipe), fold_fits[len(jobs) - len(splits) :], final, _levels(grid), tuple(notes)
    )


def threads_for(grid: ParameterGrid) -> int:
    data = grid.branches[0].data
    small = (
        len(data) * width(data) < _THREADED_VALUES and math.prod(grid.shape) < _THREADED_SETTINGS
    )
    return (
        1 if small and grid.job_memory < 100 * _THREADED_VALUES else thread_count(grid.job_memory)
    )


def run_fold(job: FoldJob, monitor: Monitor, units: float) -> FoldFit:
    """Pure and picklable, so that it can run on a thread or a cluster."""
    grid, fold_data, split = job.grid, job.fold_data, job.split
    monitor.advance(0, fold_data.stage + job.label)
    task = Task(fold_data.seed, fold_data.groups[split.train], monitor)
    # A final model of numbers needs held-out errors for its prediction intervals.
    keep = fold_data.blending or (job.final and not fold_data.target.classes)
    known = fold_data.target[split.train]
    tuned = search(grid, split.train, known, task, units, keep, fold_data.balanced)
    branch, chain = grid.branches[tuned.best[0]], tuned.chain
    outputs: Array = np.empty((0, chain.class_count or 1))
    if len(split.test):
        outputs = chain.outputs(branch.data[split.test], len(branch.steps))
    notes = (*task.notes, *_capped(chain))
    return FoldFit(outputs, tuned.held_out, chain.selection, notes, tuned if job.final else None)


def _capped(chain: Chain) -> Iterator[str]:
    for step in chain.steps:
        for name, used in step.fit.settled().items():
            asked = getattr(step.method, name, None)
            if type(asked) is int and isinstance(used, int | np.integer) and used < asked:
                yield (
                    f"{step.method.id}: {name} was capped below {asked} where the training curves "
                    "did not support more."
                )


def _levels(grid: ParameterGrid) -> list[list[dict[str, Value]]]:
    rows = [[[step.method for step in branch.steps] for branch in grid.branches]]
    rows += [[[setting] for setting in level] for level in grid.levels]
    return [
        [{f"{m.id} {name}": value for m in methods for name, value in m} for methods in level]
        for level in rows
    ]
