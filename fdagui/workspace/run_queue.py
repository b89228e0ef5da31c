"""The queue of runs: one at a time, each on the data and settings that it was asked with."""

import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fdagui.figures.appearance import restyled
from fdagui.plugin import Analysis, Result
from fdagui.plugin.later import now
from fdagui.plugin.result import Request
from fdagui.plugin.task import Monitor, Progress
from fdagui.recipes.wording import in_words
from fdagui.running.analyses import analyse
from fdagui.workspace.events import Event
from fdagui.workspace.jobs import BackgroundJob, Deliver
from fdagui.workspace.questions import recipe_field
from fdagui.workspace.runs import RunEntry, RunState
from fdagui.workspace.workspace import Workspace

Work = Callable[[Monitor, Callable[[Result], None]], Result]


class RunQueue:
    def __init__(self, workspace: Workspace, deliver: Deliver) -> None:
        self.started: Event[[RunEntry]] = Event()
        self.progressed: Event[[Progress]] = Event()
        self.ended: Event[[RunEntry]] = Event()
        """A run that was cancelled with nothing to show is still RUNNING, and has been removed."""
        self._workspace, self._deliver = workspace, deliver
        self._waiting: list[tuple[RunEntry, Work]] = []
        self._running: tuple[RunEntry, BackgroundJob[Result]] | None = None
        workspace.runs_changed.connect(self._drop_removed)
        workspace.answered.connect(self._ask_again)
        workspace.selection.picked.connect(self._ask_with)

    def _ask_with(self, changes: dict[str, Any]) -> None:
        if result := self._workspace.shown.result:
            both = (result.request.settings | changes).items()
            settings = {name: value for name, value in both if value is not None}
            self._ask_again(replace(result.request, settings=settings))

    def _ask_again(self, request: Request) -> None:
        for question in self._workspace.inquiry.questions:
            if question.id == request.analysis:
                self.submit(question, request.settings)

    def ask(self, with_recipe: bool = True) -> None:
        """Queue the workspace's question, as its form stands."""
        workspace = self._workspace
        if workspace.inquiry.question and not workspace.inquiry.obstacle(with_recipe):
            self.submit(workspace.inquiry.question, workspace.inquiry.settings(with_recipe))

    def submit(self, question: type[Analysis], settings: dict[str, Any]) -> RunEntry:
        data, seed, field = self._workspace.data, self._workspace.plan.seed, recipe_field(question)

        def work(monitor: Monitor, on_update: Callable[[Result], None]) -> Result:
            fields = {name: now(value) for name, value in settings.items()}
            return analyse(
                question, data, seed=seed, monitor=monitor, on_update=on_update, **fields
            )

        recipe = settings.get(field.name) if field and field.role == "recipe" else None
        entry = RunEntry(in_words(recipe) if recipe else question.name(), data)
        self._waiting.append((entry, work))
        self._workspace.add(entry)
        self._start_next()
        return entry

    def cancel(self) -> None:
        """Stop the run that is under way. The next one then starts."""
        if self._running:
            self._running[1].cancel()

    def _start_next(self) -> None:
        if self._running or not self._waiting:
            return
        entry, work = self._waiting.pop(0)

        first_name = entry.name

        def advance(state: RunState, result: Result | None) -> None:
            entry.state, entry.result = state, result
            self._workspace.run_changed(entry)

        def so_far(result: Result) -> None:
            result.complete()
            self._deliver(lambda: advance(RunState.RUNNING, result) if job.wanted else None)

        def finish(result: Result) -> None:
            if entry.name == first_name:
                entry.name = in_words(result.name)
            # The axes may have been named since the run was asked for.
            changed = entry.data is not result.data and entry.data.ids is result.data.ids
            advance(RunState.DONE, restyled(result, entry.data) if changed else result)

        def fail(error: Exception) -> None:
            traceback.clear_frames(error.__traceback__)  # They may hold large arrays.
            entry.error = error
            advance(RunState.FAILED, None)

        job = BackgroundJob(
            self._deliver,
            lambda monitor: work(monitor, so_far),
            finish,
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
