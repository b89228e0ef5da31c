"""The queue of runs: one at a time, each on the data and settings that it was asked with."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from fdagui.gui.activity import ActivityBar
from fdagui.gui.dialogs.messages import explained
from fdagui.gui.session import Entry, Session, State
from fdagui.gui.worker import Job, post
from fdagui.plugin.task import Monitor
from fdagui.predict.early.search import early
from fdagui.predict.ranking import ranking
from fdagui.predict.validate import evaluate
from fdagui.predict.validated import Result
from fdagui.recipes.text import AUTO
from fdagui.report.reproduce import AnyResult

Work = Callable[[Monitor, Callable[[Result], None]], AnyResult]


def with_scores(result: AnyResult) -> AnyResult:
    """Work out now, off the window's thread, what the list of runs will read."""
    for each in (result, *getattr(result, "candidates", ())):
        _ = each.headline
    return result


class Runner:
    def __init__(self, session: Session, activity: ActivityBar) -> None:
        self._session, self._activity = session, activity
        self._queue: list[tuple[Entry, Work]] = []
        self._running: tuple[Entry, Job[AnyResult]] | None = None
        session.runs_changed.connect(self._drop_removed)

    def find_best(self) -> None:
        self._evaluate("Best model", AUTO)

    def run_recipe(self) -> None:
        if not self._session.recipe_obstacle:
            self._evaluate(str(self._session.recipe), str(self._session.recipe))

    def find_earliest(self, recipe: str | None, **options: Any) -> None:
        data, plan = self._session.data, self._session.plan
        options |= {"seed": plan.seed, "group": plan.group}
        self._submit(
            Entry("Earliest decision", data, plan.target, recipe or ""),
            lambda monitor, _: early(data, plan.target, recipe, monitor=monitor, **options),
        )

    def _evaluate(self, name: str, recipe: str) -> None:
        data, plan = self._session.data, self._session.plan
        options = asdict(replace(plan, repeats=1) if plan.test or plan.cv == "loo" else plan)
        options["task"] = options.pop("goal")
        self._submit(
            Entry(name, data, plan.target, recipe),
            lambda monitor, tell: evaluate(
                data, recipe=recipe, monitor=monitor, on_update=tell, **options
            ),
        )

    def _submit(self, entry: Entry, work: Work) -> None:
        self._queue.append((entry, work))
        self._session.add(entry)
        self._start_next()

    def _start_next(self) -> None:
        if self._running or not self._queue:
            return
        entry, work = self._queue.pop(0)

        def update(**changes: Any) -> None:
            if entry in self._session.entries:
                self._session.update(entry, **changes)

        def so_far(result: Result) -> None:
            table = ranking(result.candidates)
            with_scores(result)
            post(self._activity, lambda: update(result=result, ranking=table))

        job = self._activity.start(
            entry.name,
            lambda monitor: with_scores(work(monitor, so_far)),
            lambda result: update(state=State.DONE, result=result, ranking=None),
            lambda error: update(state=State.FAILED, result=None, error=explained(error)),
            lambda: self._ended(entry),
        )
        self._running = entry, job
        update(state=State.RUNNING)

    def _ended(self, entry: Entry) -> None:
        self._running = None
        if entry.state is State.RUNNING and entry in self._session.entries:
            self._session.remove(entry)
            self._activity.announce("The run was cancelled.")
        self._start_next()

    def _drop_removed(self) -> None:
        entries = self._session.entries
        self._queue = [(entry, work) for entry, work in self._queue if entry in entries]
        if self._running and self._running[0] not in entries:
            self._running[1].cancel()
