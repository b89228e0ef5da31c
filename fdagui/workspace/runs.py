"""The runs of a workspace, and which of them the results pane shows."""

from dataclasses import dataclass
from enum import Enum, auto

from fdagui.data import Array, Dataset
from fdagui.plugin import Result
from fdagui.recipes.wording import in_words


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
    state: RunState = RunState.QUEUED
    result: Result | None = None
    """While it runs, the result so far."""
    comment: str = ""
    error: Exception | None = None
    check: Array | None = None
    """The predictions that its model was first saved with."""


@dataclass(frozen=True)
class ShownRuns:
    """What the results pane shows: a run, a result listed beneath one, or several runs compared."""

    entry: RunEntry | None = None
    path: tuple[int, ...] = ()
    """Positions among `results_beneath`, level by level."""
    compared: tuple[RunEntry, ...] = ()

    @property
    def entries(self) -> tuple[RunEntry, ...]:
        return (self.entry,) if self.entry else self.compared

    @property
    def result(self) -> Result | None:
        if not (self.entry and self.entry.result and self.entry.state is RunState.DONE):
            return None
        result = self.entry.result
        for position in self.path:
            result = results_beneath(result)[position]
        return result

    @property
    def name(self) -> str:
        if self.path and self.result:
            return in_words(self.result.name)
        return self.entry.name if self.entry else ""

    @property
    def is_one_of_many_tried(self) -> bool:
        return self._above is not None and not self._above.parts

    @property
    def remark(self) -> str:
        """What the result above says of this one."""
        remarks = self._above.child_remarks if self._above and not self._above.parts else ()
        return remarks[self.path[-1]] if remarks else ""

    @property
    def _above(self) -> Result | None:
        return ShownRuns(self.entry, self.path[:-1]).result if self.path else None


def results_beneath(result: Result) -> tuple[Result, ...]:
    return result.parts or result.children
