"""One recipe through every outer fold, and once more on all the training curves."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from fdagui.analysis.chain import Chain, width
from fdagui.analysis.metrics import HeldOut
from fdagui.analysis.recipe import Recipe
from fdagui.analysis.resources import Workers, thread_count
from fdagui.analysis.search import Tuned, search
from fdagui.analysis.space import Space, lay_out
from fdagui.analysis.splits import Split
from fdagui.data import AnyCurves, Array, Indices, InputError, Target
from fdagui.plugin import Cancelled, Selection, Task, Value
from fdagui.plugin.task import Monitor

# Smaller jobs spend their time in Python, where threads only get in each other's way.
_THREADED_VALUES = 60_000
_THREADED_SETTINGS = 25


@dataclass(frozen=True)
class Outcome:
    """What one fold's job hands back."""

    outputs: Array
    """For the fold's test curves."""
    held_out: Array | None
    """Inner predictions for its training curves."""
    selection: Selection | None
    notes: tuple[str, ...]
    tuned: Tuned | None
    """Kept for the final fit alone."""


@dataclass(frozen=True)
class Trial:
    recipe: str
    folds: list[Outcome]
    final: Outcome | None
    levels: list[list[dict[str, Value]]]
    """The settings along each axis of the space, as 'step parameter' to value."""
    notes: tuple[str, ...]

    @property
    def tuned(self) -> Tuned:
        assert self.final is not None and self.final.tuned is not None
        return self.final.tuned


@dataclass(frozen=True)
class Setup:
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

    def held_out(self, outputs: Sequence[Array], rows: Indices) -> HeldOut:
        """Each split's outputs, stacked. `rows` are the curves' rows in the Dataset."""
        tested = np.concatenate([split.test for split in self.splits])
        truth, groups = self.target[tested], self.groups[tested]
        return HeldOut(rows[tested], truth, np.concatenate(outputs), groups, len(self.splits) > 1)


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

    space: Space
    setup: Setup
    split: Split
    final: bool
    label: str


def run_trial(recipe: Recipe, setup: Setup, workers: Workers, units: float) -> Trial:
    """Reports `units` of progress."""
    splits, training = setup.splits, setup.training
    # With a fixed test set, the one fold is the final fit.
    shared = training is not None and len(splits) == 1 and len(splits[0].train) == len(training)
    task = Task(setup.seed, monitor=workers.monitor)
    with failures_named(recipe):
        space = lay_out(recipe, setup.curves, task)
        # The space has the curves, and each job its own split.
        light = replace(setup, curves=setup.curves[:0], splits=())
        jobs = [
            FoldJob(space, light, split, shared, f"Fold {number} of {len(splits)}")
            for number, split in enumerate(splits, 1)
        ]
        if training is not None and not shared:
            jobs.insert(
                0, FoldJob(space, light, Split(training, training[:0]), True, "Final model")
            )
        outcomes = workers.map(
            run_fold, [(job,) for job in jobs], threads_for(space), units / len(jobs)
        )
    notes = dict.fromkeys((*task.notes, *(note for outcome in outcomes for note in outcome.notes)))
    final = None if training is None else outcomes[0]
    return Trial(
        str(recipe), outcomes[len(jobs) - len(splits) :], final, _levels(space), tuple(notes)
    )


def threads_for(space: Space) -> int:
    data = space.branches[0].data
    small = (
        len(data) * width(data) < _THREADED_VALUES and math.prod(space.shape) < _THREADED_SETTINGS
    )
    return (
        1 if small and space.job_memory < 100 * _THREADED_VALUES else thread_count(space.job_memory)
    )


def run_fold(job: FoldJob, monitor: Monitor, units: float) -> Outcome:
    """Pure and picklable, so that it can run on a thread or a cluster."""
    space, setup, split = job.space, job.setup, job.split
    monitor.advance(0, setup.stage + job.label)
    task = Task(setup.seed, setup.groups[split.train], monitor)
    # A final model of numbers needs held-out errors for its prediction intervals.
    keep = setup.blending or (job.final and not setup.target.classes)
    tuned = search(space, split.train, setup.target[split.train], task, units, keep)
    branch, chain = space.branches[tuned.best[0]], tuned.chain
    outputs: Array = np.empty((0, chain.class_count or 1))
    if len(split.test):
        outputs = chain.outputs(branch.data[split.test], len(branch.steps))
    notes = (*task.notes, *_capped(chain))
    return Outcome(outputs, tuned.held_out, chain.selection, notes, tuned if job.final else None)


def _capped(chain: Chain) -> Iterator[str]:
    for step in chain.steps:
        for name, used in step.fit.settled().items():
            asked = getattr(step.method, name, None)
            if type(asked) is int and isinstance(used, int | np.integer) and used < asked:
                yield (
                    f"{step.method.id}: {name} was capped below {asked} where the training curves "
                    "did not support more."
                )


def _levels(space: Space) -> list[list[dict[str, Value]]]:
    rows = [[[step.method for step in branch.steps] for branch in space.branches]]
    rows += [[[setting] for setting in level] for level in space.levels]
    return [
        [{f"{m.id} {name}": value for m in methods for name, value in m} for methods in level]
        for level in rows
    ]
