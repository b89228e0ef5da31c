"""The engine, as an Analysis sees it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fdagui.data import Curves, Indices, InputError, Target, counted
from fdagui.plugin import Context, Prepared, Result, Task
from fdagui.plugin.analysis import Experiment
from fdagui.plugin.registry import registry
from fdagui.predict.explain.wording import steps_text
from fdagui.predict.tuning.permutation import shuffled
from fdagui.predict.validate import fit
from fdagui.predict.validation.labelled import present_classes
from fdagui.predict.validation.splits import kfold
from fdagui.recipes.applying import on_a_grid, parse_steps, process
from fdagui.recipes.chain import references
from fdagui.recipes.defaults import usable_curves
from fdagui.recipes.lengths import with_equal_lengths
from fdagui.running.experiment import experiment_of


@dataclass
class EngineContext(Context):
    on_update: Callable[[Result], object] | None = None

    def show(self, so_far: Callable[[], Result]) -> None:
        if self.on_update:
            self.on_update(so_far())

    def target(self, column: str) -> tuple[Indices, Target]:
        target, rows = self.data.target(column), self.rows
        if len(blank := rows[~target.known[rows]]) == len(rows):
            raise InputError(f"Every curve is excluded, or has no value of '{target.name}'.")
        if len(blank):
            which = f"{counted(len(blank), 'curve')} ({self.data.named(blank)})"
            self.note("unlabelled", f"No value of '{target.name}' for {which}: left out.")
        rows = rows[target.known[rows]]
        return rows, present_classes(target[rows])[0]

    def prepare(
        self, steps: str = "", rows: Indices | None = None, target: Target | None = None
    ) -> Prepared:
        rows, task = self._or_included(rows), Task(self.seed, monitor=self.monitor)
        given = usable_curves(self.data, rows)
        done = process(with_equal_lengths(parse_steps(steps), given, task), given, target, task)
        fitted, curves, features, names = on_a_grid(done, task)
        assert isinstance(curves, Curves)
        if features is None:
            scaling = parse_steps(registry().defaults().channel_scaling)
            scaled = curves.channels == 1 or any(
                type(s.method) is scaling[0].method for s in fitted
            )
            common = curves if scaled else process(scaling, curves, None, task).curves
            assert isinstance(common, Curves)
            features = common.as_features()
        self.notes += task.notes
        description = " | ".join(map(str, fitted))
        prose = steps_text(fitted)
        return Prepared(rows, curves, features, description, prose, references(fitted), names)

    def design(
        self, rows: Indices | None = None, target: Target | None = None, group: str | None = None
    ) -> Experiment:
        return experiment_of(self.data, self._or_included(rows), target, group)

    def splits(
        self, samples: Indices, target: Target | None = None, folds: int = 5
    ) -> list[tuple[Indices, Indices]]:
        known = target if target is not None else Target("", np.zeros(len(samples)))
        return list(kfold(known, samples, folds, self.rng()))

    def shuffles(self, samples: Indices, target: Target, count: int) -> Iterator[Target]:
        rng = self.rng()
        for _ in range(count):
            self.check()
            yield shuffled(target, samples, rng)

    def fit(self, target: str, recipe: str, rows: Indices | None = None) -> Any:
        data = self.data if rows is None else self.data.take(rows)
        return fit(data, target, recipe, seed=self.seed, monitor=self.monitor)

    def _or_included(self, rows: Indices | None) -> Indices:
        if not len(rows := self.rows if rows is None else rows):
            raise InputError("Every curve is excluded.")
        return rows
