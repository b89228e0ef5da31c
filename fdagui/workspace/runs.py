"""The runs of a workspace, and which of them the results pane shows."""

from dataclasses import dataclass
from enum import Enum, auto

from fdagui.data import Dataset
from fdagui.plugin import Table
from fdagui.report.reproduce import AnyResult
from fdagui.storage.project import Run


class RunState(Enum):
    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()


@dataclass(eq=False)
class RunEntry:
    """One run, from the moment that it is asked for."""

    name: str
    data: Dataset
    target: str
    recipe: str
    state: RunState = RunState.QUEUED
    result: AnyResult | None = None
    """While it runs, the result so far."""
    ranking: Table | None = None
    """Auto's candidates so far."""
    comment: str = ""
    error: Exception | None = None
    stored: Run | None = None
    """As it was in the project, with the predictions that its model is checked by."""


@dataclass(frozen=True)
class ShownRuns:
    """What the results pane shows: a run, one of Auto's candidates, or several runs compared."""

    entry: RunEntry | None = None
    candidate: AnyResult | None = None
    compared: tuple[RunEntry, ...] = ()

    @property
    def entries(self) -> tuple[RunEntry, ...]:
        return (self.entry,) if self.entry else self.compared

    @property
    def result(self) -> AnyResult | None:
        finished = self.entry.result if self.entry and self.entry.state is RunState.DONE else None
        return self.candidate or finished


def has_views(result: AnyResult) -> bool:
    """Whether reading `sections` is now immediate."""
    return "sections" in vars(result)
