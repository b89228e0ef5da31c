"""One recipe through every outer fold, and once more on all the training curves."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from fdagui.data import AnyCurves, Array, Indices, InputError, Target
from fdagui.plugin import Cancelled, Selection, Task, Value
from fdagui.plugin.task import Monitor
from fdagui.predict.tuning.covariate_joining import with_covariates
from fdagui.predict.tuning.grid import ParameterGrid, parameter_grid
from fdagui.predict.tuning.search import TunedChain, search, take
from fdagui.predict.tuning.shared_grids import SharedGrids
from fdagui.predict.validation.covariates import Terms
from fdagui.predict.validation.decision import Aim
from fdagui.predict.validation.labelled import LabelledCurves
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
    fitted: Array | None = None
    """A final fit's numbers for its own training curves, if they were asked for."""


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

    @property
    def fitted(self) -> Array | None:
        return self.final.fitted if self.final else None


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
    terms: Terms | None = None
    """Of the covariates."""
    aim: Aim | None = None
    refitting: bool = False
    """Whether a final fit of numbers also predicts its own curves."""
    grids: SharedGrids | None = None

    @classmethod
    def of(cls, labelled: LabelledCurves, splits: Sequence[Split]) -> "FoldData":
        aim = labelled.aim
        return cls(
            labelled.curves,
            labelled.target,
            labelled.groups,
            labelled.plan.seed,
            splits,
            labelled.training,
            # Inner predictions choose thresholds, and beside a fixed test set, rank recipes.
            blending=bool(labelled.plan.test or (aim and aim.needs_inner)),
            balanced=labelled.balanced,
            terms=labelled.terms,
            aim=aim,
        )

    def held_out(
        self, outputs: Sequence[Array], rows: Indices, inner: Sequence[Array | None] = ()
    ) -> HeldOut:
        """Each split's outputs, stacked. `rows` are the curves' rows in the Dataset.

        With an `aim`, each split decides by its own `inner` predictions.
        """
        tested = np.concatenate([split.test for split in self.splits])
        truth, groups = self.target[tested], self.groups[tested]
        overlapping = len(self.splits) > 1
        found = HeldOut(
            rows[tested], truth, np.concatenate(outputs), groups, overlapping, self.balanced
        )
        if self.aim is None:
            return found
        shares, decided = [], []
        for split, outer, own in zip(self.splits, outputs, inner, strict=True):
            decision = self.aim.decision(self.target[split.train], own)
            shares.append(decision.probabilities(outer))
            decided.append(decision.classes(shares[-1]))
        found = replace(found, outputs=np.concatenate(shares), positive=self.aim.positive)
        return replace(found, decided=np.concatenate(decided))

    def held_out_of(self, fits: RecipeFits, rows: Indices) -> HeldOut:
        folds = fits.folds
        return self.held_out([f.outputs for f in folds], rows, [f.held_out for f in folds])


def mixed(weights: Array, outputs: Sequence[Array | None]) -> Array | None:
    """The weighted sum of several models' outputs, unless one has none."""
    if any(each is None for each in outputs):
        return None
    return np.tensordot(weights, np.array(outputs), axes=1)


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
        grids = fold_data.grids
        grid = grids.grid(recipe, task) if grids else parameter_grid(recipe, fold_data.curves, task)
        # The grid has the curves, and each job its own split.
        light = replace(fold_data, curves=fold_data.curves[:0], splits=(), grids=None)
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
    known, terms, balanced = fold_data.target[split.train], fold_data.terms, fold_data.balanced
    if terms is None:
        tuned = search(grid, split.train, known, task, units, keep, balanced)
    else:
        tuned = with_covariates(
            lambda target: search(grid, split.train, target, task, 0, True, balanced),
            known,
            terms[split.train],
            balanced,
        )
        monitor.advance(units)
    branch, chain = grid.branches[tuned.best[0]], tuned.chain

    def outputs(rows: Indices) -> Array:
        if not len(rows):
            return np.empty((0, chain.class_count or 1))
        own = None if terms is None else terms.values[rows]
        return chain.outputs(take(branch.data, rows), len(branch.steps), own)

    notes, final = (*task.notes, *_capped(chain)), tuned if job.final else None
    fitted = outputs(split.train) if final and fold_data.refitting and not known.classes else None
    return FoldFit(outputs(split.test), tuned.held_out, chain.selection, notes, final, fitted)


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
