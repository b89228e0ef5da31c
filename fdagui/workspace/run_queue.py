"""The queue of runs: one at a time, each on the data and settings that it was asked with."""

import traceback
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from fdagui.plugin import Table
from fdagui.plugin.task import Monitor, Progress
from fdagui.predict.early.search import early
from fdagui.predict.ranking import ranking
from fdagui.predict.validate import evaluate
from fdagui.predict.validated import Result
from fdagui.recipes.text import AUTO
from fdagui.report.reproduce import AnyResult
from fdagui.workspace.events import Event
from fdagui.workspace.jobs import BackgroundJob, Deliver
from fdagui.workspace.runs import RunEntry, RunState
from fdagui.workspace.workspace import Workspace

Work = Callable[[Monitor, Callable[[Result], None]], AnyResult]


def with_scores(result: AnyResult) -> AnyResult:
    """Work out now, off the window's thread, what the list of runs will read."""
    for each in (result, *getattr(result, "candidates", ())):
        _ = each.headline
    return result


class RunQueue:
    def __init__(self, workspace: Workspace, deliver: Deliver) -> None:
        self.started: Event[[RunEntry]] = Event()
        self.progressed: Event[[Progress]] = Event()
        self.ended: Event[[RunEntry]] = Event()
        """A run that was cancelled with nothing to show is still RUNNING, and has been removed."""
        self._workspace, self._deliver = workspace, deliver
        self._waiting: list[tuple[RunEntry, Work]] = []
        self._running: tuple[RunEntry, BackgroundJob[AnyResult]] | None = None
        workspace.runs_changed.connect(self._drop_removed)

    def find_best(self) -> None:
        self._evaluate("Best model", AUTO)

    def run_recipe(self) -> None:
        if not self._workspace.recipe_obstacle:
            self._evaluate(str(self._workspace.recipe), str(self._workspace.recipe))

    def find_earliest(self, recipe: str | None, **options: Any) -> None:
        data, plan = self._workspace.data, self._workspace.plan
        options |= {"seed": plan.seed, "group": plan.group}
        self._submit(
            RunEntry("Earliest decision", data, plan.target, recipe or ""),
            lambda monitor, _: early(data, plan.target, recipe, monitor=monitor, **options),
        )

    def cancel(self) -> None:
        """Stop the run that is under way. The next one then starts."""
        if self._running:
            self._running[1].cancel()

    def _evaluate(self, name: str, recipe: str) -> None:
        data, plan = self._workspace.data, self._workspace.plan
        options = asdict(replace(plan, repeats=1) if plan.test or plan.cv == "loo" else plan)
        options["task"] = options.pop("goal")
        self._submit(
            RunEntry(name, data, plan.target, recipe),
            lambda monitor, tell: evaluate(
                data, recipe=recipe, monitor=monitor, on_update=tell, **options
            ),
        )

    def _submit(self, entry: RunEntry, work: Work) -> None:
        self._waiting.append((entry, work))
        self._workspace.add(entry)
        self._start_next()

    def _start_next(self) -> None:
        if self._running or not self._waiting:
            return
        entry, work = self._waiting.pop(0)

        def advance(state: RunState, result: AnyResult | None, table: Table | None = None) -> None:
            entry.state, entry.result, entry.ranking = state, result, table
            self._workspace.run_changed(entry)

        def so_far(result: Result) -> None:
            table = ranking(result.candidates)
            with_scores(result)
            self._deliver(lambda: advance(RunState.RUNNING, result, table) if job.wanted else None)

        def fail(error: Exception) -> None:
            traceback.clear_frames(error.__traceback__)  # They may hold large arrays.
            entry.error = error
            advance(RunState.FAILED, None)

        job = BackgroundJob(
            self._deliver,
            lambda monitor: with_scores(work(monitor, so_far)),
            lambda result: advance(RunState.DONE, result),
            fail,
            self.progressed.emit,
            lambda: self._end(entry),
        )
        self._running = entry, job
        self.started.emit(entry)
        advance(RunState.RUNNING, None)

    def _end(self, entry: RunEntry) -> None:
        self._running = None
        if entry.state is RunState.RUNNING and entry in self._workspace.entries:
            self._workspace.remove(entry)
        self.ended.emit(entry)
        self._start_next()

    def _drop_removed(self) -> None:
        entries = self._workspace.entries
        self._waiting = [(entry, work) for entry, work in self._waiting if entry in entries]
        if self._running and self._running[0] not in entries:
            self.cancel()
